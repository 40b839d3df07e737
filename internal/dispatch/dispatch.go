// Package dispatch is the one path from any interface to a rule: identify,
// authorize, validate, run, and map the error.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	lru "github.com/hashicorp/golang-lru/v2"

	"rota/api"
	"rota/internal/input"
	"rota/internal/service"
	"rota/internal/store"
)

// Dispatcher runs operations on a store.
type Dispatcher struct {
	store    *store.Store
	handlers service.Handlers
	limits   *rateLimits
	metrics  *metrics.Set
	machine  string
	spaceIDs sync.Map
	visitors *lru.Cache[visitorKey, *visitor]
	shown    shownBytes

	// A stepped clock's jumps are not downtime.
	steppedClock bool
	lastBeat     atomic.Int64
	closing      chan struct{}
	waiting      atomic.Int64
}

// Options configure a Dispatcher.
type Options struct {
	Handlers     service.Handlers
	RateLimit    int // writes a second for one identity; 0 for no limit
	Metrics      *metrics.Set
	SteppedClock bool   // the store has an injected clock
	Machine      string // set if only callers on this machine can reach the server
}

const remembered = 50_000 // callers

// New returns a Dispatcher. It counts the time since the last heartbeat as
// downtime. Run RunTimers and StoreContext too.
func New(ctx context.Context, s *store.Store, o Options) (*Dispatcher, error) {
	d := &Dispatcher{
		store: s, handlers: o.Handlers, limits: newRateLimits(o.RateLimit), metrics: o.Metrics, machine: o.Machine,
		steppedClock: o.SteppedClock, closing: make(chan struct{}),
	}
	d.visitors, _ = lru.New[visitorKey, *visitor](remembered) // fails only for a size under 1
	d.gatherContext()
	d.metrics.NewGauge("rota_waiting_calls", func() float64 { return float64(d.waiting.Load()) })
	d.metrics.NewGauge("rota_queued_writes", func() float64 { return float64(s.Queued()) })
	return d, d.beat(ctx, 0)
}

// EndWaits answers every waiting call, now and later, with UNAVAILABLE.
func (d *Dispatcher) EndWaits() { close(d.closing) }

// Ready reports why this node should get no calls, if it should not.
func (d *Dispatcher) Ready(ctx context.Context) error {
	select {
	case <-d.closing:
		return errClosing
	default:
		return d.store.Read(ctx, store.ServerWide, func(tx *store.Tx) error { tx.Get(`SELECT 1 FROM server`); return nil })
	}
}

// Do runs one request. It is an api.Transport.
func (d *Dispatcher) Do(ctx context.Context, req api.Request) (api.Reply, error) {
	values, err := input.Parse(req.Input)
	return d.do(ctx, req, values, input.Strict, err)
}

// DoTyped is Do for input that came as text, such as a query or a form.
func (d *Dispatcher) DoTyped(ctx context.Context, req api.Request, values input.Values) (api.Reply, error) {
	return d.do(ctx, req, values, input.Typed, nil)
}

func (d *Dispatcher) do(ctx context.Context, req api.Request, values input.Values, mode input.Mode, parseErr error) (api.Reply, error) {
	op, err := input.Operation(req.Operation)
	if err != nil {
		return api.Reply{}, err
	}
	if len(req.Input) > op.MaxBytes() {
		return api.Reply{}, input.RequestTooLarge(op)
	}
	started := time.Now()
	c := &call{Dispatcher: d, op: op}
	c.unreadable = cmp.Or(parseErr, input.TakeEnvelope(op, values, mode, &req))
	c.in, c.invalid = input.Bind(op, values, mode)
	if req.Input = nil; !op.InSpace() {
		req.Space = ""
	}
	c.req, c.deadline = req, started
	if wait := input.WaitOf(c.in); wait != nil {
		c.deadline = started.Add(wait.Std())
	}

	reply, err := c.run(ctx)
	outcome := "OK"
	if err != nil {
		refusal := asRefusal(op, err)
		reply, err, outcome = api.Reply{}, refusal, string(refusal.Code)
	}
	d.metrics.GetOrCreateCounter(`rota_calls_total{operation="` + op.Name + `",outcome="` + outcome + `"}`).Inc()
	if c.deadline.Equal(started) { // a wait's length says nothing about the server
		d.metrics.GetOrCreateFloatCounter(`rota_call_seconds_total{operation="` + op.Name + `"}`).Add(time.Since(started).Seconds())
	}
	return reply, err
}

var errClosing = errors.New("the server is stopping")

// asRefusal gives every failure a code, and keeps internal detail in the log.
func asRefusal(op *api.Spec, err error) *api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	}
	const retry = "Repeat the call shortly, with the same idempotency key if it had one."
	for _, passing := range []error{errClosing, store.ErrBusy, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, passing) {
			return api.Errorf(api.Unavailable, "%v", passing).WithFix(retry)
		}
	}
	slog.Error("operation failed", "operation", op.Name, "error", err)
	switch {
	case errors.Is(err, store.ErrFull):
		return api.Errorf(api.StorageFull, "the server's disk is full, so nothing was written").WithFix("Free some space, then repeat the call.")
	case errors.Is(err, store.ErrUnreachable):
		return api.Errorf(api.Unavailable, "%v", store.ErrUnreachable).WithFix(retry)
	}
	return api.Errorf(api.Internal, "%s failed because of a fault in rota; nothing was changed", op.Name).WithFix("Report it, with the cause from the server's log.")
}
