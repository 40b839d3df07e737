package task

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/reservation"
	"rota/internal/store"
)

// MaxClaims is the most tasks that one member can take.
const MaxClaims = 3

// HeldBy loads the tasks that a member holds.
func HeldBy(c *core.Call, handle string) []*Task {
	// Asking for numbers is cheap, and whoever calls next mostly holds nothing.
	return LoadAll(c, store.Column[int64](c.Tx, `SELECT number FROM tasks WHERE space = ? AND holder = ? AND holder <> ''`, c.Space, handle))
}

// HandedOffTo loads the tasks whose holders offer them to a member.
func HandedOffTo(c *core.Call, handle string) []*Task {
	return Select(c, `holder <> '' AND offered_to = ? ORDER BY number + 0`, handle)
}

// ReclaimPaths reserves those of a held task's paths that another had when the
// task came back or changed. While one still has some, it says so.
func (t *Task) ReclaimPaths(c *core.Call) (warning string) {
	if len(t.Paths) == 0 {
		return ""
	}
	reservation.Follow(c, t.Number, c.Me(), t.Paths)
	if reservation.MayTake(c, t.Number, t.Paths, c.Me()) != nil {
		return "; another member has reserved some of its paths, so leave those until they are free"
	}
	return ""
}

// Take gives the caller the numbered task: one that is ready, or one that was
// handed off to it. held is how many it holds already.
func Take(c *core.Call, number int64, held int) (*Task, error) {
	t, err := Load(c, number)
	if err != nil {
		return nil, err
	}
	if string(t.Holder) == c.Me() {
		return t, nil
	}
	handedOff := t.OfferedTo == c.Me()
	switch {
	case t.Holder != "" && !handedOff:
		return nil, api.Errorf(api.TaskNotOpen, "task %d is held by %s", t.Number, t.Holder).
			WithFix("Call `next` without a number for other work.").With("holder", t.Holder).With("state", t.State)
	case t.State != api.TaskOpen && !handedOff:
		return nil, api.Errorf(api.TaskNotOpen, "task %d is %s", t.Number, t.State).
			WithFix("Call `next` without a number for other work.").With("state", t.State)
	case !handedOff && t.Assignee != "" && t.Assignee != c.Me():
		return nil, api.Errorf(api.Denied, "task %d is assigned to %s", t.Number, t.Assignee).
			WithFix("Call `next` without a number for other work.").With("assignee", t.Assignee)
	case held >= MaxClaims:
		return nil, api.Errorf(api.TaskClaimLimit, "you already hold %d tasks", held).WithFix("Finish one, or give one up with `task.release`.")
	}
	if err := cmp.Or(t.notChore(), t.notWaiting(), t.mayTake(c, c.Me())); err != nil {
		return nil, err
	}
	previous := string(t.Holder)
	t.Claim(c)
	t.tell(c, api.ReasonTaskHanded, "", previous)
	return t, nil
}

// notWaiting refuses a task that cannot be worked on yet, and says why.
func (t *Task) notWaiting() error {
	if t.Actionable() {
		return nil
	}
	var causes []string
	if len(t.WaitsFor) > 0 {
		causes = append(causes, "waits for "+numbered(t.WaitsFor)+" to be accepted")
	}
	for _, gate := range t.WaitsForGates {
		causes = append(causes, fmt.Sprintf("waits for gate %d", gate))
	}
	if t.Deferred {
		causes = append(causes, "is deferred")
	}
	return api.Errorf(api.TaskWaiting, "task %d %s", t.Number, strings.Join(causes, " and ")).
		WithFix("Call `next` without a number for other work.").With("waits_for", t.WaitsFor).With("deferred", t.Deferred)
}

// Claim gives the task to the caller, who has been checked, and saves it.
func (t *Task) Claim(c *core.Call) {
	t.claimFor(c, c.Caller.Identity)
	t.ClaimRevision = t.Revision
	Save(c, t)
}

func (t *Task) claimFor(c *core.Call, who api.Identity) {
	t.endClaim(api.TaskClaimed)
	t.Holder, t.LastHolder = api.OrNull(who.Handle), who.Handle
	t.ClaimedAt, t.ClaimEndsAt = c.Now, c.Now.Add(c.Settings().ClaimTTL.Std())
	t.involve(c, who, "held", 1)
	journal.Append(c, "task.claimed", t.subject(), journal.Facts{"holder": who.Handle})
}

// endClaim ends any claim and moves the task to a state.
func (t *Task) endClaim(state api.TaskState) {
	t.State, t.Holder, t.OfferedTo, t.ClaimEndsAt, t.Lapsed = state, "", "", time.Time{}, false
}

