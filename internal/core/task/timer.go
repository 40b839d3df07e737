package task

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/inbox"
	"rota/internal/core/session"
	"rota/internal/core/tally"
	"rota/internal/store"
)

// Renew extends the caller's claims, on any sign of life from it.
func Renew(c *core.Call) { EndClaimsAt(c, c.Me(), c.Now.Add(c.Settings().ClaimTTL.Std())) }

// EndClaimsAt sets when a member's claims lapse. A chore's claim never lasts
// more than twice claim_ttl.
func EndClaimsAt(c *core.Call, handle string, at time.Time) {
	for _, t := range HeldBy(c, handle) {
		t.ClaimEndsAt = at
		if latest := t.ClaimedAt.Add(2 * c.Settings().ClaimTTL.Std()); t.Upkeep != "" && at.After(latest) {
			t.ClaimEndsAt = latest
		}
		// Not Save: a sign of life is no activity on the task.
		c.Exec(`UPDATE tasks SET claim_ends_at = ? WHERE space = ? AND number = ?`, t.ClaimEndsAt, c.Space, t.Number)
		c.DueBy(t.ClaimEndsAt)
	}
}

// RenewAll starts every claim afresh, after claim_ttl has changed.
func RenewAll(c *core.Call) {
	for _, holder := range store.Column[string](c.Tx, `SELECT DISTINCT holder FROM tasks WHERE space = ? AND holder <> ''`, c.Space) {
		EndClaimsAt(c, holder, c.Now.Add(c.Settings().ClaimTTL.Std()))
	}
}

// AllowFor gives every claim back the time during which the server was down.
func AllowFor(c *core.Call, downtime time.Duration) {
	c.Exec(`UPDATE tasks SET claim_ends_at = claim_ends_at + ? WHERE space = ? AND holder <> ''`, downtime.Microseconds(), c.Space)
}

// Sweep ends the claims, deferrals and offers whose time has come.
func Sweep(c *core.Call) {
	for _, t := range Select(c, `holder <> '' AND claim_ends_at <= ?`, c.Now) {
		t.lapse(c)
	}
	for _, t := range Select(c, `deferred = 1 AND deferred_until BETWEEN 1 AND ?`, c.Now) {
		t.resume(c)
	}
	if c.Get(`SELECT 1 FROM check_offers WHERE space = ? AND ends_at <= ? LIMIT 1`, c.Space, c.Now).Scan() {
		c.Exec(`DELETE FROM check_offers WHERE space = ? AND ends_at <= ?`, c.Space, c.Now)
		c.Wake(JobsTopic)
	}
	c.DueByEarliest(`SELECT MIN(claim_ends_at) FROM tasks WHERE space = ? AND holder <> ''`)
	c.DueByEarliest(`SELECT MIN(deferred_until) FROM tasks WHERE space = ? AND deferred = 1 AND deferred_until > 0`)
	c.DueByEarliest(`SELECT MIN(ends_at) FROM check_offers WHERE space = ?`)
}

func (t *Task) lapse(c *core.Call) {
	holder, _ := identity.Find(c.Tx, string(t.Holder))
	left := session.WorkedIn(c, holder.Handle, t.ClaimedAt) // so that the next holder finds the work so far
	t.endClaim(api.TaskOpen)
	t.Lapsed = true
	t.Lapses++
	tally.Lapse(c)
	t.record(c, api.EntryLapsed, api.TaskEntry{Member: holder.Handle, Checkout: left})
	Save(c, t)
	for _, handle := range []string{holder.Handle, holder.Operator} {
		inbox.Tell(c, handle, api.InboxItem{Reason: api.ReasonTaskLapsed, Task: t.Number, ItemDetail: api.ItemDetail{Member: holder.Handle}})
	}
}
