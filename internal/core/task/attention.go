package task

import (
	"fmt"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// Unmoved is a task that someone should be acting on, with when it last changed
// or was last posted on.
type Unmoved struct {
	Number int64
	State  api.TaskState
	Member string // its holder, assignee or doer
	Since  time.Time
}

// Expected lists, up to a limit for each state, the tasks that are claimed and
// actionable, first among the assignments of a member that holds none, or waiting
// for a check. The unassigned backlog is not among them.
func Expected(c *core.Call, limit int) (found []Unmoved) {
	const columns = `SELECT number, state, updated_at,
		(SELECT at FROM posts p WHERE p.space = tasks.space AND p.task = tasks.number AND p.task > 0 ORDER BY p.number DESC LIMIT 1), `
	for _, rows := range [][]store.Row{
		c.Query(columns+`holder FROM tasks WHERE space = ? AND holder <> '' AND claim_ends_at > ?
			AND deferred = 0 AND waits_for = '[]' AND waits_for_gates = '[]' ORDER BY updated_at, number LIMIT ?`, c.Space, c.Now, limit),
		c.Query(columns+`assignee FROM tasks WHERE space = ? AND number IN (
				SELECT (SELECT number FROM tasks a WHERE a.space = m.space AND a.ready = 1 AND a.assignee = m.handle ORDER BY priority, number LIMIT 1)
				FROM members m WHERE m.space = ? AND m.role <> ''
				AND NOT EXISTS (SELECT 1 FROM tasks h WHERE h.space = m.space AND h.holder = m.handle AND h.holder <> ''))
			ORDER BY updated_at, number LIMIT ?`, c.Space, c.Space, limit),
		c.Query(columns+`last_holder FROM tasks WHERE space = ? AND state = 'done' AND upkeep = '' ORDER BY done_at, number LIMIT ?`, c.Space, limit),
	} {
		for _, row := range rows {
			var u Unmoved
			var posted time.Time
			if row.Scan(&u.Number, &u.State, &u.Since, &posted, &u.Member); posted.After(u.Since) {
				u.Since = posted
			}
			found = append(found, u)
		}
	}
	return found
}

// Dependants lists some of the open tasks that wait for a task.
func Dependants(c *core.Call, number int64) []int64 {
	return store.Column[int64](c.Tx, `SELECT l.task FROM task_links l JOIN tasks t ON t.space = l.space AND t.number = l.task
		WHERE l.space = ? AND l.kind = ? AND l.target = ? AND t.state IN ('open', 'claimed') ORDER BY l.task LIMIT 20`, c.Space, linkAfter, number)
}

// RejectedOften lists the unaccepted tasks that have been rejected three times or more.
func RejectedOften(c *core.Call, limit int) (items []api.AttentionItem) {
	for _, t := range Select(c, `rejections >= 3 AND state <> 'accepted' AND state <> 'retired' AND deferred = 0 ORDER BY number LIMIT ?`, limit) {
		items = append(items, api.AttentionItem{
			Kind: api.RejectedOften, What: fmt.Sprintf("task %d has been rejected %d times", t.Number, t.Rejections),
			Task: t.Number, Member: t.LastHolder, Since: t.UpdatedAt,
			Alternative: "A coordinator can reword it with `task.change`, or replace it with `task.retire`.",
		})
	}
	return items
}

// Parked lists some deferred tasks with their reasons.
func Parked(c *core.Call, limit int) (items []api.AttentionItem) {
	for _, t := range Select(c, `deferred = 1 ORDER BY deferred_until, number LIMIT ?`, limit) {
		var e api.TaskEntry
		c.Get(`SELECT entry FROM task_entries WHERE space = ? AND task = ? AND kind = ? ORDER BY id DESC LIMIT 1`, c.Space, t.Number, api.EntryDeferred).Scan(store.JSON(&e))
		e.Text = core.Headline(e.Text)
		items = append(items, api.AttentionItem{
			Kind: api.DeferredTaskItem, What: fmt.Sprintf("task %d is deferred", t.Number), Quote: e.Quote,
			Task: t.Number, Member: string(t.Holder), Since: t.UpdatedAt, Until: t.DeferredUntil,
		})
	}
	return items
}
