package task

import (
	"cmp"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/attachment"
	"rota/internal/core/evidence"
	"rota/internal/core/journal"
	"rota/internal/core/post"
	"rota/internal/core/tally"
)

// Finish posts the holder's result and marks the task done.
func Finish(c *core.Call, in *api.TaskDoneIn) (*Task, error) {
	t, err := loadHeld(c, in.Task)
	if err != nil {
		return nil, err
	}
	if known := cmp.Or(in.Revision, t.ClaimRevision); known != t.Revision {
		return nil, t.changedSince(c, known).WithFix("Read the change and make your work meet it, then finish with revision %d.", t.Revision)
	}
	t.Deferred = false // finishing a parked task is no harm; finishing one before its prerequisites is
	if err := cmp.Or(t.notWaiting(), evidence.Resolve(c, in.Evidence), checkCheckout(c, in.Checkout)); err != nil {
		return nil, err
	}
	if t.Upkeep != "" {
		return t, t.finishChore(c, in)
	}
	dependants := t.Dependants(c) // before any write, which spares a savepoint
	result, err := resultOf(c, t, in)
	if err != nil {
		return nil, err
	}
	t.endClaim(api.TaskIsDone)
	result = t.record(c, api.EntryResult, result)
	t.Result, t.ResultEntry, t.DoneAt, t.ClaimRevision = &result, result.ID, c.Now, t.Revision
	t.cite(c, in.Evidence)
	if t.settle(c); t.State == api.TaskIsDone {
		Advanced(c, t, dependants)
	}
	return t, nil
}

func checkCheckout(c *core.Call, in api.Checkout) error {
	if in.Commit != "" && !evidence.IsCommit(in.Commit) {
		return api.Errorf(api.EvidenceUnpinned, "commit %q is not a commit's hash", in.Commit).WithFix("Give what git rev-parse prints.").With("field", "commit")
	}
	if in.Diff != "" {
		_, err := attachment.Describe(c, in.Diff)
		return err
	}
	return nil
}

// resultOf posts the result, unless it is an existing post.
func resultOf(c *core.Call, t *Task, in *api.TaskDoneIn) (api.TaskEntry, error) {
	result := api.TaskEntry{Quote: c.Say(in.Result), Post: in.Post, Evidence: in.Evidence, Verified: in.Verified, Assumed: in.Assumed, Checkout: in.Checkout}
	switch hasText := strings.TrimSpace(in.Result) != ""; {
	case hasText == (in.Post != 0):
		return result, api.Errorf(api.Invalid, "give either result or post").With("field", "result").
			WithFix("Say in result what you did and where it is, so that someone else can check it.")
	case hasText:
		result.Post = post.Add(c, api.Post{Kind: api.PostResult, Task: t.Number, Body: in.Result, Verified: in.Verified, Assumed: in.Assumed})
		return result, nil
	}
	p, err := post.Load(c, in.Post)
	if err == nil && p.Author != c.Me() {
		err = api.Errorf(api.Denied, "post %d is by %s", p.Number, p.Author).WithFix("Name a post of your own, or give result.")
	}
	if err == nil {
		post.SetRejected(c, p.Number, false)
		c.Exec(`INSERT INTO task_links (space, kind, target, task) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, c.Space, linkResult, p.Number, t.Number)
	}
	result.Text, result.Verified, result.Assumed = p.Body, slices.Concat(p.Verified, in.Verified), slices.Concat(p.Assumed, in.Assumed)
	return result, err
}

// settle saves a done task, and accepts it if it has the checks that it needs.
func (t *Task) settle(c *core.Call) {
	if t.Confirmations < c.Settings().ChecksNeeded() {
		Save(c, t)
		return
	}
	tally.Accepted(c, t.DoneAt)
	t.accept(c, t.review(c))
}

func (t *Task) accept(c *core.Call, review api.Review) {
	t.endClaim(api.TaskAccepted)
	t.Review = review
	Save(c, t)
	withdrawOffers(c, t.Number)
	journal.Append(c, "task.accepted", t.subject(), journal.Facts{"review": review})
	t.tell(c, api.ReasonTaskAccepted, "", t.LastHolder)
	dependants := linkedTo(c, linkAfter, t.Number)
	for _, d := range dependants {
		d.WaitsFor = without(d.WaitsFor, []int64{t.Number})
		Save(c, d)
	}
	Advanced(c, t, dependants)
}

// Reassess applies a new review setting to the results that await a check.
func Reassess(c *core.Call) {
	for _, t := range Select(c, `state = 'done' AND upkeep = '' AND confirmations >= ? ORDER BY number`, c.Settings().ChecksNeeded()) {
		t.settle(c)
	}
	c.Wake(JobsTopic)
}
