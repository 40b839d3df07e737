package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/runner/headless"
)

const keptLogs = 100

// cutShort is why the runner ended a run.
type cutShort api.RunOutcome

func (c cutShort) Error() string { return string(c) }

// execute sees a run from its record's start to its record's end.
func (r *Runner) execute(ctx context.Context, start api.RunStartOut) error {
	if r.Started != nil {
		r.Started(*start.Run)
	}
	running, end := context.WithCancelCause(ctx)
	r.used.Store(&api.Usage{})
	var beating sync.WaitGroup
	beating.Go(func() { r.beat(running, start.Run.Number, end) })
	limit := time.AfterFunc(r.Terms.MaxTime.Std(), func() { end(cutShort(api.RunTimedOut)) })

	log := filepath.Join(r.Folder, fmt.Sprintf("run-%06d.log", start.Run.Number))
	result, err := r.launch(running, start, log, end)
	if err != nil {
		result.Failure = err.Error()
	}
	outcome := outcomeOf(result, context.Cause(running))
	limit.Stop()
	end(nil)
	beating.Wait()

	// After a run that went wrong, a client's counters and the mail in its context are in doubt.
	if r.conversation = (headless.Conversation{}); r.Resume && outcome == api.RunOK {
		r.conversation = result.Conversation
	}
	finishing, cancel := lingering(ctx)
	defer cancel()
	out, err := client.Call(finishing, r.Client, api.RunFinish, api.RunFinishIn{
		RunIn: api.RunIn{Run: start.Run.Number}, Outcome: outcome, ExitCode: result.ExitCode, Usage: result.Usage,
	})
	if err != nil {
		return err
	}
	if r.Ended != nil {
		r.Ended(Ending{out.Run, result.Failure, log})
	}
	r.note(out.Runner)
	return nil
}

// lingering ends a little after ctx does, so that a run that was stopped is still recorded.
func lingering(ctx context.Context) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })
	return later, func() { stop(); cancel() }
}

// A process may exit well when it is told to end, so the cause comes first.
func outcomeOf(result headless.Result, cause error) api.RunOutcome {
	short, byRunner := errors.AsType[cutShort](cause)
	switch {
	case byRunner:
		return api.RunOutcome(short)
	case cause != nil:
		return api.RunStopped
	case result.Capped:
		return api.RunCapped
	case result.Failure != "":
		return api.RunFailed
	}
	return api.RunOK
}

func (r *Runner) launch(ctx context.Context, start api.RunStartOut, logPath string, end func(error)) (headless.Result, error) {
	logs, _ := filepath.Glob(filepath.Join(r.Folder, "run-*.log"))
	for _, old := range slices.Delete(logs, max(len(logs)-keptLogs+1, 0), len(logs)) {
		_ = os.Remove(old)
	}
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return headless.Result{}, err
	}
	defer func() { _ = log.Close() }()
	prompt, err := r.prompt(ctx, start)
	if err != nil {
		return headless.Result{}, err
	}
	return headless.Run(ctx, r.Runtime, headless.Launch{
		Dir: r.Dir, Env: r.environment(ctx, *start.Run), Prompt: prompt, Resume: r.conversation, MaxCost: start.CostLeft, Log: log,
		Consumed: func(u api.Usage) {
			if r.used.Store(&u); r.Consumed != nil {
				r.Consumed(*start.Run, u)
			}
			if tokens := u.Tokens(); tokens != nil && int64(*tokens) > start.TokensLeft || u.CostUSD != nil && *u.CostUSD > start.CostLeft {
				end(cutShort(api.RunCapped))
			}
		},
	}), nil
}

// beat keeps the runner and its agent's claims alive through a long run, and
// ends the run when the server says so or no longer admits the agent.
func (r *Runner) beat(ctx context.Context, run int64, end func(error)) {
	in := api.RunnerBeatIn{RunnerIn: api.RunnerIn{Runner: r.record.ID}, Run: run, Wait: api.Duration(api.RunnerBeatEvery)}
	for ctx.Err() == nil {
		in.Usage = *r.used.Load()
		out, err := client.Call(ctx, r.Client, api.RunnerBeat, in)
		switch {
		case api.CodeOf(err).Status() >= 500 && err != nil: // the server's trouble, which may pass
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		case err != nil || out.EndRun:
			end(cutShort(api.RunStopped))
		}
	}
}
