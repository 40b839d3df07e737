package service

import (
	"time"

	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/task"
	"rota/internal/store"
)

var sweeps []func(*core.Call)

// onSweep registers a subject's timers. sweep must act on all that is due, then
// call DueBy with the next time that anything of its own is.
func onSweep(sweep func(*core.Call)) { sweeps = append(sweeps, sweep) }

// Due reports whether one of the space's timers may have ended.
func Due(c *core.Call) bool { return !c.Info.DueAt.IsZero() && !c.Info.DueAt.After(c.Now) }

// Sweep acts, as rota itself, on the space's timers that have ended.
func Sweep(tx *store.Tx) {
	c := &core.Call{Tx: tx, Info: core.LoadSpace(tx)}
	if !Due(c) {
		return
	}
	c.Info.DueAt = time.Time{}
	c.Exec(`UPDATE spaces SET due_at = 0 WHERE id = ?`, c.Space)
	allowForDowntime(c)
	for _, sweep := range sweeps {
		sweep(c)
	}
}

func allowForDowntime(c *core.Call) {
	var downtime time.Duration
	if c.Get(`SELECT downtime FROM server`).Scan(&downtime); downtime > c.Info.DowntimeSeen {
		task.AllowFor(c, downtime-c.Info.DowntimeSeen)
		c.Info.DowntimeSeen = downtime
		c.Exec(`UPDATE spaces SET downtime_seen = ? WHERE id = ?`, downtime, c.Space)
	}
}

// Heartbeat notes that a server is up. A silence longer than tolerance was
// downtime, which every space then allows for before its next call.
func Heartbeat(tx *store.Tx, tolerance time.Duration) {
	var last time.Time
	tx.Get(`SELECT heartbeat_at FROM server`).Scan(&last)
	if silence := tx.Now.Sub(last); !last.IsZero() && silence > tolerance {
		tx.Exec(`UPDATE server SET downtime = downtime + ?`, silence)
		tx.Exec(`UPDATE spaces SET due_at = ?`, tx.Now)
		tx.Forget()
	}
	tx.Exec(`UPDATE server SET heartbeat_at = ?`, tx.Now)
}

// DueSpaces lists some spaces that need a sweep, and says how long it is until
// another does; 0 if none has a timer.
func DueSpaces(tx *store.Tx) (due []int64, until time.Duration) {
	for _, row := range tx.Query(`SELECT id, due_at FROM spaces WHERE due_at > 0 ORDER BY due_at LIMIT 100`) {
		var id int64
		var at time.Time
		if row.Scan(&id, &at); at.After(tx.Now) {
			return due, at.Sub(tx.Now)
		}
		due = append(due, id)
	}
	return due, 0
}

// SignOfLife notes that the caller is there, which renews its claims.
func SignOfLife(c *core.Call) {
	member.Seen(c)
	task.Renew(c)
}

// SignOfLifeEvery is how often one member's sign of life is worth a write.
func SignOfLifeEvery(c *core.Call) time.Duration {
	return min(c.Settings().ClaimTTL.Std()/10, 30*time.Second)
}
