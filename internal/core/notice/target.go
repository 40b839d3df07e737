package notice

import (
	"cmp"
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/session"
)

// target is the session that a notice would go to.
type target struct {
	lineage, operator string
	inbound           api.Inbound
	// fault says why there is none. Anyone who can read the space may see it, so
	// it names no path or machine.
	fault string
}

// findTarget fails closed: what is not known to be so counts as not so. An agent
// has one live session at most, and its subagents never take its mail.
func findTarget(c *core.Call, agent string) target {
	s := session.Live(c.Tx, agent)
	switch {
	case agent == c.Me():
		return target{fault: "it is the sender, or the sender is its subagent"}
	case s == nil:
		return target{fault: "it has no live session"}
	case !s.Bound:
		return target{fault: "its session is not known to work in this space's repository"}
	case !s.Receives:
		return target{fault: "its session has not shown that it can receive"}
	case c.Me() != "" && !*c.Settings().NoticesAcrossMachines && (s.Machine == "" || s.Machine != senderMachine(c)):
		return target{fault: "its session is not known to be on the sender's machine, and notices_across_machines is off"}
	}
	return target{lineage: s.Lineage, operator: s.Operator, inbound: s.Inbound}
}

func senderMachine(c *core.Call) string {
	if own, err := session.OfCaller(c); err == nil {
		return own.Machine
	}
	return c.Machine
}

func (t target) String() string { return fmt.Sprint(cmp.Or(t.fault, t.lineage), " ", t.inbound) }
