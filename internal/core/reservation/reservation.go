// Package reservation keeps paths for one member at a time.
package reservation

import (
	"slices"
	"time"

	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/store"
)

// Reservation is a reservation as rules see it.
type Reservation struct {
	ID      int64
	Path    string
	Holder  string
	Task    int64    // the claim with which it ends or moves, or 0
	Refused []string // the members who were refused it

	ofTask              bool
	renewedAt, deadline time.Time
	parsed              pattern
}

func (r *Reservation) pattern() pattern {
	if r.parsed == nil {
		r.parsed, _ = parse(r.Path) // it parsed when it was reserved
	}
	return r.parsed
}

// held is the space's reservations, oldest first. Overlap has no index, and they
// are few, so every rule works on the one list.
func held(c *core.Call) *[]*Reservation {
	return store.Memo(c.Tx, "reservations", func() *[]*Reservation {
		var all []*Reservation
		for _, row := range c.Query(`SELECT id, path, holder, task, of_task, renewed_at, deadline, refused FROM reservations WHERE space = ? ORDER BY id`, c.Space) {
			r := &Reservation{}
			row.Scan(&r.ID, &r.Path, &r.Holder, &r.Task, &r.ofTask, &r.renewedAt, &r.deadline, store.JSON(&r.Refused))
			all = append(all, r)
		}
		return &all
	})
}

// Select returns the reservations that meet a condition, oldest first.
func Select(c *core.Call, wanted func(*Reservation) bool) []*Reservation {
	return slices.DeleteFunc(slices.Clone(*held(c)), func(r *Reservation) bool { return !wanted(r) })
}

// rival returns a reservation that keeps handle from a pattern, or nil. Those of task move with it, so they do not.
func (p *probe) rival(c *core.Call, wanted pattern, handle string, task int64) *Reservation {
	for _, r := range *held(c) {
		if r.Holder != handle && (task == 0 || r.Task != task) {
			if _, found := p.overlap(wanted, r.pattern()); found {
				return r
			}
		}
	}
	return nil
}

func add(c *core.Call, r *Reservation) {
	all := held(c)
	r.ID = c.NextNumber("reservations")
	c.Exec(`INSERT INTO reservations (space, id, path, holder, task, of_task, renewed_at, deadline, refused) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '[]')`,
		c.Space, r.ID, r.Path, r.Holder, r.Task, r.ofTask, r.renewedAt, r.deadline)
	*all = append(*all, r)
	r.record(c, "path.reserved")
}

func (r *Reservation) save(c *core.Call) {
	c.Exec(`UPDATE reservations SET holder = ?, task = ?, renewed_at = ?, deadline = ?, refused = ? WHERE space = ? AND id = ?`,
		r.Holder, r.Task, r.renewedAt, r.deadline, store.JSON(r.Refused), c.Space, r.ID)
}

func (r *Reservation) record(c *core.Call, event string) {
	journal.Append(c, event, core.Subject("reservation", r.ID), journal.Facts{"holder": r.Holder, "task": r.Task}, r.Path)
}

// Freed is called when a reservation has ended, to tell those who were refused
// it. Notices, which rank above reservations, set it.
var Freed = func(*core.Call, *Reservation) {}

func (r *Reservation) free(c *core.Call) {
	all := held(c)
	*all = slices.DeleteFunc(*all, func(other *Reservation) bool { return other.ID == r.ID })
	c.Exec(`DELETE FROM reservations WHERE space = ? AND id = ?`, c.Space, r.ID)
	r.record(c, "path.released")
	Freed(c, r)
}

// Remember notes that a member was refused the reservation with this id, if it still stands.
func Remember(c *core.Call, id int64, handle string) {
	for _, r := range Select(c, func(r *Reservation) bool { return r.ID == id && !slices.Contains(r.Refused, handle) }) {
		r.Refused = append(r.Refused, handle)
		r.save(c)
	}
}

// Vacate frees all that a member holds, when it can no longer work.
func Vacate(c *core.Call, handle string) {
	for _, r := range Select(c, func(r *Reservation) bool { return r.Holder == handle }) {
		r.free(c)
	}
}
