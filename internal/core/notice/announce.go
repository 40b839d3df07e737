package notice

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/gate"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/session"
	"rota/internal/core/task"
)

// others returns each of the members once, without the caller.
func others(c *core.Call, handles []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(handles))), func(h string) bool { return h == "" || h == c.Me() })
}

// announce sends a claim to the agents among some members, and returns the people.
func (cl *claim) announce(c *core.Call, handles []string) (sent []*notice, people []string) {
	for _, handle := range others(c, handles) {
		switch m, _ := member.Find(c.Tx, handle); {
		case m.Role == "", m.Unnamed:
		case m.Kind == api.Person:
			people = append(people, handle)
		default:
			sent = append(sent, cl.send(c, handle))
		}
	}
	return sent, people
}

func workers(tasks []*task.Task) (handles []string) {
	for _, t := range tasks {
		handles = append(handles, t.Worker())
	}
	return handles
}

// gateClaim is the claim that fits a gate, with the members who wait on it: its
// opener, those who hold or are assigned its tasks, and those given a grant.
func gateClaim(c *core.Call, g api.Gate) (cl *claim, waiters []string) {
	cl = &claim{reading: readGate(g)}
	cl.event, cl.concerned = cl.bearsOut[0], cl.waiting(c)
	waiters = append(workers(cl.concerned), g.Author)
	for _, grant := range gate.Grants(c, g.Number) {
		if grant.State != api.GrantRevoked {
			waiters = append(waiters, grant.To)
		}
	}
	return cl, waiters
}

// GateDecided tells those who wait on a gate that it has been decided. A refusal
// is mail and not a notice: `next` would never bring it up with a later session.
// So is a clearance for a person, and for an agent that is waiting without a session.
func GateDecided(c *core.Call, g api.Gate) {
	cl, waiters := gateClaim(c, g)
	reason := api.ReasonGateRefused
	if g.State == api.GateCleared {
		reason = api.ReasonGateCleared
		sent, people := cl.announce(c, waiters)
		waiters = people
		for _, n := range sent {
			if session.Live(c.Tx, n.To) == nil && member.StateOf(c, n.To).Presence(c) == api.Waiting {
				waiters = append(waiters, n.To)
			}
		}
	}
	for _, handle := range others(c, waiters) {
		inbox.Tell(c, handle, cl.about(reason, g.Decision))
	}
}

// Granted answers an agent's referral, and has it look again if the gate has already cleared.
func Granted(c *core.Call, grant api.Grant) {
	g, _ := gate.Load(c, grant.Gate)
	endReferral(c, gate.Record(g.Number).String(), grant.To)
	if g.State == api.GateCleared {
		cl, _ := gateClaim(c, g)
		cl.send(c, grant.To)
	}
}

// CheckGate reports how a gate stands, to the caller and to those who wait on it.
func CheckGate(c *core.Call, in *api.GateCheckIn) (out api.GateCheckOut, err error) {
	g, err := gate.Load(c, in.Gate)
	if err != nil {
		return out, err
	}
	cl, waiters := gateClaim(c, g)
	if err := cmp.Or(checkLine(c, "remaining", in.Remaining, nil), checkAsker(c, in.AskedBy)); err != nil {
		return out, err
	}
	out = api.GateCheckOut{Gate: g, Blocked: g.State != api.GateCleared, Owner: g.Owner}
	if out.Blocked {
		out.Remaining, out.NoActionUntil = gate.Words(g), "it clears"
		if cl.remaining = strings.TrimSpace(in.Remaining); cl.remaining != "" {
			out.Remaining = c.Say(cl.remaining)
		}
		if g.State == api.GateRefused {
			out.NoActionUntil = "a person changes the plan"
		} else if in.Until != "" {
			if cl.until, err = c.When("until", in.Until); err != nil {
				return out, err
			}
			if !cl.until.After(c.Now) || cl.until.After(c.Now.AddDate(1, 0, 0)) {
				return out, api.Errorf(api.Invalid, "until must be within the coming year").WithFix("Give a duration such as 2h, or leave it out.").With("field", "until")
			}
			cl.untilText, out.NoActionUntil = in.Until, cl.until.UTC().Format(time.RFC3339)
		}
	}
	sent, _ := cl.announce(c, waiters)
	if !slices.ContainsFunc(sent, func(n *notice) bool { return n.Outcome != api.NoticeTargetUnavailable }) {
		cl.report(c, in.AskedBy)
	}
	out.Notices = receipts(sent)
	return out, nil
}

// TaskAdvanced tells those who wait on a task that it is ready for review, or accepted.
func TaskAdvanced(c *core.Call, t *task.Task, dependants []*task.Task) {
	event, waiters := api.EventStateAdvanced, workers(dependants)
	if t.State == api.TaskIsDone {
		event, waiters = api.EventReviewReady, append(waiters, t.Rejecters(c)...)
	}
	if len(others(c, waiters)) > 0 && t.Upkeep == "" {
		cl := &claim{reading: readTask(c, t), event: event, concerned: dependants}
		cl.announce(c, waiters)
	}
}
