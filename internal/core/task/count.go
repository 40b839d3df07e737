package task

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"rota/api"
	"rota/internal/core"
)

// Besides the states, these are counted.
const (
	countReady    = "ready"
	countAssigned = "assigned" // and ready
	countDeferred = "deferred"
)

// counter names the count of tasks in a state, with a tag or, for "", of all.
// It holds the tag's hash, so that erasing a task leaves none of its text.
func counter(state, tag string) string {
	if tag == "" {
		return "tasks/" + state
	}
	sum := sha256.Sum256([]byte(tag))
	return "tasks/" + state + "/" + hex.EncodeToString(sum[:10])
}

// Counts counts the tasks with a tag, or all for "".
func Counts(c *core.Call, tag string) api.TaskCounts {
	n := c.Counts(counter("open", tag), counter(countReady, tag), counter(countDeferred, tag),
		counter("claimed", tag), counter("done", tag), counter("accepted", tag), counter("retired", tag))
	return api.TaskCounts{Open: n[0], Ready: n[1], Deferred: n[2], Claimed: n[3], Done: n[4], Accepted: n[5], Retired: n[6]}
}

// refile moves a task in the counters and the tag table. A new one has no before.
func refile(c *core.Call, number int64, before, now *filing) {
	if before == nil {
		before = &filing{}
	} else {
		before.tally(c, -1)
	}
	now.tally(c, 1)

	for _, tag := range before.tags {
		if !slices.Contains(now.tags, tag) {
			c.Exec(`DELETE FROM task_tags WHERE space = ? AND tag = ? AND number = ?`, c.Space, tag, number)
		}
	}
	moved := before.state != now.state || before.ready != now.ready || before.priority != now.priority || before.assignee != now.assignee
	for _, tag := range now.tags {
		if moved || !slices.Contains(before.tags, tag) {
			c.Exec(`
				INSERT INTO task_tags (space, tag, number, state, ready, priority, assignee) VALUES (?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT (space, tag, number) DO UPDATE
				SET state = excluded.state, ready = excluded.ready, priority = excluded.priority, assignee = excluded.assignee`,
				c.Space, tag, number, now.state, now.ready, now.priority, now.assignee)
		}
	}
}

func (f *filing) tally(c *core.Call, by int64) {
	for _, tag := range append([]string{""}, f.tags...) {
		c.Bump(counter(string(f.state), tag), by)
		if f.ready {
			c.Bump(counter(countReady, tag), by)
		}
		if f.deferred {
			c.Bump(counter(countDeferred, tag), by)
		}
	}
	if f.ready && f.assignee != "" {
		c.Bump(counter(countAssigned, ""), by)
	}
}

// CheckRoom refuses to take the space past its task limit.
func CheckRoom(c *core.Call, adding int) error {
	have, limit := Counts(c, "").Unaccepted(), int64(*c.Settings().TaskLimit)
	if adding > 0 && have+int64(adding) > limit {
		return api.Errorf(api.TaskLimit, "the space has %d unaccepted tasks, and %d more would pass its limit of %d", have, adding, limit).
			WithFix("Finish or retire tasks, or have an admin raise task_limit with `space.set`.").With("limit", limit)
	}
	return nil
}
