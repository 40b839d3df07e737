// Package session keeps the live runs of agents. An agent has one at a time in a
// space. Like presence, sessions are outside the journal.
package session

import (
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/store"
)

// Session is a session as rules see it. Change its fields, then call Save.
type Session struct {
	api.Session
	Lineage    string // tells it from its agent's other sessions
	Minted     bool
	Machine    string // a stable id; empty if unknown
	FirstEvent int64
	Briefed    bool
	Subagents  int // running now, where the harness does not mark their events
	Continued  int // how often mail has continued this turn

	deadline time.Time
}

const columns = `handle, operator, lineage, minted, harness, machine, place, first_event, started_at, seen_at, deadline, inbound, receives, briefed, subagents, continued`

func (s *Session) fields() []any {
	return []any{
		&s.Handle, &s.Operator, &s.Lineage, &s.Minted, &s.Harness, &s.Machine, store.JSON(&s.Workplace), &s.FirstEvent,
		&s.StartedAt, &s.SeenAt, &s.deadline, &s.Inbound, &s.Receives, &s.Briefed, &s.Subagents, &s.Continued,
	}
}

func load(tx *store.Tx, condition string, args ...any) []*Session {
	rows := tx.Query(`SELECT `+columns+` FROM sessions WHERE space = ? AND `+condition, append([]any{tx.Space}, args...)...)
	sessions := make([]*Session, len(rows))
	for i, row := range rows {
		sessions[i] = &Session{}
		row.Scan(sessions[i].fields()...)
	}
	return sessions
}

// Live returns an agent's live session in the space, or nil.
func Live(tx *store.Tx, handle string) *Session {
	if found := load(tx, `handle = ? AND deadline > 0`, handle); len(found) > 0 {
		return found[0]
	}
	return nil
}

// WorkedIn is where an agent's latest session worked, if that was live at or after a time.
func WorkedIn(c *core.Call, handle string, since time.Time) api.Checkout {
	for _, s := range load(c.Tx, `handle = ? AND seen_at >= ?`, handle, since.Add(-Silence(c))) {
		return api.Checkout{Worktree: s.Dir, Branch: s.Branch}
	}
	return api.Checkout{}
}

// OfCaller returns the live session that the call comes from.
func OfCaller(c *core.Call) (*Session, error) {
	if c.Caller.Session != "" {
		if s := Live(c.Tx, c.Me()); s != nil && s.Lineage == c.Caller.Session {
			return s, nil
		}
	}
	return nil, NotLive()
}

// NotLive refuses a call that needs a live session.
func NotLive() error {
	return api.Errorf(api.NotFound, "this call comes from no live session").WithFix("Leave it to the hooks and the MCP server that `rota setup` installs.")
}

// Start makes a session the live one of an agent that has none.
func Start(c *core.Call, agent api.Identity, ref api.SessionRef, known Known) {
	s := &Session{}
	if earlier := load(c.Tx, `handle = ?`, agent.Handle); len(earlier) > 0 {
		s = earlier[0]
	} else {
		s.Inbound = api.InboundAccept
		c.Get(`SELECT MAX(seq) FROM events WHERE space = ?`, c.Space).Scan(&s.FirstEvent)
	}
	if s.Lineage != known.Lineage {
		*s = Session{Session: api.Session{Inbound: s.Inbound, StartedAt: c.Now}, FirstEvent: s.FirstEvent}
	}
	s.Handle, s.Operator, s.Harness, s.Machine = agent.Handle, agent.Operator, ref.Harness, ref.Machine
	s.Lineage, s.Minted, s.Subagents = known.Lineage, known.Minted, 0
	s.Save(c)
	c.Bump("sessions", 1)
	s.Show(c, api.Idle)
	member.Restamp(c)
}

// Silence is how long a session lasts without a sign of life. It shrinks with a
// space's claims, so that a session is never what makes them outlast their settings.
func Silence(c *core.Call) time.Duration {
	return max(5*time.Second, min(90*time.Second, c.Settings().ClaimTTL.Std(), c.Settings().ClaimGrace.Std()))
}

// BeatEvery lets a session, and its claims, survive two lost heartbeats.
func BeatEvery(c *core.Call) time.Duration { return min(Silence(c), c.Settings().ClaimTTL.Std()) / 3 }

// Overdue reports whether a heartbeat should have come by now.
func (s *Session) Overdue(c *core.Call) bool { return c.Now.Sub(s.SeenAt) > Silence(c)/2 }

