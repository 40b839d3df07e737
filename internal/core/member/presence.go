package member

import (
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// workingFor this long after a sign of life, a member with no session counts as working.
const workingFor = 2 * time.Minute

// Seen records a sign of life from the caller. It is outside the journal.
func Seen(c *core.Call) {
	c.Exec(`UPDATE members SET seen_at = ? WHERE space = ? AND handle = ?`, c.Now, c.Space, c.Me())
}

// State is what is known of what a member is doing.
type State struct {
	Handle    string
	Role      api.Role
	SeenAt    time.Time
	StoppedAt time.Time // when next last told it to stop while the space was waiting
	Wakes     Wakes
	session   report
	waiters   []waiter
	hooked    int // subscriptions that call a webhook for its mail
}

// report is what a member's session last said of itself.
type report struct {
	Presence api.Presence `json:"presence"`
	Reach    api.Reach    `json:"reach"`
	At       time.Time    `json:"at"`
}

// Wakes is a member's account of wakes.
type Wakes struct {
	HourStart time.Time `json:"hour_start"`
	InHour    int       `json:"in_hour"`
	// The latest wake: when, for items up to which id, how far along a chain of
	// wakes, and at which event of the journal.
	At    time.Time `json:"at"`
	Item  int64     `json:"item"`
	Chain int       `json:"chain"`
	Event int64     `json:"event"`
	// Refused is why a wake has been withheld since RefusedAt.
	Refused   api.Reason `json:"refused,omitzero"`
	RefusedAt time.Time  `json:"refused_at,omitzero"`
}

// Spent reports whether the member has had all its wakes for this hour.
func (w Wakes) Spent(c *core.Call) bool {
	if c.Now.Sub(w.HourStart) >= time.Hour {
		w.InHour = 0
	}
	return w.InHour >= *c.Settings().WakesPerHour
}

// StateColumns of StateTables are what State.Into scans. The member is m.
const (
	StateColumns = `m.handle, m.role, m.seen_at, p.stopped_at, p.session, p.waiters, p.wakes,
		(SELECT COUNT(*) FROM subscriptions h WHERE h.space = m.space AND h.owner = m.handle AND h.scope = 'inbox' AND h.state = 'active' AND h.failing_since = 0)`
	StateTables = `members m LEFT JOIN presence p ON p.space = m.space AND p.handle = m.handle`
)

// Into lists where to scan StateColumns.
func (s *State) Into() []any {
	return []any{&s.Handle, &s.Role, &s.SeenAt, &s.StoppedAt, store.JSON(&s.session), store.JSON(&s.waiters), store.JSON(&s.Wakes), &s.hooked}
}

func states(c *core.Call, condition string, args ...any) []*State {
	rows := c.Query(`SELECT `+StateColumns+` FROM `+StateTables+` WHERE m.space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]*State, len(rows))
	for i, row := range rows {
		found[i] = &State{}
		row.Scan(found[i].Into()...)
	}
	return found
}

// StateOf loads one member's state. Someone who is no member has no role in it.
func StateOf(c *core.Call, handle string) *State {
	if found := states(c, `m.handle = ?`, handle); len(found) > 0 {
		return found[0]
	}
	return &State{Handle: handle}
}

// StatesOf loads the states of those who are members, by handle.
func StatesOf(c *core.Call, handles []string) map[string]*State {
	found := map[string]*State{}
	for chunk := range slices.Chunk(handles, 256) {
		among, args := store.Among(chunk)
		for _, s := range states(c, `m.role <> '' AND m.handle IN `+among, args...) {
			found[s.Handle] = s
		}
	}
	return found
}

// WithWaiters loads the members that have a waiter, dead or alive.
func WithWaiters(c *core.Call) []*State {
	return states(c, `m.role <> '' AND p.waiters NOT IN ('', '[]') ORDER BY m.handle`)
}

// set writes one of presence's columns.
func set(c *core.Call, handle, column string, value any) {
	c.Exec(`INSERT INTO presence (space, handle, `+column+`) VALUES (?, ?, ?)
		ON CONFLICT (space, handle) DO UPDATE SET `+column+` = excluded.`+column, c.Space, handle, value)
}

// SaveWakes stores the member's account of wakes.
func (s *State) SaveWakes(c *core.Call) { set(c, s.Handle, "wakes", store.JSON(s.Wakes)) }

// Report records what a member's session is doing, which is working, idle or
// gone, and how mail reaches it while no waiter runs. Call it on a change.
func Report(c *core.Call, handle string, presence api.Presence, reach api.Reach) {
	set(c, handle, "session", store.JSON(report{presence, reach, c.Now}))
}

// ToldToStop records whether next's latest answer to the caller was to stop
// while the space is waiting. Until it gets a job, a new one wakes it.
func ToldToStop(c *core.Call, stopped bool) {
	if stopped {
		set(c, c.Me(), "stopped_at", c.Now)
		c.Wake(WaiterTopic(c.Me()))
		return
	}
	c.Exec(`UPDATE presence SET stopped_at = 0 WHERE space = ? AND handle = ? AND stopped_at > 0`, c.Space, c.Me())
}

// Presence is what the member is doing. Membership alone is never availability.
func (s *State) Presence(c *core.Call) api.Presence {
	quiet := c.Now.Sub(s.SeenAt)
	switch {
	case s.Role == "":
		return api.Gone
	case s.waits(c, s.session.Presence != api.Working):
		return api.Waiting
	case s.hasSession():
		return s.session.Presence
	case quiet > c.Settings().ClaimTTL.Std():
		return api.Gone
	case quiet > workingFor || !s.WaiterDiedAt(c).IsZero():
		return api.Idle
	}
	return api.Working
}

// hasSession is false for a member that has called again after its session ended.
func (s *State) hasSession() bool {
	return s.session.Presence != "" && (s.session.Presence != api.Gone || !s.SeenAt.After(s.session.At))
}

// InTurn reports whether the member's session says that a turn is under way.
func (s *State) InTurn() bool { return s.session.Presence == api.Working }

// Availability says how and when mail can reach the member.
func (s *State) Availability(c *core.Call) api.Availability {
	a := api.Availability{Presence: s.Presence(c), SeenAt: s.SeenAt, WaiterDied: !s.WaiterDiedAt(c).IsZero(), Reach: api.ReachNextCall}
	switch {
	case a.Presence == api.Gone:
		a.Reach = api.ReachOnReturn
	case a.Presence == api.Waiting:
		a.Reach = api.ReachNow
		if s.session.Reach == api.ReachRun {
			a.Reach = api.ReachRun
		}
	case s.InTurn() && *c.Settings().Delivery == "queued":
		a.Reach = api.ReachTurnEnd
	case s.hasSession() && s.session.Reach != "":
		a.Reach = s.session.Reach
	}
	if s.hooked > 0 && slices.Contains([]api.Reach{api.ReachOnReturn, api.ReachNextCall, api.ReachNextTurn}, a.Reach) {
		a.Reach = api.ReachWebhook
	}
	switch {
	case a.Reach == api.ReachOnReturn, a.Reach == api.ReachNextStep:
	case Paused(c):
		a.Reach = api.ReachPaused
	case (a.Reach == api.ReachNow || a.Reach == api.ReachRun || a.Reach == api.ReachWebhook) && (s.Wakes.Spent(c) || s.Wakes.Refused == api.ReasonWakeChain && c.Caller.Kind == api.Agent):
		a.Reach = api.ReachNoBudget
	}
	return a
}

// Gone reports whether a member can no longer be expected to act.
func Gone(c *core.Call, m api.Member) bool { return StateOf(c, m.Handle).Presence(c) == api.Gone }

// PausedCounter is 1 while the space is paused.
const PausedCounter = "paused"

// Paused reports whether the space's wakes and runs are stopped.
func Paused(c *core.Call) bool { return c.Count(PausedCounter) > 0 }
