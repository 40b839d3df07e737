package task

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/reservation"
	"rota/internal/store"
)

// involve records one thing that a member has had to do with the task. column
// is one of task_members'.
func (t *Task) involve(c *core.Call, who api.Identity, column string, value any) {
	c.Exec(`INSERT INTO task_members (space, task, handle, answerable, `+column+`) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (space, task, handle) DO UPDATE SET `+column+` = excluded.`+column,
		c.Space, t.Number, who.Handle, who.Answerable(), value)
}

type involvement struct {
	handle, answerable string
	held               bool
	confirmed          int64
	barredUntil        time.Time
}

func (t *Task) involved(c *core.Call) []involvement {
	if t.LastHolder == "" {
		return nil
	}
	rows := c.Query(`SELECT handle, answerable, held, confirmed, barred_until FROM task_members WHERE space = ? AND task = ? ORDER BY handle`, c.Space, t.Number)
	all := make([]involvement, len(rows))
	for i, row := range rows {
		m := &all[i]
		row.Scan(&m.handle, &m.answerable, &m.held, &m.confirmed, &m.barredUntil)
	}
	return all
}

// mayTake refuses a member who must leave the task to other hands.
func (t *Task) mayTake(c *core.Call, handle string) error {
	for _, m := range t.involved(c) {
		if m.handle == handle && m.barredUntil.After(c.Now) {
			return api.Errorf(api.Denied, "%s ended another's claim on task %d, and cannot take it until %s", handle, t.Number, m.barredUntil.Format(time.RFC3339)).
				WithFix("Leave it to someone else.")
		}
	}
	if err := reservation.MayTake(c, t.Number, t.Paths, handle); err != nil {
		return err
	}
	// Independence holds whichever of the two tasks is taken first.
	apart := store.Column[int64](c.Tx, `SELECT task FROM task_links WHERE space = ? AND kind = ? AND target = ?`, c.Space, linkApart, t.Number)
	return t.refuseDoerOf(c, handle, append(apart, t.IndependentOf...))
}

func (t *Task) refuseDoerOf(c *core.Call, handle string, others []int64) error {
	if other := heldAmong(c, handle, others); other != 0 {
		return api.Errorf(api.TaskSelfCheck, "task %d must be in other hands than task %d, which %s held", t.Number, other, handle).
			WithFix("Leave it to someone else, and call `next`.").With("independent_of", other)
	}
	return nil
}

// heldAmong returns one of the tasks that a member has ever held, or 0.
func heldAmong(c *core.Call, handle string, tasks []int64) int64 {
	for _, n := range tasks {
		if c.Get(`SELECT 1 FROM task_members WHERE space = ? AND task = ? AND handle = ? AND held = 1`, c.Space, n, handle).Scan() {
			return n
		}
	}
	return 0
}

// mayCheck refuses a caller who cannot check the task's current result.
func (t *Task) mayCheck(c *core.Call) error {
	if t.State != api.TaskIsDone {
		return api.Errorf(api.TaskNotDone, "task %d is %s, so no result awaits a check", t.Number, t.State).WithFix("Call `next`.").With("state", t.State)
	}
	if err := t.notChore(); err != nil {
		return err
	}
	for _, m := range t.involved(c) {
		switch {
		case m.handle == c.Me() && m.held:
			return api.Errorf(api.TaskSelfCheck, "you held task %d, so someone else must check it", t.Number).WithFix("Call `next`.")
		case m.handle == c.Me() && m.confirmed == t.ResultEntry:
			return api.Errorf(api.TaskChecked, "you have already confirmed this result of task %d", t.Number).WithFix("Call `next`.")
		// Only the deliverer's operator is ruled out, or two people could leave a task that neither may check.
		case m.handle == t.LastHolder && m.answerable == c.Caller.Answerable() && *c.Settings().ReviewPolicy == api.OtherOperator:
			return api.Errorf(api.TaskSelfCheck, "task %d must be checked by someone who does not answer to %s", t.Number, m.answerable).WithFix("Call `next`.")
		}
	}
	return t.refuseDoerOf(c, c.Me(), t.IndependentOf)
}

// review says what kind of check the current result has had. One checker who
// shares a doer's operator is enough to make it not independent.
func (t *Task) review(c *core.Call) api.Review {
	if t.Confirmations == 0 {
		return api.ReviewSelfAttested
	}
	involved := t.involved(c)
	for _, checker := range involved {
		for _, doer := range involved {
			if checker.confirmed == t.ResultEntry && doer.held && doer.answerable == checker.answerable {
				return api.ReviewSameOperator
			}
		}
	}
	return api.ReviewIndependent
}
