package member

import (
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const (
	// A waiter is looked at again at least every 30 seconds. One that broke off
	// is known at once; these times cover one whose server died with it.
	waiterSeenEvery = time.Minute
	waiterDeadAfter = 2 * time.Minute
	// A waiter that is between two calls has no connection to break off.
	waiterBackWithin = 3 * time.Second
	// deathShownFor this long, unless the member comes back.
	deathShownFor = 24 * time.Hour
	maxWaiters    = 32
)

// waiter is one process that waits for a member.
type waiter struct {
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	SeenAt  time.Time `json:"seen_at"`
	Retired bool      `json:"retired,omitzero"`
	Dropped bool      `json:"dropped,omitzero"` // its connection broke off
	Away    bool      `json:"away,omitzero"`    // it is between two calls
}

// aliveUntil is when the waiter counts as dead, unless it is heard from.
func (w waiter) aliveUntil() time.Time {
	switch {
	case w.Dropped:
		return w.SeenAt
	case w.Away:
		return w.SeenAt.Add(waiterBackWithin)
	}
	return w.SeenAt.Add(waiterDeadAfter)
}

// WaiterTopic is woken when a member's waiters must look at their own state.
func WaiterTopic(handle string) string { return "waiters/" + handle }

func (s *State) waits(c *core.Call, standingBy bool) bool {
	return slices.ContainsFunc(s.waiters, func(w waiter) bool {
		return !w.Retired && c.Now.Before(w.aliveUntil()) && (standingBy || w.Kind != api.WaiterSession && w.Kind != api.WaiterRunner)
	})
}

// WaiterDiedAt is when the member's waiter died, if nothing has been heard of
// the member since. One that ended with its session did not die.
func (s *State) WaiterDiedAt(c *core.Call) (at time.Time) {
	if s.waits(c, true) {
		return at
	}
	for _, w := range s.waiters {
		endedWithSession := w.Kind != api.WaiterRunner && s.session.Presence == api.Gone
		if !w.Retired && !endedWithSession && !s.SeenAt.After(w.aliveUntil()) && c.Now.Sub(w.SeenAt) < deathShownFor && w.SeenAt.After(at) {
			at = w.SeenAt
		}
	}
	return at
}

func (s *State) waiter(name string) *waiter {
	if i := slices.IndexFunc(s.waiters, func(w waiter) bool { return w.Name == name }); i >= 0 {
		return &s.waiters[i]
	}
	return nil
}

func (s *State) saveWaiters(c *core.Call) { set(c, s.Handle, "waiters", store.JSON(s.waiters)) }

// Attend notes that a waiter is there. A new one retires the others of its
// kind. It reports false for one that has been retired.
func (s *State) Attend(c *core.Call, name, kind string) bool {
	switch w := s.waiter(name); {
	case w == nil:
		s.waiters = slices.DeleteFunc(s.waiters, func(old waiter) bool {
			// One that is only cut off may come back, and must then learn that it was retired.
			return c.Now.Sub(old.SeenAt) > waiterDeadAfter
		})
		for i := range s.waiters {
			if old := &s.waiters[i]; old.Kind == kind && !old.Retired {
				old.Retired = true
				c.Wake(WaiterTopic(s.Handle))
			}
		}
		s.waiters = append(s.waiters[max(0, len(s.waiters)+1-maxWaiters):], waiter{Name: name, Kind: kind, SeenAt: c.Now})
	case w.Retired:
		return false
	case !w.Dropped && !w.Away && c.Now.Sub(w.SeenAt) < waiterSeenEvery:
		return true
	default:
		w.SeenAt, w.Dropped, w.Away = c.Now, false, false
	}
	s.saveWaiters(c)
	return true
}

// Dismiss forgets a waiter that has ended in good order.
func (s *State) Dismiss(c *core.Call, name string) {
	if s.waiter(name) != nil {
		s.waiters = slices.DeleteFunc(s.waiters, func(w waiter) bool { return w.Name == name })
		s.saveWaiters(c)
	}
}

// Expect keeps a waiter whose call has ended, and that will call again at once.
func (s *State) Expect(c *core.Call, name string) {
	if w := s.waiter(name); w != nil {
		w.SeenAt, w.Away = c.Now, true
		s.saveWaiters(c)
	}
}

// Drop notes that a waiter's connection broke off.
func (s *State) Drop(c *core.Call, name string) {
	if w := s.waiter(name); w != nil {
		w.SeenAt, w.Dropped = c.Now, true
		s.saveWaiters(c)
	}
}
