package member

import (
	"rota/api"
	"rota/internal/core"
)

// Seen records a sign of life from the caller. It is outside the journal.
func Seen(c *core.Call) {
	c.Exec(`UPDATE members SET seen_at = ? WHERE space = ? AND handle = ?`, c.Now, c.Space, c.Me())
}

// Gone reports whether a member can no longer be expected to act.
func Gone(c *core.Call, m api.Member) bool {
	return m.Role == "" || c.Now.Sub(m.SeenAt) > c.Settings().ClaimTTL.Std()
}
