package run

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/tally"
	"rota/internal/core/task"
)

// Finish records the end of the caller's run.
func Finish(c *core.Call, in *api.RunFinishIn) (api.RunFinishOut, error) {
	got, err := Get(c, &in.RunIn)
	run, r := got.Run, Of(c, c.Me())
	switch {
	case err != nil:
		return api.RunFinishOut{}, err
	case run.Agent != c.Me() || r == nil:
		return api.RunFinishOut{}, api.Errorf(api.Denied, "run %d is %s's", run.Number, run.Agent).WithFix("Only its runner reports on it.")
	case run.Outcome != api.RunRunning && (run.Outcome != api.RunLost || run.Tokens != nil || run.CostUSD != nil):
		return api.RunFinishOut{}, api.Errorf(api.RunnerEnded, "run %d has already ended", run.Number).WithFix("See it with `run.get`.")
	}
	// A run that was given up stays lost, but what it consumed still counts against the caps.
	run.Usage, run.ExitCode = in.Usage, in.ExitCode
	storeUsage(c, run)
	if run.Outcome == api.RunRunning {
		outcome := in.Outcome
		if outcome == api.RunOK && !r.progressed(c, run) {
			outcome = api.RunNoProgress
		}
		r.closeRun(c, run, outcome)
		r.carryOn(c, run, outcome)
		r.seen(c)
		r.save(c)
	}
	got, err = Get(c, &in.RunIn)
	return api.RunFinishOut{Run: got.Run, Runner: r.Runner}, err
}

func storeUsage(c *core.Call, run api.Run) {
	c.Exec(`UPDATE runs SET exit_code = ?, input_tokens = ?, cached_tokens = ?, output_tokens = ?, tokens = ?, cost = ? WHERE space = ? AND number = ?`,
		run.ExitCode, orUnknown(run.InputTokens), orUnknown(run.CachedTokens), orUnknown(run.OutputTokens), orUnknown(run.Usage.Tokens()), costColumn(run.Usage),
		c.Space, run.Number)
	spend(c, run.Number, run.Usage)
}

// abandonRun ends the run under way, if there is one, with its whole usage unknown.
func (r *Runner) abandonRun(c *core.Call, outcome api.RunOutcome) {
	if r.Run != 0 {
		for _, run := range selectRuns(c, `number = ?`, r.Run) {
			r.closeRun(c, run, outcome)
		}
	}
}

func (r *Runner) closeRun(c *core.Call, run api.Run, outcome api.RunOutcome) {
	r.Run = 0
	c.Exec(`UPDATE runs SET ended_at = ?, outcome = ? WHERE space = ? AND number = ?`, c.Now, outcome, c.Space, run.Number)
	journal.Append(c, "run.ended", core.Subject("run", run.Number), journal.Facts{"agent": run.Agent, "outcome": outcome})
	var tokens *int64
	if n := run.Usage.Tokens(); n != nil {
		tokens = new(int64(*n))
	}
	tally.Run(c, run.Agent, tokens, run.CostUSD)
	if Follow.RunEnded(c, r.Agent); outcome != api.RunOK {
		inbox.Redeliver(c, r.Agent, run.StartedAt)
	}
}

// progressed reports whether a run did anything about its reason. One that did
// not would be started again at once, up to the caps.
func (r *Runner) progressed(c *core.Call, run api.Run) bool {
	switch run.Reason {
	case api.RunSchedule:
		return true
	case api.RunJob:
		return c.Get(`SELECT 1 FROM events WHERE space = ? AND seq > ? AND actor = ? AND type <> 'run.started' LIMIT 1`, c.Space, r.mark, r.Agent).Scan()
	}
	return inbox.PendingFor(c, r.Agent).Oldest != r.mark
}

// carryOn decides what a runner does after a run.
func (r *Runner) carryOn(c *core.Call, run api.Run, outcome api.RunOutcome) {
	if !r.State.Live() {
		return
	}
	r.State = api.RunnerWaiting
	switch outcome {
	case api.RunOK:
		if r.Failures, r.retryAt = 0, (time.Time{}); run.Reason == api.RunSchedule {
			// Times that were missed merge into this run.
			every := r.Every.Std()
			r.scheduledAt = r.scheduledAt.Add(every * (c.Now.Sub(r.scheduledAt)/every + 1)) //nolint:durationcheck // the quotient is a count
		}
	case api.RunStopped:
	default:
		if r.Failures++; r.Failures >= r.MaxFailures {
			r.end(c, api.RunnerFailed)
			return
		}
		r.retryAt = c.Now.Add(r.backoff())
		r.State, r.DueAt = api.RunnerBackingOff, r.retryAt
	}
	r.attend(c)
	r.changed(c)
	task.Renew(c) // the end of the run's session does not start claim_grace
}
