package task

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// firstOf walks candidates in growing pages, because the first nearly always
// serves. page gets the last candidate of the page before, or a zero task.
func firstOf(page func(last *Task, limit int) []*Task, serves func(*Task) bool) *Task {
	last := &Task{}
	for limit := 1; ; limit = min(limit*8, 512) {
		candidates := page(last, limit)
		for _, last = range candidates {
			if serves(last) {
				return last
			}
		}
		if len(candidates) < limit {
			return nil
		}
	}
}

// TakeReady gives the caller the first ready task that it may take: its own
// assignments, then by priority, then by number. It returns nil if there is none.
func TakeReady(c *core.Call, tag string) *Task {
	t := FirstReady(c, tag, anyTask)
	if t != nil {
		t.Claim(c)
	}
	return t
}

func anyTask(*Task) bool { return true }

// FirstReady finds what TakeReady would take among the wanted tasks, and changes nothing.
func FirstReady(c *core.Call, tag string, wanted func(*Task) bool) *Task {
	const next = ` AND ready = 1 AND assignee = ? AND (priority, number) > (?, ?) ORDER BY priority, number LIMIT ?`
	assignees := []string{c.Me(), ""}
	if c.Count(counter(countAssigned, "")) == 0 {
		assignees = assignees[1:]
	}
	for _, assignee := range assignees {
		t := firstOf(func(last *Task, limit int) []*Task {
			if tag == "" {
				return selectFrom(c, `tasks WHERE space = ?`+next, []any{c.Space, assignee, last.Priority, last.Number, limit})
			}
			return Select(c, `number IN (SELECT number FROM task_tags WHERE space = ? AND tag = ?`+next+`) ORDER BY priority + 0, number`,
				c.Space, tag, assignee, last.Priority, last.Number, limit)
		}, func(t *Task) bool { return t.Upkeep == "" && t.mayTake(c, c.Me()) == nil && wanted(t) })
		if t != nil {
			return t
		}
	}
	return nil
}

// OfferOldest offers the caller the oldest result, done no later than by, that
// it may check and that is not already offered to all the checkers it needs.
func OfferOldest(c *core.Call, tag string, by time.Time) *Task {
	t := OldestToCheck(c, tag, by, anyTask)
	if t != nil {
		t.offer(c)
	}
	return t
}

// OldestToCheck finds what OfferOldest would offer among the wanted tasks, and changes nothing.
func OldestToCheck(c *core.Call, tag string, by time.Time, wanted func(*Task) bool) *Task {
	return firstOf(func(last *Task, limit int) []*Task {
		// The conditions on the caller only spare mayCheck most of its work.
		return Select(c, `state = 'done' AND done_at <= ? AND (done_at, number) > (?, ?) AND last_holder <> ?
			AND (? = '' OR EXISTS (SELECT 1 FROM task_tags g WHERE g.space = tasks.space AND g.tag = ? AND g.number = tasks.number))
			AND NOT EXISTS (SELECT 1 FROM task_members m WHERE m.space = tasks.space AND m.task = tasks.number AND m.handle = ? AND m.passed = 1)
			AND confirmations + (SELECT COUNT(*) FROM check_offers o WHERE o.space = tasks.space AND o.task = tasks.number) < ?
			ORDER BY done_at, number LIMIT ?`,
			by, last.DoneAt, last.Number, c.Me(), tag, tag, c.Me(), c.Settings().ChecksNeeded(), limit)
	}, func(t *Task) bool { return t.mayCheck(c) == nil && wanted(t) })
}

// Offer offers the caller the check of the numbered task.
func Offer(c *core.Call, number int64) (*Task, error) {
	t, err := loadToCheck(c, number, api.Check{})
	if err == nil {
		t.offer(c)
	}
	return t, err
}

func (t *Task) offer(c *core.Call) {
	ends := c.Now.Add(c.Settings().CheckOffer.Std())
	c.Exec(`INSERT INTO check_offers (space, handle, task, ends_at) VALUES (?, ?, ?, ?)`, c.Space, c.Me(), t.Number, ends)
	c.DueBy(ends)
}

// OfferedTo is the task whose check is kept for a member, or 0.
func OfferedTo(c *core.Call, handle string) (task int64) {
	c.Get(`SELECT task FROM check_offers WHERE space = ? AND handle = ?`, c.Space, handle).Scan(&task)
	return task
}

// EndOffer frees the check that is kept for a member, if one is.
func EndOffer(c *core.Call, handle string) {
	if OfferedTo(c, handle) != 0 {
		c.Exec(`DELETE FROM check_offers WHERE space = ? AND handle = ?`, c.Space, handle)
		c.Wake(JobsTopic)
	}
}

// withdrawOffers ends the offers of a task's check, and returns who had them.
func withdrawOffers(c *core.Call, task int64) []string {
	handles := store.Column[string](c.Tx, `SELECT handle FROM check_offers WHERE space = ? AND task = ?`, c.Space, task)
	if len(handles) > 0 {
		c.Exec(`DELETE FROM check_offers WHERE space = ? AND task = ?`, c.Space, task)
	}
	return handles
}
