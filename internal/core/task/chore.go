package task

import (
	"math"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/core/tally"
)

// The kinds of chore.
const (
	ChoreDocument = "document"
	ChoreReview   = "tasks"
)

// asRota is the call with rota itself as its caller.
func asRota(c *core.Call) *core.Call { return &core.Call{Tx: c.Tx, Info: c.Info} }

// AddChore adds a chore, in rota's own words, and gives it to the caller.
func AddChore(c *core.Call, kind, title, brief string) *Task {
	t := Draft(asRota(c), 0)
	t.Upkeep, t.Title, t.Body = kind, title, brief
	Create(asRota(c), t)
	t.Claim(c)
	return t
}

// HeldChore reports whether the caller has ever held a chore.
func HeldChore(c *core.Call, number int64) bool {
	return c.Get(`SELECT 1 FROM chore_claims WHERE space = ? AND holder = ? AND task = ?`, c.Space, c.Me(), number).Scan()
}

// choreSaved follows up on a change of a chore's state.
func (t *Task) choreSaved(c *core.Call, before *filing) {
	if t.Upkeep == "" || before == nil || before.state == t.State {
		return
	}
	if t.State == api.TaskClaimed {
		c.Exec(`INSERT INTO chore_claims (space, holder, task, after_post, last_post) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (space, holder, task) DO UPDATE SET after_post = excluded.after_post, last_post = excluded.last_post`,
			c.Space, t.LastHolder, t.Number, c.Count("posts"), int64(math.MaxInt64))
	} else if before.state == api.TaskClaimed {
		c.Exec(`UPDATE chore_claims SET last_post = ? WHERE space = ? AND holder = ? AND task = ?`, c.Count("posts"), c.Space, t.LastHolder, t.Number)
	}
	if t.Closed() {
		tally.ChoreEnded(c, t.State)
		c.Wake(JobsTopic) // the next one may be due
	}
	c.Forget() // upkeep keeps its chores' states in a memo
}

// finishChore is task.done for a chore: a review is accepted with its decision.
func (t *Task) finishChore(c *core.Call, in *api.TaskDoneIn) error {
	if t.Upkeep == ChoreDocument {
		return api.Errorf(api.Invalid, "task %d ends when you propose a version of the document main", t.Number).
			WithFix("Call `doc.propose`, or leave it to someone else with `task.release`.")
	}
	result, err := t.decisionOf(c, in)
	if err != nil {
		return err
	}
	t.endClaim(api.TaskIsDone)
	t.recordChoreResult(c, result)
	t.accept(c, api.ReviewSelfAttested)
	return nil
}

// decisionOf is resultOf for a review, whose result is a decision.
func (t *Task) decisionOf(c *core.Call, in *api.TaskDoneIn) (api.TaskEntry, error) {
	given := *in
	if in.Post == 0 && strings.TrimSpace(in.Result) != "" {
		given = api.TaskDoneIn{Evidence: in.Evidence, Checkout: in.Checkout}
		given.Post = post.Add(c, api.Post{Kind: api.PostDecision, Task: t.Number, Body: in.Result, Verified: in.Verified, Assumed: in.Assumed})
	}
	result, err := resultOf(c, t, &given)
	if err != nil {
		return result, err
	}
	var before int64
	c.Get(`SELECT after_post FROM chore_claims WHERE space = ? AND holder = ? AND task = ?`, c.Space, c.Me(), t.Number).Scan(&before)
	p, err := post.Load(c, given.Post)
	if err == nil && (p.Kind != api.PostDecision || p.Number <= before) {
		err = api.Errorf(api.Invalid, "post %d is not a decision made during this review", p.Number).With("field", "post").
			WithFix("Give your decision as result, or name a new post of kind decision.")
	}
	return result, err
}

func (t *Task) recordChoreResult(c *core.Call, result api.TaskEntry) {
	result = t.record(c, api.EntryResult, result)
	t.Result, t.ResultEntry, t.DoneAt = &result, result.ID, c.Now
}

// ChoreToFinish loads a chore if the caller may still finish it, or returns nil.
func ChoreToFinish(c *core.Call, number int64) *Task {
	t, _ := loadHeld(c, number)
	return t
}

// ProposeChore marks the document chore done, with the version that its holder proposed.
func (t *Task) ProposeChore(c *core.Call, summary, locator string) {
	t.endClaim(api.TaskIsDone)
	t.recordChoreResult(c, api.TaskEntry{Quote: c.Say(summary), Evidence: []string{locator}})
	Save(c, t)
}

// AcceptChore accepts the document chore whose version the caller has published.
func (t *Task) AcceptChore(c *core.Call) {
	review := api.ReviewIndependent
	if doer, _ := member.Find(c.Tx, t.LastHolder); doer.Handle == c.Me() {
		review = api.ReviewSelfAttested
	} else if doer.Answerable() == c.Caller.Answerable() {
		review = api.ReviewSameOperator
	}
	t.accept(c, review)
}

// RetireChore closes a chore in rota's name.
func RetireChore(c *core.Call, number int64, reason string) {
	// With no successors, only a task that is closed already can be refused.
	_, _ = Retire(asRota(c), &api.TaskRetireIn{Task: number, Reason: reason})
}

// NeverTaken counts the ready tasks that nobody has ever held.
func NeverTaken(c *core.Call) int64 {
	var again int64
	c.Get(`SELECT COUNT(*) FROM tasks WHERE space = ? AND ready = 1 AND last_holder <> ''`, c.Space).Scan(&again)
	return Counts(c, "").Ready - again
}
