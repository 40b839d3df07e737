package bridge

import (
	"context"
	"sync"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/harness"
	"rota/internal/local"
)

// Resident is a bridge that lives as long as its harness session does, and tells the
// server so: no hook fires during a long tool call, and a killed client says no goodbye.
type Resident struct {
	mu      sync.Mutex
	options Options
	called  chan struct{}
}

// NewResident returns the bridge of the session in o, or of none.
func NewResident(o Options) *Resident {
	// Until a hook or a call has opened the session, a heartbeat must not: it could
	// come before the hook that knows whom the session resumes.
	o.Use = api.SessionIfLive
	return &Resident{options: o, called: make(chan struct{}, 1)}
}

// Open connects for one MCP call, whose _meta may name the session.
func (r *Resident) Open(ctx context.Context, meta map[string]any) (*Bridge, error) {
	r.mu.Lock()
	before := r.options
	r.options.Session, r.options.Use = r.options.Session.WithCall(meta), api.SessionOpen
	o := r.options
	r.mu.Unlock()
	if o != before {
		select {
		case r.called <- struct{}{}:
		default:
		}
	}
	return Open(ctx, o)
}

func (r *Resident) current() Options {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.options
}

// Beat sends heartbeats until ctx ends.
func (r *Resident) Beat(ctx context.Context) {
	const firstRetry, lastRetry = 250 * time.Millisecond, 20 * time.Second
	for retry := firstRetry; ; {
		pause, sent := r.beat(ctx)
		if sent {
			retry = min(pause, time.Second)
		} else {
			pause, retry = retry, min(2*retry, lastRetry)
		}
		select {
		case <-time.After(pause):
		case <-r.called:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Resident) beat(ctx context.Context) (next time.Duration, sent bool) {
	o := r.current()
	if o.Session.Daemon {
		// The daemon outlives its terminals, so only a turn shows that anyone is there.
		if home, err := local.FindHome(); err != nil || !home.InTurn(o.Session.ID) {
			return time.Second, true
		}
	}
	b := openQuietly(ctx, o)
	if b == nil || !o.Session.Alive() {
		return 0, false
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := client.Call(ctx, b.Client, api.SessionBeat, b.Workplace(b.Checkout.Root))
	if err != nil {
		return 0, false
	}
	r.mu.Lock()
	r.options.Use = api.SessionOpen
	r.mu.Unlock()
	return out.Every.Std(), true
}

// Leave ends the session if the client has died. A client that only restarts its MCP server lives on.
func (r *Resident) Leave(ctx context.Context) {
	o := r.current()
	if o.Session.Harness == nil {
		return
	}
	// A dying process closes its pipes a moment before it shows as dead.
	for deadline := time.Now().Add(200 * time.Millisecond); o.Session.Alive(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	o.Use = api.SessionIfLive
	if b := openQuietly(ctx, o); b != nil {
		_, _ = client.Call(ctx, b.Client, api.SessionReport, api.SessionEvent{Moment: api.MomentEnd}) // or else silence ends it
	}
}

// openQuietly returns nil unless there is a session and a space. It starts no server: one that was stopped stays so.
func openQuietly(ctx context.Context, o Options) *Bridge {
	if _, space := o.Locate(); space == "" || o.Session == (harness.Session{}) {
		return nil
	}
	o.Start = local.NeverStart
	b, err := Open(ctx, o)
	if err != nil || b.Client.Session == "" {
		return nil
	}
	b.Once()
	return b
}

// Once makes each call a single attempt, which spares the server a stored answer for each.
func (b *Bridge) Once() {
	send := b.Client.Transport
	b.Client.Patience = 0
	b.Client.Transport = func(ctx context.Context, req api.Request) (api.Reply, error) {
		req.IdempotencyKey = ""
		return send(ctx, req)
	}
}
