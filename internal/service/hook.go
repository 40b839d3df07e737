package service

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/reservation"
	"rota/internal/core/session"
)

const (
	// After maxContinued in a row, Claude Code records a hook's text but asks the model nothing.
	maxContinued = 8
	// Mail that a turn has not picked up for this long suggests that the turn is over:
	// Claude Code reports nothing when its user interrupts one.
	unclaimedAfter = time.Minute
)

func init() {
	handle(api.SessionPeek, peekSession)
	handle(api.SessionReport, reportSession)
	handle(api.SessionWait, waitInSession)
}

// peekSession spares a durable write for each tool call. It may say yes in vain, but never no.
func peekSession(c *core.Call, in *api.SessionEvent) (api.SessionPeekOut, error) {
	s, err := session.OfCaller(c)
	if err != nil {
		return api.SessionPeekOut{}, err
	}
	return api.SessionPeekOut{Report: in.Delegates || in.Compacted || s.Overdue(c) || in.OwnAct && s.Subagents > 0 ||
		reservation.Blocks(c, in.Edits) ||
		in.Receives && (!s.Briefed || inbox.Undelivered(c) > 0 || !member.StateOf(c, c.Me()).InTurn())}, nil
}

func reportSession(c *core.Call, in *api.SessionEvent) (out api.SessionAnswer, err error) {
	s, err := session.OfCaller(c)
	if err != nil {
		return out, err
	}
	if in.Moment == api.MomentEnd {
		sessionGone(c, s)
		return out, nil
	}
	if in.Workplace != (api.Workplace{}) {
		s.Workplace = in.Workplace
	}
	s.Receives, s.Briefed = s.Receives || in.Receives, s.Briefed && !in.Compacted
	me := member.StateOf(c, c.Me())
	working, delivers, midTurn := me.InTurn(), in.Receives, true
	switch in.Moment {
	case api.MomentStart:
		// Text given now starts no turn, so mail would lie unread and count as delivered.
		working, delivers, s.Briefed = false, false, false
	case api.MomentCompacted:
		delivers, s.Briefed = false, false
	case api.MomentPrompt:
		if midTurn = working; !midTurn {
			s.Subagents, s.Continued = 0, 0
		}
		working = true
	case api.MomentBeforeTool, api.MomentAfterTool:
		// A background subagent's tools run between its parent's turns too.
		working = working || in.Receives
		guardTool(c, s, in, &out)
		delivers = in.Receives && s.Subagents == 0
	case api.MomentTurnEnd, api.MomentInterrupted, api.MomentEnd:
		delivers = in.Receives && s.Continued < maxContinued && inbox.Wake(c, me)
		working, midTurn, s.Subagents = false, false, 0
	}
	budget := inbox.DefaultBudget
	if in.Receives && !s.Briefed && s.Subagents == 0 && in.Moment != api.MomentTurnEnd {
		briefing, err := status(c, nil)
		if err != nil {
			return out, err
		}
		out.Briefing, s.Briefed, budget = &briefing, true, budget/3
	}
	if delivers {
		if out.Mail, err = inbox.Lease(c, &api.InboxLeaseIn{Budget: budget, MidTurn: midTurn}); err != nil {
			return out, err
		}
	}
	if in.Moment == api.MomentTurnEnd && len(out.Mail.Items) > 0 {
		working = true
		s.Continued++
	}
	s.Save(c)
	if working {
		s.Show(c, api.Working)
	} else {
		s.Show(c, api.Idle)
	}
	return out, nil
}

// guardTool decides whether a tool may run, and counts the subagents that tools start.
func guardTool(c *core.Call, s *session.Session, in *api.SessionEvent, out *api.SessionAnswer) {
	switch {
	case in.Moment == api.MomentAfterTool && in.Delegates:
		s.Subagents = max(0, s.Subagents-1)
	case in.Moment == api.MomentAfterTool:
	case in.Delegates:
		s.Subagents++
	default:
		checked, _ := reservation.Check(c, &api.PathCheckIn{Files: in.Edits}) // it refuses nothing
		out.Reserved, out.Subagent = checked.Reserved, in.OwnAct && s.Subagents > 0
	}
}

// waitInSession leaves a running turn to its own hooks, so that one path delivers.
func waitInSession(c *core.Call, in *api.InboxWaitIn) (api.WaitOut, error) {
	s, err := session.OfCaller(c)
	if err != nil {
		return api.WaitOut{}, err
	}
	s.Save(c) // a waiter ends with its client, so it is as good as a heartbeat
	in.Kind = api.WaiterSession
	me := member.StateOf(c, c.Me())
	if in.Stop || !me.InTurn() || mailUnclaimed(*c) {
		return wait(c, in)
	}
	out := api.WaitOut{Outcome: api.WaitTimeout}
	if !me.Attend(c, in.Name(), in.Kind) {
		out.Outcome = api.WaitRetired
	} else if c.Await(member.WaiterTopic(c.Me())) {
		return out, nil
	}
	me.Dismiss(c, in.Name())
	return out, nil
}

// mailUnclaimed takes a copy of the call, because it must look and not wait.
func mailUnclaimed(c core.Call) bool {
	if c.MayWait = false; inbox.Undelivered(&c) == 0 {
		return false
	}
	list, _ := inbox.List(&c, &api.InboxListIn{}) // only a cursor can be refused
	for _, item := range list.Items {
		if item.DeliveredAt.IsZero() && !item.Quiet {
			return c.Now.Sub(item.At) >= unclaimedAfter
		}
	}
	return false
}
