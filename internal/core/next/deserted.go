package next

import (
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/member"
)

// Deserted finds, among some doers, those that next has told to stop and whose
// results no active agent may check. Only a person can move their work on.
func Deserted(c *core.Call, doers []string) map[string]bool {
	found := map[string]bool{}
	for handle, s := range member.StatesOf(c, doers) {
		if !s.StoppedAt.IsZero() {
			doer, _ := identity.Find(c.Tx, handle)
			found[handle] = alone(&core.Call{Tx: c.Tx, Info: c.Info, Caller: core.Caller{Identity: doer}})
		}
	}
	return found
}
