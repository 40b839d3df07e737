// Package runner keeps an agent resident: it waits with no model running, and
// starts one bounded run when the server finds a reason for it.
package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"rota/api"
	"rota/client"
	"rota/internal/runner/headless"
)

// farewell bounds the calls that follow a request to stop.
const farewell = 10 * time.Second

// Config says which agent to keep, and how.
type Config struct {
	Client  *client.Client // the agent's, in its space
	Runtime headless.Runtime
	Terms   api.RunnerTerms
	Dir     string   // where runs work
	Env     []string // their environment, to which the runner adds who they are
	Folder  string   // for this agent's lock and logs
	Prompt  string   // the operator's standing instructions
	Resume  bool     // runs continue one conversation

	// These can be nil.
	Changed  func(api.Runner)
	Started  func(api.Run)
	Consumed func(api.Run, api.Usage) // so far
	Ended    func(Ending)
}

// Ending is a run that is over.
type Ending struct {
	api.Run
	Failure string // in the runtime's own words
	Log     string // the file with its output
}

// Runner is a registered runner. Only one goroutine may use it.
type Runner struct {
	Config
	agent        api.Identity
	record       api.Runner
	token        api.NewTokenOut
	conversation headless.Conversation
	lock         *flock.Flock
	used         atomic.Pointer[api.Usage] // by the run under way
}

// Start makes the caller the agent's one runner.
func Start(ctx context.Context, config Config) (*Runner, error) {
	r := &Runner{Config: config, lock: flock.New(filepath.Join(config.Folder, "lock"))}
	if err := os.MkdirAll(r.Folder, 0o700); err != nil {
		return nil, err
	}
	if free, err := r.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, api.Errorf(api.RunnerActive, "a runner of this agent is already running on this machine").
			WithFix("Stop it first, or choose another name. `runner.list` shows it.")
	}
	if err := r.register(ctx); err != nil {
		r.Close()
		return nil, err
	}
	// From here on it outwaits any outage.
	patient := *r.Client
	patient.Patience, r.Client = math.MaxInt64, &patient
	return r, nil
}

func (r *Runner) register(ctx context.Context) error {
	host, _ := os.Hostname()
	place := sha256.Sum256([]byte(host + "\n" + r.lock.Path()))
	r.Terms.Runtime = r.Runtime.Name()
	out, err := client.Call(ctx, r.Client, api.RunnerStart, api.RunnerStartIn{RunnerTerms: r.Terms, Place: hex.EncodeToString(place[:])})
	if err != nil {
		return err
	}
	r.record = out.Runner
	r.token, err = client.Call(ctx, r.Client, api.RunnerToken, api.RunnerTokenIn{For: r.Client.Space})
	r.agent = r.token.Identity
	return err
}

// Record is the runner as the server last described it.
func (r *Runner) Record() api.Runner { return r.record }

// Close tells the server that the runner has stopped, and revokes its runs' token.
func (r *Runner) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	// If these fail, the server finds the runner dead, and its successor replaces the token.
	if r.record.ID != 0 {
		_, _ = client.Call(ctx, r.Client, api.RunnerStop, api.RunnerIn{Runner: r.record.ID})
	}
	if r.token.Token != "" {
		_, _ = client.Call(ctx, r.Client, api.TokenRevoke, api.TokenIn{ID: r.token.TokenID})
	}
	_ = r.lock.Unlock()
}

// ErrStopped means that someone stopped the runner through the server.
var ErrStopped = errors.New("the runner was stopped")

// Step asks for a reason, for up to wait, and if there is one sees the run to its end.
func (r *Runner) Step(ctx context.Context, wokenBy string, wait time.Duration) (api.RunStartOut, error) {
	in := api.RunStartIn{RunnerIn: api.RunnerIn{Runner: r.record.ID}, WokenBy: wokenBy, Wait: api.Duration(wait)}
	out, err := client.Call(ctx, r.Client, api.RunStart, in)
	if err != nil {
		return out, err
	}
	if r.note(out.Runner); out.Run != nil {
		if err := r.execute(ctx, out); err != nil {
			return out, err
		}
	}
	switch r.record.State {
	case api.RunnerStopped:
		return out, ErrStopped
	case api.RunnerFailed:
		return out, api.Errorf(api.RunnerEnded, "the runner stopped after %d failed runs in a row; its mail is kept", r.record.Failures).
			WithFix("The runs' output is in %s.", r.Folder)
	}
	return out, ctx.Err()
}

func (r *Runner) note(record api.Runner) {
	changed := record.State != r.record.State
	if r.record = record; changed && r.Changed != nil {
		r.Changed(record)
	}
}

// Serve starts runs until ctx ends or the runner stops, over a connection that waits.
func (r *Runner) Serve(ctx context.Context) error {
	for {
		if _, err := r.Step(ctx, "wait", time.Hour); err != nil {
			return err
		}
	}
}

// ServeWoken is Serve with no connection held open. It asks when it is woken,
// when something is due, and at each poll in case a wake was lost.
func (r *Runner) ServeWoken(ctx context.Context, woken <-chan struct{}, poll time.Duration) error {
	for wokenBy := "poll"; ; {
		out, err := r.Step(ctx, wokenBy, 0)
		if wokenBy = "poll"; err != nil {
			return err
		}
		if out.Run != nil {
			continue
		}
		pause := poll
		if out.DueIn > 0 {
			pause = min(pause, out.DueIn.Std())
		}
		select {
		case <-woken:
			wokenBy = "webhook"
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
