package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/reservation"
	"rota/internal/core/session"
	"rota/internal/core/task"
)

func init() {
	handle(api.SessionList, session.List)
	handle(api.SessionSet, session.Set)
	handle(api.SessionBeat, beatSession)
	onSweep(func(c *core.Call) {
		for _, s := range session.Silent(c) {
			sessionGone(c, s)
		}
	})
	onVacate(func(c *core.Call, handle string) { endSession(c, handle) })
}

var sessionEnders []func(c *core.Call, handle string)

// onSessionGone registers what a subject drops when an agent's session ends.
func onSessionGone(drop func(c *core.Call, handle string)) {
	sessionEnders = append(sessionEnders, drop)
}

// endSession ends an agent's live session, if it has one, and leaves its claims alone.
func endSession(c *core.Call, handle string) {
	if s := session.Live(c.Tx, handle); s != nil {
		s.End(c)
		for _, drop := range sessionEnders {
			drop(c, handle)
		}
	}
}

// sessionGone follows a session that has ended or fallen silent.
func sessionGone(c *core.Call, s *session.Session) {
	untouched := s.Minted && inbox.Latest(c, s.Handle) == 0 && s.Untouched(c)
	endSession(c, s.Handle)
	startGrace(c, s.Handle)
	if untouched {
		s.Forget(c)
	} else if s.Minted {
		task.Unassign(c, s.Handle) // an agent with a name of its own may come back in a new session
	}
}

// startGrace leaves what an absent agent holds to it for claim_grace, in case it comes back.
func startGrace(c *core.Call, handle string) {
	grace := min(c.Settings().ClaimGrace.Std(), c.Settings().ClaimTTL.Std())
	task.EndOffer(c, handle)
	task.EndClaimsAt(c, handle, c.Now.Add(grace))
	reservation.EndIn(c, handle, grace)
}

func beatSession(c *core.Call, in *api.Workplace) (api.SessionBeatOut, error) {
	s, err := session.OfCaller(c)
	if err != nil {
		return api.SessionBeatOut{}, err
	}
	if !s.Receives || s.Dir == in.Dir { // hooks know the folder better: a bridge stays where it was started
		s.Workplace = *in
	}
	s.Save(c)
	return api.SessionBeatOut{Every: api.Duration(session.BeatEvery(c))}, nil
}
