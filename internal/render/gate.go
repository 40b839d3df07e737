package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.GateOpen, func(t *Text, out api.GateOut) {
		g := &out.Gate
		t.gateState(g)
		if out.InPlaceOf != "" {
			t.Line("You named %s, which as an agent cannot decide it, so %s does.", out.InPlaceOf, g.Owner)
		}
		if len(g.Tasks) == 0 {
			t.Line("No task waits on it; name it in a task's gates.")
		}
		switch {
		case g.AuthorKind != api.Agent:
		case g.Kind == api.Approval:
			t.Then("Only a person can clear it. Do not go ahead; call `next` for other work.")
		case g.Owner == g.Author:
			t.Then("You clear it yourself, and no person was told. To ask one, open a gate of kind approval.")
		}
	})
	show(api.GateClear, (*Text).gateDecided)
	show(api.GateRefuse, (*Text).gateDecided)
	show(api.GateGet, func(t *Text, out api.GateOut) {
		g := &out.Gate
		t.gateState(g)
		t.Quote("Opened "+t.when(g.OpenedAt), api.Quote{Byline: g.Byline, Text: strings.TrimSpace(g.Title + "\n" + g.Body)})
		t.gateDecision(g)
		t.shortened(out.Shortened)
		t.noticeReceipts(g.Notices)
	})
	show(api.GateList, func(t *Text, page api.List[api.Gate]) {
		list(t, page, "gates", func(g api.Gate) {
			t.Row(api.Quote{Byline: g.Byline, Text: g.Title}, number(g.Number), t.cell(gateStanding(&g)))
		})
	})
	show(api.GrantIssue, func(t *Text, out api.GrantOut) { t.grant(out.Grant) })
	show(api.GrantRevoke, func(t *Text, out api.GrantOut) { t.grant(out.Grant) })
	show(api.GrantList, func(t *Text, page api.List[api.Grant]) {
		list(t, page, "grants", func(g api.Grant) { t.Row(g.Words(), number(g.Number), t.cell(t.grantStanding(g))) })
	})
}

func (t *Text) gateDecided(out api.GateOut) {
	t.gateState(&out.Gate)
	t.drift(out.Gate.Drift)
	t.noticeReceipts(out.Gate.Notices)
}

func (t *Text) gateState(g *api.Gate) {
	t.Heading("Gate %d: %s.", g.Number, gateStanding(g))
	if len(g.Tasks) > 0 {
		t.Line("Tasks: %s", numbers(g.Tasks))
	}
}

func gateStanding(g *api.Gate) string {
	standing := fmt.Sprintf("%s, %s%s", g.Kind, g.State, by(g.Decision.Byline))
	switch {
	case g.State == api.GateIsOpen:
		standing += ", for " + g.Owner + " to decide"
	case len(g.Drift) > 0:
		standing += ", evidence drifted"
	}
	return standing
}

func (t *Text) gateDecision(g *api.Gate) {
	t.Quote("Decided "+t.when(g.DecidedAt), g.Decision)
	if len(g.Evidence) > 0 {
		t.Line("Evidence: %s", strings.Join(g.Evidence, " "))
	}
	t.drift(g.Drift)
	for _, grant := range g.Grants {
		t.grant(grant)
	}
}

// taskGates writes the state of a task's gates, which is how a session that
// got no notice learns it.
func (t *Text) taskGates(gates []api.Gate) {
	for _, g := range gates {
		t.gateState(&g)
		t.Quote("Opened", api.Quote{Byline: g.Byline, Text: g.Title})
		t.gateDecision(&g)
		if g.State == api.GateCleared && len(g.Grants) > 0 {
			t.Line("Before you use a grant: %s", t.Call(api.GateVerify.Spec, "gate", g.Number))
		}
	}
}

func (t *Text) drift(all []api.Drift) {
	for _, d := range all {
		t.Line("Drifted: the head of %s is now %.12s.", d.Evidence, d.Head)
	}
}

func (t *Text) grant(g api.Grant) {
	t.Quote(fmt.Sprintf("Grant %d, %s,", g.Number, t.grantStanding(g)), g.Words())
}

func (t *Text) grantStanding(g api.Grant) string {
	state := string(g.State)
	if g.State == api.GrantActive {
		state += " until " + t.when(g.ExpiresAt)
	}
	return fmt.Sprintf("to %s once gate %d has cleared, %s", g.To, g.Gate, state)
}
