package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/runner"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

// ending carries a report.Ending as the cause of a context's end.
type ending report.Ending

func (e ending) Error() string { return string(e) }

// team is the runners of one run of a case, under one budget.
type team struct {
	manifest *manifest.Manifest
	owner    *client.Client
	runners  []*runner.Runner
	end      context.CancelCauseFunc

	mu       sync.Mutex
	consumed map[int64]api.Usage      // by run
	idleAt   map[*runner.Runner]int64 // the journal's length when each last found nothing to do or wait for
	ended    []runner.Ending
}

func newTeam(m *manifest.Manifest, owner *client.Client) *team {
	return &team{manifest: m, owner: owner, consumed: map[int64]api.Usage{}, idleAt: map[*runner.Runner]int64{}}
}

func (t *team) add(ctx context.Context, config runner.Config) error {
	config.Consumed = t.consume
	config.Ended = func(e runner.Ending) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ended = append(t.ended, e)
	}
	r, err := runner.Start(ctx, config)
	if err == nil {
		t.runners = append(t.runners, r)
	}
	return err
}

func (t *team) disband() {
	for _, r := range t.runners {
		r.Close()
	}
}

func (t *team) consume(run api.Run, usage api.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.consumed[run.Number] = usage
	tokens, cost := int64(0), 0.0
	for _, u := range t.consumed {
		tokens, cost = tokens+int64(*cmp.Or(u.Tokens(), new(0))), cost+*cmp.Or(u.CostUSD, new(0.0))
	}
	if tokens >= t.manifest.Budget.Tokens || cost >= t.manifest.Budget.CostUSD {
		t.end(ending(report.OverBudget))
	}
}

// neverWorked returns the last run of a member whose every run failed before it consumed anything.
func (t *team) neverWorked() *runner.Ending {
	for _, last := range slices.Backward(t.ended) {
		if last.Outcome == api.RunFailed && !slices.ContainsFunc(t.ended, func(e runner.Ending) bool {
			return e.Agent == last.Agent && (e.Outcome != api.RunFailed && e.Outcome != api.RunStopped || *cmp.Or(e.Tokens, new(0)) > 0)
		}) {
			return &last
		}
	}
	return nil
}

// work lets the team run until it is idle, or out of time or budget.
func (t *team) work(ctx context.Context) (report.Ending, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, t.manifest.Timeout.Std(), ending(report.TimedOut))
	defer cancel()
	ctx, t.end = context.WithCancelCause(ctx)
	var members sync.WaitGroup
	for _, r := range t.runners {
		members.Go(func() {
			err := t.serve(ctx, r)
			if ctx.Err() == nil {
				t.end(err)
			}
		})
	}
	members.Wait()
	if e, ok := errors.AsType[ending](context.Cause(ctx)); ok {
		return report.Ending(e), nil
	}
	return "", context.Cause(ctx)
}

// serve has a member look for a reason after each event. When all have looked after
// the same one and found nothing, nothing more can happen, so no quiet time is guessed at.
func (t *team) serve(ctx context.Context, r *runner.Runner) error {
	for {
		length, err := t.awaitEvent(ctx, 0, 0)
		if err != nil {
			return err
		}
		var out api.RunStartOut
		if r.Record().State.Live() {
			if out, err = r.Step(ctx, "wait", 0); err != nil && r.Record().State.Live() {
				return err
			}
		}
		wait := cmp.Or(out.DueIn.Std(), time.Minute/2)
		switch {
		case out.Run != nil:
			continue
		case out.DueIn == 0 && t.allIdle(r, length):
			if err := t.conclude(ctx, length); err != nil {
				return err
			}
		}
		if _, err := t.awaitEvent(ctx, length, min(wait, time.Minute/2)); err != nil {
			return err
		}
	}
}

// awaitEvent returns the journal's length, once it is above a number or the wait is over.
func (t *team) awaitEvent(ctx context.Context, above int64, wait time.Duration) (int64, error) {
	page := api.Page{After: api.Cursor(strconv.FormatInt(above, 10)), Limit: 1}
	events, err := client.Call(ctx, t.owner, api.EventList, api.EventListIn{Page: page, Wait: api.Duration(wait)})
	return events.Total, err
}

func (t *team) allIdle(r *runner.Runner, length int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idleAt[r] = length
	return !slices.ContainsFunc(t.runners, func(other *runner.Runner) bool { return t.idleAt[other] != length })
}

// conclude ends an idle team's run, unless a timer or a person moves it on within the patience.
func (t *team) conclude(ctx context.Context, length int64) error {
	status, err := client.Call(ctx, t.owner, api.Status, api.None{})
	if err != nil {
		return err
	}
	how, patience := report.Finished, time.Duration(0)
	if status.Tasks.Unaccepted() > 0 {
		how, patience = report.Stalled, min(t.manifest.Patience, t.manifest.Timeout).Std()
	}
	now, err := t.awaitEvent(ctx, length, patience)
	if err == nil && now == length {
		return ending(how)
	}
	return err
}
