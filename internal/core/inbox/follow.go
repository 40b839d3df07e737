package inbox

import (
	"time"

	"rota/api"
	"rota/internal/core"
)

// WakingAfter finds a member's items after an id that are a reason to wake it,
// without waking it: when the first came, and the id of the last. With none, since is zero.
func WakingAfter(c *core.Call, handle string, after int64) (since time.Time, last int64) {
	c.Get(`SELECT MIN(at), MAX(id) FROM inbox WHERE space = ? AND handle = ? AND stage = ? AND id > ?`, c.Space, handle, waking, after).Scan(&since, &last)
	return since, last
}

// CursorAt is the cursor of List that leaves out the items up to an id.
func CursorAt(id int64) api.Cursor { return api.Cursor(position{id, id}.String()) }
