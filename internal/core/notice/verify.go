package notice

import (
	"fmt"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/journal"
	"rota/internal/core/task"
)

// Verify does the recipient's duty. The notice says only where to look.
func Verify(c *core.Call, in *api.NoticeVerifyIn) (api.VerifyOut, error) {
	n, err := load(c, in.Notice)
	if err != nil {
		return api.VerifyOut{}, err
	}
	if n.To != c.Me() {
		return api.VerifyOut{}, api.Errorf(api.Denied, "notice %d is for %s", n.ID, n.To).
			WithFix("A notice cannot be passed on. For your own standing at a gate, call `gate.verify`.")
	}
	return n.verify(c, n.subject(), in.LocalCheckout), nil
}

// VerifyGate is Verify for a session that got no notice.
func VerifyGate(c *core.Call, in *api.GateVerifyIn) (api.VerifyOut, error) {
	g, err := gate.Load(c, in.Gate)
	if err != nil {
		return api.VerifyOut{}, err
	}
	cl, _ := gateClaim(c, g)
	cl.event = api.EventGateCleared
	n := cl.envelope(c, c.Me())
	n.State = string(api.GateCleared)
	return n.verify(c, n.Record, in.LocalCheckout), nil
}

func (n *notice) verify(c *core.Call, subject string, checkout api.LocalCheckout) api.VerifyOut {
	r, _ := read(c, n.Record)
	out := api.VerifyOut{Record: n.Record, Evidence: r.evidence, Checkout: checkout}
	var mark string
	out.State, mark = r.observed(c, n.Event)
	for _, check := range []struct{ name, fault, sound string }{
		{"locators", n.unreadable(c, r), "all can be read"},
		{"state", n.changed(out.State, mark), n.Record + " is " + out.State},
		{"evidence", n.drifted(c, r), "none has drifted"},
		{"reservations", n.lost(c), "yours still hold"},
	} {
		finding := api.Reread{Check: check.name, OK: true, Detail: check.sound}
		if check.fault != "" {
			finding.OK, finding.Detail = false, check.fault
			if out.Verdict == "" {
				out.Verdict, out.Why = api.Stale, check.fault
			}
		}
		out.Checks = append(out.Checks, finding)
	}
	grants, finding := permission(c, r)
	out.Checks = append(out.Checks, finding)
	switch {
	case out.Verdict == api.Stale:
	case finding.OK:
		out.Verdict, out.Why, out.Grant, out.Earlier = api.Proceed, finding.Detail, &grants[len(grants)-1], grants[:len(grants)-1]
	default:
		out.Verdict, out.Why, out.ReferredTo = api.ReadyForHuman, finding.Detail, refer(c, r)
	}
	facts := journal.Facts{"record": n.Record, "verdict": out.Verdict}
	if out.Grant != nil {
		facts["grant"] = out.Grant.Number
	}
	journal.Append(c, "notice.verified", subject, facts)
	return out
}

func (n *notice) unreadable(c *core.Call, r reading) string {
	switch {
	case r.record == "":
		return n.Record + " can no longer be read"
	case firstUnreadable(c, slices.Concat(n.Evidence, locatorsIn(n.Verify), locatorsIn(n.Remaining.Text)), n.Evidence) != "":
		return "something that it points to can no longer be read"
	}
	return ""
}

func (n *notice) changed(state, mark string) string {
	switch {
	case state != n.State:
		return fmt.Sprintf("%s is %s, not %s", n.Record, state, n.State)
	case mark != n.basis.Mark:
		return n.Record + " has changed since"
	}
	return ""
}

func (n *notice) drifted(c *core.Call, r reading) string {
	for _, d := range r.drift {
		return fmt.Sprintf("the head of %s is now %.12s", d.Evidence, d.Head)
	}
	for _, locator := range n.Evidence {
		if head := evidence.Superseded(c, locator); head != "" {
			return fmt.Sprintf("the head of %s is now %.12s", locator, head)
		}
	}
	return ""
}

// lost says what the recipient held when the notice was sent, and holds no longer.
func (n *notice) lost(c *core.Call) string {
	for _, t := range task.LoadAll(c, n.basis.Claims) {
		if string(t.Holder) != n.To {
			return fmt.Sprintf("you no longer hold task %d", t.Number)
		}
	}
	held := reservedBy(c, n.To)
	if slices.ContainsFunc(n.basis.Paths, func(path string) bool { return !slices.Contains(held, path) }) {
		return "a path that you had reserved is no longer yours"
	}
	return ""
}

// permission finds the grants that let the caller act on a record now.
func permission(c *core.Call, r reading) ([]api.Grant, api.Reread) {
	finding := api.Reread{Check: "grant"}
	if r.gate == nil {
		finding.Detail = "only a gate can carry a grant"
		return nil, finding
	}
	grants := gate.Covering(c, r.gate.Number, c.Me())
	switch {
	case r.gate.State != api.GateCleared:
		finding.Detail = fmt.Sprintf("gate %d has not cleared, so no grant applies", r.gate.Number)
	case len(grants) > 0:
		latest := grants[len(grants)-1]
		finding.OK, finding.Detail = true, fmt.Sprintf("grant %d by %s covers you for gate %d", latest.Number, latest.IssuedBy, latest.Gate)
	default:
		details := []string{fmt.Sprintf("no person's grant covers you for gate %d", r.gate.Number)}
		for _, ended := range gate.Grants(c, r.gate.Number) {
			if ended.To == c.Me() {
				details = append(details, fmt.Sprintf("grant %d is %s", ended.Number, ended.State))
			}
		}
		finding.Detail = strings.Join(details, "; ")
	}
	return grants, finding
}
