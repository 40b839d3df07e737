package member

import "rota/internal/core"

// Forget takes a member out as if it had never joined, so that unlike a removed
// one it is admitted again by its next call.
func Forget(c *core.Call, handle string) {
	SetRole(c, handle, "")
	c.Exec(`DELETE FROM members WHERE space = ? AND handle = ?`, c.Space, handle)
	c.Exec(`DELETE FROM presence WHERE space = ? AND handle = ?`, c.Space, handle)
}
