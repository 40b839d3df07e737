package notice

import (
	"fmt"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/inbox"
	"rota/internal/core/reservation"
	"rota/internal/core/task"
)

const kindReservation = "reservation"

func freedCounter(task int64) string { return fmt.Sprint("paths freed/", task) }

// aperture says how a task's reservations stand, or "" if it never had any.
func aperture(c *core.Call, t *task.Task) string {
	switch held := reservation.Select(c, func(r *reservation.Reservation) bool { return r.Task == t.Number }); {
	case len(held) > 0:
		return fmt.Sprintf("reserved by %s (%d in all)", held[0].Holder, len(held))
	case c.Count(freedCounter(t.Number)) > 0:
		return "free of reservations"
	}
	return ""
}

func readReservation(c *core.Call, id int64) (r reading, found bool) {
	r = reading{record: core.Subject(kindReservation, id), state: "ended", bearsOut: []api.NoticeEvent{api.EventApertureChanged}}
	for _, held := range reservation.Select(c, func(held *reservation.Reservation) bool { return held.ID == id }) {
		r.state = "held by " + held.Holder
	}
	return r, id > 0 && id <= c.Count("reservations")
}

func reservedBy(c *core.Call, agent string) (paths []string) {
	for _, r := range reservation.Select(c, func(r *reservation.Reservation) bool { return r.Holder == agent }) {
		paths = append(paths, r.Path)
	}
	return paths
}

// PathFreed tells those who were refused a reservation's path that it has ended:
// by a notice where one can be sent, and else by mail.
func PathFreed(c *core.Call, freed *reservation.Reservation) {
	cl := &claim{event: api.EventApertureChanged}
	if freed.Task != 0 {
		c.Bump(freedCounter(freed.Task), 1)
		cl.work = core.Subject(evidence.Task, freed.Task)
		cl.shownOn = cl.work
	}
	waiters := slices.DeleteFunc(others(c, freed.Refused), func(h string) bool { return h == freed.Holder })
	if len(waiters) == 0 {
		return
	}
	cl.reading, _ = readReservation(c, freed.ID)
	cl.freed = &api.InboxItem{Reason: api.ReasonPathFreed, Task: freed.Task, Quote: freed.View(c).Words()}
	sent, _ := cl.announce(c, waiters)
	for _, handle := range waiters {
		if !slices.ContainsFunc(sent, func(n *notice) bool { return n.To == handle && n.pending }) {
			inbox.Tell(c, handle, *cl.freed)
		}
	}
}
