package inbox

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
	"rota/internal/core/member"
)

const (
	// Within sameWake, a second waiter that sees the same items is not another wake.
	sameWake = 5 * time.Second
	// What a member sends more than causeLasts after a wake was not caused by it.
	causeLasts = time.Hour
)

// waker is an item that is a reason to wake its recipient.
type waker struct {
	id      int64
	at      time.Time
	author  string
	byAgent bool
}

// wakers lists a member's newest such items after an id, newest first. It
// knows nothing of a pause or a budget: Wake does.
func wakers(c *core.Call, handle string, after int64) []waker {
	rows := c.Query(`SELECT id, at, author, author_kind = 'agent' FROM inbox
		WHERE space = ? AND handle = ? AND stage = 0 AND id > ? AND leased_until <= ? ORDER BY id DESC LIMIT 64`, c.Space, handle, after, c.Now)
	found := make([]waker, len(rows))
	for i, row := range rows {
		row.Scan(&found[i].id, &found[i].at, &found[i].author, &found[i].byAgent)
	}
	return found
}

// Wake reports whether mail should start a member's turn now, and if so
// charges its budget. All that waits merges into the one wake. It must run in a
// write.
func Wake(c *core.Call, me *member.State) bool {
	if n := c.Counts(counter(me.Handle, waking), member.PausedCounter); n[0] == 0 || n[1] > 0 {
		return false
	}
	causes := wakers(c, me.Handle, 0)
	if len(causes) == 0 {
		return false
	}
	if causes[0].id <= me.Wakes.Item && c.Now.Sub(me.Wakes.At) < sameWake {
		return true
	}
	return charge(c, me, causes[0].id, chainOf(c, causes))
}

// Rouse is Wake for a reason other than mail, such as a job.
func Rouse(c *core.Call, me *member.State) bool {
	return !member.Paused(c) && charge(c, me, me.Wakes.Item, 0)
}

// chainOf counts the wakes in a row, this one too, that only caused each other.
// One cause from outside the chain is enough to start afresh.
func chainOf(c *core.Call, causes []waker) int {
	shortest, asked := 0, map[string]bool{}
	for _, cause := range causes {
		if !cause.byAgent {
			return 0
		}
		if asked[cause.author] {
			continue
		}
		asked[cause.author] = true
		before := member.StateOf(c, cause.author).Wakes
		if before.Chain == 0 || cause.at.Sub(before.At) > causeLasts || progressSince(c, before.Event) {
			return 1
		}
		if shortest == 0 || before.Chain < shortest {
			shortest = before.Chain
		}
	}
	return shortest + 1
}

// progressSince reports whether a task or document has changed, or a person has
// taken part, after an event.
func progressSince(c *core.Call, seq int64) bool {
	return c.Get(`SELECT 1 FROM events WHERE space = ? AND seq > ? AND (substr(type, 1, 5) = 'task.' OR substr(type, 1, 4) = 'doc.'
		OR EXISTS (SELECT 1 FROM identities WHERE handle = actor AND kind = 'person')) LIMIT 1`, c.Space, seq).Scan()
}

func charge(c *core.Call, me *member.State, item int64, chain int) bool {
	w := &me.Wakes
	switch {
	case w.Spent(c):
		refuse(c, me, api.ReasonWakeBudget)
		return false
	case chain > *c.Settings().WakeChain:
		refuse(c, me, api.ReasonWakeChain)
		return false
	case c.Now.Sub(w.HourStart) >= time.Hour:
		w.HourStart, w.InHour = c.Now, 0
	}
	*w = member.Wakes{HourStart: w.HourStart, InHour: w.InHour + 1, At: c.Now, Item: item, Chain: chain}
	c.Get(`SELECT MAX(seq) FROM events WHERE space = ?`, c.Space).Scan(&w.Event)
	me.SaveWakes(c)
	return true
}

// refuse tells the member's operator, once until the member is woken again.
func refuse(c *core.Call, me *member.State, why api.Reason) {
	if me.Wakes.Refused == why {
		return
	}
	if me.Wakes.Refused == "" {
		me.Wakes.RefusedAt = c.Now
		journal.Append(c, "wakes.stopped", "member:"+me.Handle, journal.Facts{"reason": why})
		Alert(c, me.Handle, api.InboxItem{Reason: why})
	}
	me.Wakes.Refused = why
	me.SaveWakes(c)
}

// Alert tells the person who answers for a member something about it.
func Alert(c *core.Call, handle string, item api.InboxItem) {
	who, _ := identity.Find(c.Tx, handle)
	item.Member = handle
	Tell(c, who.Answerable(), item)
}

// Pause stops all wakes and runs.
func Pause(c *core.Call, _ *api.None) (api.PauseOut, error) {
	return setPaused(c, true, 1, "space.paused"), nil
}

// Resume lets them go on.
func Resume(c *core.Call, _ *api.None) (api.PauseOut, error) {
	return setPaused(c, false, -1, "space.resumed"), nil
}

func setPaused(c *core.Call, paused bool, by int64, event string) api.PauseOut {
	if member.Paused(c) != paused {
		c.Bump(member.PausedCounter, by)
		journal.Append(c, event, "space:"+c.Info.Name, nil)
		c.Wake(core.AccessTopic) // which every waiter hears
	}
	return api.PauseOut{Paused: paused}
}
