package run

import (
	"cmp"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/ask"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/next"
	"rota/internal/core/session"
	"rota/internal/core/task"
)

// cause is a reason to run.
type cause struct {
	reason api.RunReason
	since  time.Time // zero if it is not known
	job    *api.NextOut
	mark   int64 // see Runner.mark
}

// Start records the start of a run if there is a reason and nothing holds it
// back. Otherwise it waits for that, or for a change in the runner's state.
func Start(c *core.Call, in *api.RunStartIn) (out api.RunStartOut, err error) {
	r, err := own(c, in.Runner)
	switch {
	case err != nil:
		return out, err
	case r.Run != 0:
		return out, api.Errorf(api.RunnerActive, "run %d is under way", r.Run).WithFix("End it with `run.finish`.")
	case !r.State.Live():
		return api.RunStartOut{Runner: r.Runner}, nil
	}
	was, left := r.State, r.allowance(c)
	if r.State, r.DueAt = r.hold(c, left); r.State == api.RunnerWaiting {
		why, err := r.findCause(c)
		if err != nil {
			return out, err
		}
		if why != nil {
			r.begin(c, why, cmp.Or(in.WokenBy, "wait"))
			out = api.RunStartOut{Run: &selectRuns(c, `number = ?`, r.Run)[0], Job: why.job, TokensLeft: left.tokens, CostLeft: left.cost}
		}
	}
	if r.State == was {
		c.Await(append(c.Awaited, Topic(r.Agent), inbox.Topic(r.Agent), member.WaiterTopic(r.Agent))...)
	} else {
		c.Awaited = nil
		r.changed(c)
	}
	r.attend(c)
	r.save(c)
	if out.Runner = r.Runner; !r.DueAt.IsZero() {
		out.DueIn = api.Duration(r.DueAt.Sub(c.Now))
	}
	return out, nil
}

// hold says what keeps a runner from running, and until when if that is known.
func (r *Runner) hold(c *core.Call, left allowance) (api.RunnerState, time.Time) {
	switch {
	case member.Paused(c):
		return api.RunnerPaused, time.Time{}
	case session.Live(c.Tx, r.Agent) != nil:
		return api.RunnerOccupied, time.Time{}
	case left.hold != "":
		return left.hold, left.until
	case r.retryAt.After(c.Now):
		return api.RunnerBackingOff, r.retryAt
	}
	return api.RunnerWaiting, time.Time{}
}

// findCause returns the first reason that is due, or else sets when one will be.
// Whatever the reason, a run gets all the mail.
func (r *Runner) findCause(c *core.Call) (*cause, error) {
	mail := inbox.PendingFor(c, r.Agent)
	due := func(at time.Time) bool {
		if at.After(c.Now) && (r.DueAt.IsZero() || at.Before(r.DueAt)) {
			r.DueAt = at
		}
		return !at.IsZero() && !at.After(c.Now)
	}
	wakes := func() bool {
		me := member.StateOf(c, r.Agent)
		if inbox.Wake(c, me) {
			return true
		}
		if me.Wakes.Refused != "" {
			r.State = api.RunnerOutOfWakes
		}
		if me.Wakes.Spent(c) {
			due(me.Wakes.HourStart.Add(time.Hour))
		}
		return false
	}

	if !mail.DirectSince.IsZero() && wakes() {
		return &cause{reason: api.RunDirect, since: mail.DirectSince, mark: mail.Oldest}, nil
	}
	if due(r.scheduledAt) {
		return &cause{reason: api.RunSchedule, since: r.scheduledAt}, nil
	}
	if r.Work && !awaitsAnswer(c) {
		if job, err := takeJob(c); err != nil || job.Job != api.JobStop {
			why := &cause{reason: api.RunJob, job: &job}
			c.Get(`SELECT MAX(seq) FROM events WHERE space = ?`, c.Space).Scan(&why.mark)
			return why, err
		}
	}
	if mail.Oldest != 0 && mail.DirectSince.IsZero() && due(mail.Since.Add(r.Batch.Std())) && wakes() {
		return &cause{reason: api.RunActivity, since: mail.Since, mark: mail.Oldest}, nil
	}
	return nil, nil
}

// takeJob asks as a waiter would, so that finding nothing is not counted as an answer of next.
func takeJob(c *core.Call) (api.NextOut, error) {
	waiter := *c
	waiter.MayWait = true
	job, err := next.Pick(&waiter, &api.NextIn{})
	c.About = waiter.About
	c.Await(waiter.Awaited...)
	return job, err
}

// awaitsAnswer reports whether the caller ended its last run to wait for help with
// a task. Running it for that task again would only spend tokens.
func awaitsAnswer(c *core.Call) bool {
	_, awaited := ask.Pending(c)
	return slices.ContainsFunc(awaited, func(a api.Ask) bool { return a.State == api.AskIsOpen }) && len(task.HeldBy(c, c.Me())) > 0
}

func (r *Runner) begin(c *core.Call, why *cause, wokenBy string) {
	r.State, r.DueAt, r.Run, r.mark = api.RunnerRunning, time.Time{}, c.NextNumber(counter("")), why.mark
	c.Bump(counter(r.Agent), 1)
	number, delay := int64(0), int64(unknown)
	if why.job != nil {
		number = why.job.Task.Number
	} else {
		delay = max(c.Now.Sub(why.since).Microseconds(), 0)
	}
	c.Exec(`INSERT INTO runs (space, number, agent, runtime, reason, woken_by, task, scheduler_delay, started_at, ended_at, outcome, exit_code,
		input_tokens, cached_tokens, output_tokens, tokens, cost, spent_tokens, spent_cost)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, 0, -1, -1, -1, -1, -1, 0, 0)`,
		c.Space, r.Run, r.Agent, r.Runtime, why.reason, wokenBy, number, delay, c.Now, api.RunRunning)
	journal.Append(c, "run.started", core.Subject("run", r.Run), journal.Facts{"reason": why.reason})
}

// Beat is a runner's sign of life during a run. It answers early if the run must end.
func Beat(c *core.Call, in *api.RunnerBeatIn) (api.RunnerBeatOut, error) {
	r, err := own(c, in.Runner)
	if err != nil {
		return api.RunnerBeatOut{}, err
	}
	r.save(c)
	if r.Run == in.Run {
		spend(c, in.Run, in.Usage)
	}
	end := r.Run != in.Run || !r.State.Live() || member.Paused(c)
	if !end {
		c.Await(Topic(r.Agent))
	}
	return api.RunnerBeatOut{EndRun: end}, nil
}
