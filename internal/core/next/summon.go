package next

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/task"
)

// summonsKept this long, a member is not woken twice for the same job.
const summonsKept = 24 * time.Hour

// Summon says for which kind of job the caller should be woken now, if any, and
// charges that wake. It takes nothing. One job wakes one member, and another
// only if that one lets a minute, or claim_grace, pass.
func Summon(c *core.Call, me *member.State, tag string) api.Job {
	if !c.Caller.Role.AtLeast(api.Writer) || c.Caller.Unnamed || member.Paused(c) {
		return ""
	}
	job, number := available(c, me, tag)
	if job == "" || !inbox.Rouse(c, me) {
		return ""
	}
	ends := c.Now.Add(min(time.Minute, c.Settings().ClaimGrace.Std()))
	c.Exec(`INSERT INTO summons (space, task, job, handle, at, ends_at) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (space, task, job, handle) DO UPDATE SET at = excluded.at, ends_at = excluded.ends_at`, c.Space, number, job, c.Me(), c.Now, ends)
	c.DueBy(ends)
	member.ToldToStop(c, false)
	return job
}

// available finds a job that next would give the caller, and that nobody has been woken for.
func available(c *core.Call, me *member.State, tag string) (api.Job, int64) {
	held := task.HeldBy(c, c.Me())
	for _, t := range held {
		if !t.Actionable() {
			continue
		}
		// A claim is news only to a member that was told to stop while it held it.
		if me.StoppedAt.IsZero() {
			return "", 0
		}
		return jobOf(t), t.Number
	}
	counts := task.Counts(c, tag)
	if counts.Ready > 0 && len(held) < task.MaxClaims {
		if t := task.FirstReady(c, tag, func(t *task.Task) bool { return unsummoned(c, api.JobWork, t.Number, t.ReadyAt, 1) }); t != nil {
			return api.JobWork, t.Number
		}
	}
	if counts.Done > 0 && task.OfferedTo(c, c.Me()) == 0 {
		wanted := func(t *task.Task) bool {
			return unsummoned(c, api.JobCheck, t.Number, t.DoneAt, c.Settings().ChecksNeeded()-t.Confirmations)
		}
		if t := task.OldestToCheck(c, tag, c.Now, wanted); t != nil {
			return api.JobCheck, t.Number
		}
	}
	if ChoreDue(c) && unsummoned(c, api.JobUpkeep, 0, c.Now.Add(-c.Settings().StallAfter.Std()), 1) {
		return api.JobUpkeep, 0
	}
	return "", 0
}

// unsummoned reports whether a job that appeared at a time has yet to wake the
// caller, and is waking fewer members than it needs.
func unsummoned(c *core.Call, job api.Job, number int64, since time.Time, needs int) bool {
	for _, row := range c.Query(`SELECT handle, ends_at FROM summons WHERE space = ? AND task = ? AND job = ? AND at >= ?`, c.Space, number, job, since) {
		var handle string
		var ends time.Time
		if row.Scan(&handle, &ends); handle == c.Me() {
			return false
		}
		if ends.After(c.Now) {
			needs--
		}
	}
	return needs > 0
}

// SweepSummons lets a job that its member did not take wake another.
func SweepSummons(c *core.Call) {
	if c.Get(`SELECT 1 FROM summons WHERE space = ? AND ends_at BETWEEN 1 AND ? LIMIT 1`, c.Space, c.Now).Scan() {
		c.Exec(`UPDATE summons SET ends_at = 0 WHERE space = ? AND ends_at BETWEEN 1 AND ?`, c.Space, c.Now)
		c.Exec(`DELETE FROM summons WHERE space = ? AND at < ?`, c.Space, c.Now.Add(-summonsKept))
		c.Wake(task.JobsTopic)
	}
	c.DueByEarliest(`SELECT MIN(ends_at) FROM summons WHERE space = ? AND ends_at > 0`)
}
