package inbox

import (
	"time"

	"rota/api"
	"rota/internal/core"
)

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
