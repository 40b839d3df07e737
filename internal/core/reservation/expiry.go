package reservation

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

// A reservation with no task expires like a claim. Signs of life do not write to
// it: they are read from its holder when its time comes.

func (r *Reservation) lastFor(c *core.Call, d time.Duration) {
	r.renewedAt, r.deadline = c.Now, c.Uptime().Add(d)
	c.DueBy(c.WallTime(r.deadline))
}

func (r *Reservation) expiry(c *core.Call, holder api.Member) (at time.Time) {
	if r.Task != 0 {
		c.Get(`SELECT claim_ends_at FROM tasks WHERE space = ? AND number = ?`, c.Space, r.Task).Scan(&at)
		return at
	}
	at = c.WallTime(r.deadline)
	if renewed := holder.SeenAt.Add(c.Settings().ClaimTTL.Std()); holder.SeenAt.After(r.renewedAt) && renewed.After(at) {
		return renewed
	}
	return at
}

// View is the reservation as callers see it.
func (r *Reservation) View(c *core.Call) api.Reservation {
	holder, _ := member.Find(c.Tx, r.Holder)
	return api.Reservation{Path: r.Path, Holder: r.Holder, HolderKind: holder.Kind, Task: r.Task, ExpiresAt: r.expiry(c, holder)}
}

// EndIn makes a member's reservations end after d, unless it shows a sign of life.
func EndIn(c *core.Call, handle string, d time.Duration) {
	for _, r := range Select(c, func(r *Reservation) bool { return r.Holder == handle && r.Task == 0 }) {
		r.lastFor(c, d)
		r.save(c)
	}
}

// Sweep ends the reservations whose time has come, and reports whether there were any.
func Sweep(c *core.Call) (freed bool) {
	for _, r := range Select(c, func(r *Reservation) bool { return r.Task == 0 }) {
		if due := c.WallTime(r.deadline); due.After(c.Now) {
			c.DueBy(due)
		} else if left := r.View(c).ExpiresAt.Sub(c.Now); left > 0 {
			r.lastFor(c, left)
			r.save(c)
		} else {
			r.free(c)
			freed = true
		}
	}
	return freed
}