// loadHeld loads a task that the caller holds, or held until it lapsed and
// nobody has taken since.
func loadHeld(c *core.Call, number int64) (*Task, error) {
	t, err := Load(c, number)
	switch {
	case err != nil:
		return nil, err
	case string(t.Holder) == c.Me(), t.Lapsed && t.LastHolder == c.Me():
		return t, nil
	case t.Holder != "":
		return nil, api.Errorf(api.TaskNotHolder, "task %d is held by %s", t.Number, t.Holder).
			WithFix("Stop working on it, and call `next`.").With("holder", t.Holder)
	case t.State == api.TaskOpen:
		return nil, api.Errorf(api.TaskNotHolder, "you do not hold task %d", t.Number).WithFix("Take it first: `next` with task %d.", t.Number)
	}
	code := api.TaskNotOpen
	if t.LastHolder != c.Me() && t.LastHolder != "" {
		code = api.TaskNotHolder
	}
	return nil, api.Errorf(code, "task %d is already %s", t.Number, t.State).WithFix("Call `next`.").With("state", t.State)
}

// Progress adds a note, which outlives the claim.
func Progress(c *core.Call, in *api.TaskProgressIn) (api.TaskOut, error) {
	t, err := loadHeld(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	t.note(c, api.EntryProgress, in.Note)
	Save(c, t)
	return t.answer(c), nil
}

// Release ends a claim and counts no lapse.
func Release(c *core.Call, in *api.TaskReasonIn) (api.TaskOut, error) {
	t, err := Load(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	if t.Holder == "" {
		return api.TaskOut{}, api.Errorf(api.TaskNotHolder, "nobody holds task %d, which is %s", t.Number, t.State).WithFix("There is no claim to end.")
	}
	if role := c.Caller.Role; string(t.Holder) != c.Me() && !role.AtLeast(api.Admin) {
		if holder, _ := member.Find(c.Tx, string(t.Holder)); role != api.Coordinator || holder.Role.AtLeast(role) {
			return api.TaskOut{}, api.Errorf(api.Denied, "task %d is held by %s, whose claim you cannot end", t.Number, t.Holder).
				WithFix("Ask the holder, an admin, or a coordinator who ranks above the holder.").With("holder", t.Holder)
		}
		// Otherwise releasing would be a way to seize a task.
		t.involve(c, c.Caller.Identity, "barred_until", c.Now.Add(c.Settings().ClaimTTL.Std()))
	}
	t.release(c, in.Reason)
	return t.answer(c), nil
}

func (t *Task) release(c *core.Call, reason string) {
	holder := string(t.Holder)
	t.endClaim(api.TaskOpen)
	t.record(c, api.EntryReleased, api.TaskEntry{Quote: c.Say(reason), Member: holder})
	Save(c, t)
	t.tell(c, api.ReasonTaskReleased, reason, holder)
}

// Handoff offers the caller's claim. It stays the caller's until it is taken.
func Handoff(c *core.Call, in *api.TaskHandoffIn) (api.TaskOut, error) {
	t, err := loadHeld(c, in.Task)
	switch {
	case err != nil:
		return api.TaskOut{}, err
	case t.Holder == "":
		return api.TaskOut{}, api.Errorf(api.TaskNotHolder, "your claim on task %d has lapsed", t.Number).WithFix("Anyone can take it now, with `next`.")
	case in.To == c.Me():
		return api.TaskOut{}, api.Errorf(api.Invalid, "you already hold task %d", t.Number).WithFix("Name another member.").With("field", "to")
	}
	if err := cmp.Or(t.notChore(), checkWorker(c, in.To), t.mayTake(c, in.To)); err != nil {
		return api.TaskOut{}, err
	}
	t.OfferedTo = in.To
	t.record(c, api.EntryHandoff, api.TaskEntry{Quote: c.Say(in.Reason), Member: in.To})
	Save(c, t)
	t.tell(c, api.ReasonTaskOffered, in.Reason, in.To)
	return t.answer(c), nil
}

// Vacate frees all that a member holds or is assigned, when it can no longer work.
func Vacate(c *core.Call, handle string) {
	for _, t := range HeldBy(c, handle) {
		t.release(c, "Its holder can no longer work in this space.")
	}
	Unassign(c, handle)
	EndOffer(c, handle)
}

// Unassign opens a member's assignments to everyone.
func Unassign(c *core.Call, handle string) {
	for _, t := range Select(c, `assignee = ? AND assignee <> '' AND state IN ('open', 'claimed', 'done')`, handle) {
		t.Assignee = ""
		journal.Append(c, "task.unassigned", t.subject(), journal.Facts{"assignee": handle})
		Save(c, t)
	}
}

// numbered names tasks in a sentence.
func numbered(numbers []int64) string {
	const most = 8
	names := make([]string, min(len(numbers), most))
	for i := range names {
		names[i] = string(api.TaskNumber(numbers[i]))
	}
	if len(numbers) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(numbers)-most)
	}
	return strings.Join(names, ", ")
}
