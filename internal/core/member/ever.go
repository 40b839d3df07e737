package member

import "rota/internal/core"

// CheckEver refuses a list's filter that names nobody who is or was a member,
// so that a mistyped handle does not pass for an empty list.
func CheckEver(c *core.Call, handle string) error {
	if handle == "" {
		return nil
	}
	if _, ever := Find(c.Tx, handle); ever {
		return nil
	}
	_, err := Get(c, handle)
	return err
}