// Save stores the session as live, with a sign of life.
func (s *Session) Save(c *core.Call) {
	s.SeenAt, s.deadline = c.Now, c.Uptime().Add(Silence(c))
	c.Exec(`DELETE FROM sessions WHERE space = ? AND handle = ?`, c.Space, s.Handle)
	c.Exec(`INSERT INTO sessions (`+columns+`, space) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, append(s.fields(), c.Space)...)
	c.DueBy(c.WallTime(s.deadline))
}

// Show tells others what the session is doing, and so when their mail would reach it.
func (s *Session) Show(c *core.Call, presence api.Presence) {
	reach := api.ReachNextTurn
	switch {
	case !s.Receives:
		// Without hooks nothing is known of its turns, so its calls must speak for it.
		presence, reach = "", ""
	case presence == api.Working:
		reach = api.ReachNextStep
	}
	member.Report(c, s.Handle, presence, reach)
	c.Wake(member.WaiterTopic(s.Handle))
}

// End marks the session as gone, and does nothing about what its agent holds.
func (s *Session) End(c *core.Call) {
	c.Exec(`UPDATE sessions SET deadline = 0 WHERE space = ? AND handle = ?`, c.Space, s.Handle)
	c.Bump("sessions", -1)
	member.Report(c, s.Handle, api.Gone, "")
	member.Restamp(c)
	c.Wake(member.WaiterTopic(s.Handle))
}

// Untouched reports whether the journal has nothing by or about the session's agent since it joined.
func (s *Session) Untouched(c *core.Call) bool {
	return s.Inbound == api.InboundAccept &&
		!c.Get(`SELECT 1 FROM events WHERE space = ? AND seq > ? AND (actor = ? OR subject = ?) LIMIT 1`, c.Space, s.FirstEvent, s.Handle, "member:"+s.Handle).Scan()
}

// Forget deletes a session that is gone, and its agent's membership.
func (s *Session) Forget(c *core.Call) {
	c.Exec(`DELETE FROM sessions WHERE space = ? AND handle = ?`, c.Space, s.Handle)
	member.Forget(c, s.Handle)
}

// Silent lists the live sessions whose time is up, and has the space swept when the next one's is.
func Silent(c *core.Call) []*Session {
	var next time.Time
	if c.Get(`SELECT MIN(deadline) FROM sessions WHERE space = ? AND deadline > 0 AND deadline > ?`, c.Space, c.Uptime()).Scan(&next); !next.IsZero() {
		c.DueBy(c.WallTime(next))
	}
	return load(c.Tx, `deadline > 0 AND deadline <= ?`, c.Uptime())
}

// List lists the live sessions by handle.
func List(c *core.Call, in *api.Page) (api.List[api.Session], error) {
	sessions := load(c.Tx, `deadline > 0 AND handle > ? ORDER BY handle LIMIT ?`, in.After, in.Size()+1)
	items, handles := make([]api.Session, len(sessions)), make([]string, len(sessions))
	for i, s := range sessions {
		items[i], handles[i] = s.Session, s.Handle
	}
	states := member.StatesOf(c, handles)
	for i := range items {
		if state := states[items[i].Handle]; state != nil {
			a := state.Availability(c)
			items[i].Presence, items[i].Reach = a.Presence, a.Reach
		}
	}
	return core.PageOf(*in, items, c.Count("sessions"), func(s api.Session) string { return s.Handle }), nil
}

// Set changes a session's inbound policy. An agent may only close its own further.
func Set(c *core.Call, in *api.SessionSetIn) (api.SessionOut, error) {
	if _, err := member.Get(c, in.Handle); err != nil {
		return api.SessionOut{}, err
	}
	s := Live(c.Tx, in.Handle)
	if s == nil {
		return api.SessionOut{}, api.Errorf(api.NotFound, "%s has no live session", in.Handle).WithFix("See the live ones with `session.list`.")
	}
	policies := []api.Inbound{api.InboundAccept, api.InboundHold, api.InboundRefuse}
	closesOwn := s.Handle == c.Me() && slices.Index(policies, in.Inbound) >= slices.Index(policies, s.Inbound)
	if s.Operator != c.Me() && !closesOwn {
		return api.SessionOut{}, api.Errorf(api.Denied, "only %s, who answers for %s, can set that", s.Operator, s.Handle).WithFix("Ask %s.", s.Operator)
	}
	s.Inbound = in.Inbound
	c.Exec(`UPDATE sessions SET inbound = ? WHERE space = ? AND handle = ?`, s.Inbound, c.Space, s.Handle)
	return api.SessionOut{Session: s.Session}, nil
}
