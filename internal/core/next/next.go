// Package next tells an agent what the space needs from it.
package next

import (
	"fmt"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/space"
	"rota/internal/core/tally"
	"rota/internal/core/task"
	"rota/internal/core/upkeep"
)

// Pick answers next, and notes the answer unless the caller waits on for another.
func Pick(c *core.Call, in *api.NextIn) (api.NextOut, error) {
	if c.MayWait && member.Paused(c) && c.Await(task.JobsTopic, task.HolderTopic(c.Me())) {
		return api.NextOut{Job: api.JobStop}, nil // a job would end the wait, which is a wake
	}
	out, err := pick(c, in)
	stopped := out.Job == api.JobStop
	if err != nil || stopped && c.Await(task.JobsTopic, task.HolderTopic(c.Me())) {
		return out, err
	}
	tally.Answer(c, out.Job)
	member.ToldToStop(c, stopped && !out.Finished)
	return out, nil
}

// ChoreDue reports whether next would hand the caller a chore now. It only reads.
func ChoreDue(c *core.Call) bool {
	return upkeep.Offers(c) && len(task.HeldBy(c, c.Me())) < task.MaxClaims
}

// pick gives the first kind of job that applies.
func pick(c *core.Call, in *api.NextIn) (api.NextOut, error) {
	task.EndOffer(c, c.Me())
	held := task.HeldBy(c, c.Me())
	if in.Task != 0 {
		return pickNumbered(c, in, len(held))
	}
	wants := func(job api.Job) bool { return in.Job == "" || in.Job == job }
	for _, t := range held {
		if t.Actionable() && wants(jobOf(t)) {
			return assign(c, t, jobOf(t), "you already hold it"+t.ReclaimPaths(c)), nil
		}
	}

	counts := task.Counts(c, in.Tag)
	checks := wants(api.JobCheck) && counts.Done > 0
	if checks {
		if t := task.OfferOldest(c, in.Tag, c.Now.Add(-c.Settings().CheckWait.Std())); t != nil {
			return assign(c, t, api.JobCheck, "its result has waited over "+c.Settings().CheckWait.String()), nil
		}
	}
	if wants(api.JobUpkeep) && len(held) < task.MaxClaims {
		if t, why := upkeep.Take(c); t != nil {
			return assign(c, t, api.JobUpkeep, why), nil
		}
	}
	if wants(api.JobWork) && counts.Ready > 0 && len(held) < task.MaxClaims {
		if t := task.TakeReady(c, in.Tag); t != nil {
			why := fmt.Sprintf("first of %d ready", counts.Ready)
			if t.Assignee != "" {
				why = "assigned to you"
			}
			return assign(c, t, api.JobWork, why), nil
		}
	}
	if checks {
		if t := task.OfferOldest(c, in.Tag, c.Now); t != nil {
			return assign(c, t, api.JobCheck, fmt.Sprintf("oldest for you of %d awaiting a check", counts.Done)), nil
		}
	}
	return stop(c, in, held), nil
}

func pickNumbered(c *core.Call, in *api.NextIn, held int) (api.NextOut, error) {
	const why = "you asked for it"
	if in.Job == api.JobCheck {
		t, err := task.Offer(c, in.Task)
		if err != nil {
			return api.NextOut{}, err
		}
		return assign(c, t, api.JobCheck, why), nil
	}
	t, err := task.Take(c, in.Task, held)
	if err != nil {
		return api.NextOut{}, err
	}
	return assign(c, t, jobOf(t), why), nil
}

func jobOf(held *task.Task) api.Job {
	if held.Upkeep != "" {
		return api.JobUpkeep
	}
	return api.JobWork
}

func assign(c *core.Call, t *task.Task, job api.Job, why string) api.NextOut {
	c.About = core.Subject("task", t.Number)
	out := api.NextOut{Job: job, Why: why, Task: new(t.View(c)), Terms: new(space.Terms(c)), EndsWith: api.TaskConfirm.Name}
	if job != api.JobCheck {
		out.EndsWith, out.Prerequisites, out.ChangedSinceClaim = upkeep.EndsWith(t), t.Prerequisites(c), t.Revision != t.ClaimRevision
	}
	return out
}

// stop says whether the space is finished or waiting, and on what.
func stop(c *core.Call, in *api.NextIn, held []*task.Task) api.NextOut {
	n := upkeep.Counts(c, in.Tag)
	out := api.NextOut{Job: api.JobStop}
	scope := ""
	if in.Tag != "" {
		scope = " with this tag"
	}
	if out.Finished = n.Unaccepted() == 0; out.Finished {
		if out.Why = fmt.Sprintf("finished: no task%s is left; %d accepted", scope, n.Accepted); n.Accepted+n.Retired == 0 {
			out.Why = fmt.Sprintf("finished: no task%s has been planned", scope)
		}
		out.Why += upkeep.Reminder(c)
		return out
	}
	ready := "ready"
	if (in.Job == "" || in.Job == api.JobWork) && len(held) < task.MaxClaims {
		ready += " but assigned, reserved or otherwise kept for others"
	}
	var causes []string
	for _, cause := range []struct {
		count int64
		words string
	}{
		{n.Claimed, "claimed"},
		{n.Done, "awaiting a check"},
		{n.Ready, ready},
		{n.Open - n.Ready, "waiting on other tasks, gates or a deferral"},
	} {
		if cause.count > 0 {
			causes = append(causes, fmt.Sprintf("%d %s", cause.count, cause.words))
		}
	}
	out.Why = "waiting" + scope + ": " + strings.Join(causes, ", ") + task.GatesInTheWay(c, held)
	switch {
	case len(held) >= task.MaxClaims:
		out.Why += fmt.Sprintf("; you hold %d tasks, the most at once", len(held))
	case n.Done > 0 && in.Job != api.JobWork && alone(c):
		out.Why += "; no member who may check is active, so ask your operator"
	}
	for _, t := range task.HandedOffTo(c, c.Me()) {
		out.Why += fmt.Sprintf("; %s offers you task %d", t.Holder, t.Number)
	}
	out.Why += upkeep.Reminder(c)
	return out
}

// alone reports whether no other member that could check has been seen lately.
func alone(c *core.Call) bool {
	tooClose := ""
	if *c.Settings().ReviewPolicy == api.OtherOperator {
		tooClose = c.Caller.Answerable()
	}
	return !c.Get(`
		SELECT 1 FROM members JOIN identities ON identities.handle = members.handle
		WHERE space = ? AND members.handle <> ? AND role NOT IN ('', 'reader') AND kind = 'agent' AND unnamed = 0 AND seen_at > ? AND operator <> ? LIMIT 1`,
		c.Space, c.Me(), c.Now.Add(-c.Settings().StallAfter.Std()), tooClose).Scan()
}
