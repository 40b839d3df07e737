package rotatest

import (
	"rota/api"
	"rota/internal/local"
)

// InSession returns the member as it calls from a harness session, which it opens
// if need be. A person's becomes a new agent.
func (m *Member) InSession(ref api.SessionRef) *Member {
	c := *m.Client
	c.Session = ref.String()
	return &Member{Client: &c, Handle: m.Handle, team: m.team}
}

// StartSession starts a session of the member's with working hooks, in the
// space's repository on this machine.
func (m *Member) StartSession(id string) *Member {
	m.team.Helper()
	s := m.InSession(api.SessionRef{Harness: "claude", ID: id, Machine: local.Machine(), Use: api.SessionOpen})
	s.Handle = Do(s, api.SessionReport, api.SessionEvent{Moment: api.MomentStart, Receives: true, Workplace: api.Workplace{Bound: true}}).Briefing.You.Handle
	return s
}

// Hook reports a moment at which the session's model can be given text.
func (m *Member) Hook(moment api.Moment) api.SessionAnswer {
	m.team.Helper()
	return Do(m, api.SessionReport, api.SessionEvent{Moment: moment, Receives: true})
}
