package task

import (
	"cmp"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/post"
)

// loadToCheck loads a result that the caller may check, and ends its offer.
func loadToCheck(c *core.Call, number int64, check api.Check) (*Task, error) {
	t, err := Load(c, number)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(t.mayCheck(c), evidence.Resolve(c, check.Evidence)); err != nil {
		return nil, err
	}
	if check.Rejections != nil && *check.Rejections != t.Rejections {
		return nil, api.Errorf(api.TaskChanged, "the result of task %d that you read has been rejected and redone", t.Number).WithFix("Read the new one with `task.get`.")
	}
	c.Exec(`DELETE FROM check_offers WHERE space = ? AND handle = ? AND task = ?`, c.Space, c.Me(), number)
	return t, nil
}

func checkEntry(c *core.Call, text string, check api.Check) api.TaskEntry {
	return api.TaskEntry{Quote: c.Say(text), Method: cmp.Or(check.Method, "read"), Evidence: check.Evidence}
}

// Confirm counts the caller's check towards acceptance.
func Confirm(c *core.Call, in *api.TaskConfirmIn) (api.TaskOut, error) {
	t, err := loadToCheck(c, in.Task, in.Check)
	if err != nil {
		return api.TaskOut{}, err
	}
	t.Confirmations++
	t.involve(c, c.Caller.Identity, "confirmed", t.ResultEntry)
	t.record(c, api.EntryConfirmed, checkEntry(c, in.Note, in.Check))
	t.settle(c)
	return t.answer(c), nil
}

// Reject voids a result's confirmations and returns the task to its doer, or
// to everyone if the doer is gone.
func Reject(c *core.Call, in *api.TaskRejectIn) (api.TaskRejectOut, error) {
	t, err := loadToCheck(c, in.Task, in.Check)
	if err != nil {
		return api.TaskRejectOut{}, err
	}
	entry := checkEntry(c, in.Reason, in.Check)
	entry.Voided = t.voidConfirmations(c, in.Reason)
	t.tell(c, api.ReasonCheckVoided, in.Reason, withdrawOffers(c, t.Number)...) // they are checking a result that is gone
	post.SetRejected(c, t.entries(c, t.ResultEntry)[0].Post, true)
	t.Rejections++
	t.ResultEntry, t.DoneAt = 0, time.Time{}
	t.record(c, api.EntryRejected, entry)
	if doer, _ := member.Find(c.Tx, t.LastHolder); doer.Role.AtLeast(api.Writer) && !member.Gone(c, doer) {
		t.claimFor(c, doer.Identity)
	} else {
		t.State = api.TaskOpen
	}
	Save(c, t)
	t.tell(c, api.ReasonTaskRejected, in.Reason, t.LastHolder)
	return api.TaskRejectOut{Task: t.View(c), Voided: entry.Voided}, nil
}

// voidConfirmations tells the result's confirmers, and returns them.
func (t *Task) voidConfirmations(c *core.Call, reason string) (voided []string) {
	for _, m := range t.involved(c) {
		if m.confirmed == t.ResultEntry {
			voided = append(voided, m.handle)
		}
	}
	t.Confirmations = 0
	c.Exec(`UPDATE task_members SET confirmed = 0 WHERE space = ? AND task = ?`, c.Space, t.Number)
	t.tell(c, api.ReasonCheckVoided, reason, voided...)
	return voided
}

// Pass declines a check, which next then never offers to the caller.
func Pass(c *core.Call, in *api.TaskIn) (api.TaskOut, error) {
	t, err := loadToCheck(c, in.Task, api.Check{})
	if err != nil {
		return api.TaskOut{}, err
	}
	t.involve(c, c.Caller.Identity, "passed", 1)
	journal.Append(c, "task.passed", t.subject(), nil)
	c.Wake(JobsTopic)
	return t.answer(c), nil
}
