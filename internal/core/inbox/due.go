package inbox

import (
	"time"

	"rota/api"
	"rota/internal/core"
)

// Unread finds the members that have undelivered posts from after a time, with
// when the first came. What rota itself tells a member asks nothing of others.
// It looks only at each one's newest items, since a person's alerts may pile up for ever.
func Unread(c *core.Call, after time.Time) map[string]time.Time {
	const newest = `SELECT at, post FROM inbox WHERE space = m.space AND handle = m.handle AND stage = 0 ORDER BY id DESC LIMIT `
	found := map[string]time.Time{}
	for _, row := range c.Query(`
		SELECT handle, (SELECT MIN(at) FROM (`+newest+`64) items WHERE post > 0 AND at > ?) FROM members m
		WHERE space = ? AND role <> '' AND (SELECT at FROM (`+newest+`1) item) > ?`, after, c.Space, after) {
		var handle string
		var since time.Time
		if row.Scan(&handle, &since); !since.IsZero() {
			found[handle] = since
		}
	}
	return found
}

// Pending sums up a member's items that are a reason to wake it. It is zero if there is none.
type Pending struct {
	Oldest int64 // its id
	Since  time.Time
	// DirectSince is Since for the direct messages, handoffs and news of asks alone.
	DirectSince time.Time
}

// PendingFor is for a waiter that treats direct mail apart from the rest.
func PendingFor(c *core.Call, handle string) (p Pending) {
	c.Get(`SELECT MIN(id), MIN(at), MIN(CASE WHEN ask > 0 OR reason IN (?, ?) THEN at END) FROM inbox WHERE space = ? AND handle = ? AND stage = 0`,
		api.ReasonDirect, api.ReasonHandoff, c.Space, handle).Scan(&p.Oldest, &p.Since, &p.DirectSince)
	return p
}
