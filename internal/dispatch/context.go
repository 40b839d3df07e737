package dispatch

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/tally"
	"rota/internal/render"
	"rota/internal/service"
	"rota/internal/store"
)

// shownBytes gathers what agents were given to read, by space and agent, so
// that counting it costs a command no sync. A crash loses the last few seconds.
type shownBytes struct {
	mu       sync.Mutex
	spaces   map[int64]map[string]int64
	waiting  chan struct{}
	flushing sync.Mutex // so that a flush returns only when all that came before it is stored
}

const (
	gatherFor = 2 * time.Second
	// Writing a longer answer as text twice would cost more than the caller's own report.
	longestCounted = 32 << 10
)

// gatherContext takes callers' reports, and has space.stats see them all.
func (d *Dispatcher) gatherContext() {
	d.shown.spaces, d.shown.waiting = map[int64]map[string]int64{}, make(chan struct{}, 1)
	service.Bind(d.handlers, api.ContextAdd, func(c *core.Call, in *api.ContextAddIn) (api.None, error) {
		d.shown.add(c.Space, c.Caller, in.Bytes)
		return api.None{}, nil
	})
	stats := d.handlers[api.SpaceStats.Spec]
	d.handlers[api.SpaceStats.Spec] = func(c *core.Call, in any) (any, error) {
		if c.ErrandDone {
			return stats(c, in)
		}
		return nil, core.Errand(func(ctx context.Context) error { d.shown.flush(ctx, d.store); return nil })
	}
}

// countShown counts a member's answer in the form in which it will be read.
func (c *call) countShown() {
	if c.req.Shown == "" || c.visitor.caller.Role == "" || len(c.reply.Output) > longestCounted {
		return
	}
	var text render.Text
	switch c.req.Shown {
	case api.ShownAsJSON:
		c.reply.Counted = len(c.reply.Output) + len("\n")
	case api.ShownWithMyName:
		text.As = c.req.As
		fallthrough
	case api.ShownAsText:
		if text.Answer(c.op, c.reply.Output) == nil {
			text.Mail(c.reply.Mail)
			c.reply.Counted = len(text.String())
		}
	}
	c.shown.add(c.space, c.visitor.caller, c.reply.Counted)
}

// StoreContext stores the counts of context now and then, and when ctx ends.
func (d *Dispatcher) StoreContext(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-d.shown.waiting:
			select {
			case <-time.After(gatherFor):
			case <-ctx.Done():
			}
		case <-ctx.Done():
		}
		d.shown.flush(ctx, d.store)
	}
}

func (b *shownBytes) add(space int64, reader core.Caller, bytes int) {
	if reader.Kind != api.Agent {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spaces[space] == nil {
		b.spaces[space] = map[string]int64{}
	}
	b.spaces[space][reader.Handle] += int64(bytes)
	select {
	case b.waiting <- struct{}{}:
	default:
	}
}

func (b *shownBytes) flush(ctx context.Context, s *store.Store) {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	b.mu.Lock()
	spaces := maps.Clone(b.spaces)
	clear(b.spaces)
	b.mu.Unlock()
	for space, agents := range spaces {
		err := s.Write(context.WithoutCancel(ctx), space, func(tx *store.Tx) error {
			for agent, n := range agents {
				tally.Context(&core.Call{Tx: tx}, agent, n)
			}
			return nil
		})
		if err != nil {
			slog.Error("cannot store the count of context bytes", "error", err)
		}
	}
}
