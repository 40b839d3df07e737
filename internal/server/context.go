package server

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/tally"
	"rota/internal/service"
	"rota/internal/store"
)

func init() { parts = append(parts, (*Server).countContext) }

// shownBytes gathers what agents were given to read, by space and agent, so
// that reporting it costs a command no sync. A crash loses the last few seconds.
type shownBytes struct {
	mu       sync.Mutex
	spaces   map[int64]map[string]int64
	waiting  chan struct{}
	flushing sync.Mutex // so that a flush returns only when all that came before it is stored
}

const gatherFor = 2 * time.Second

func (s *Server) countContext() error {
	shown := &shownBytes{spaces: map[int64]map[string]int64{}, waiting: make(chan struct{}, 1)}
	service.Bind(s.handlers, api.ContextAdd, func(c *core.Call, in *api.ContextAddIn) (api.None, error) {
		if c.Caller.Kind == api.Agent {
			shown.add(c.Space, c.Me(), int64(in.Bytes))
		}
		return api.None{}, nil
	})
	stats := s.handlers[api.SpaceStats.Spec]
	s.handlers[api.SpaceStats.Spec] = func(c *core.Call, in any) (any, error) {
		if c.ErrandDone {
			return stats(c, in)
		}
		return nil, core.Errand(func(ctx context.Context) error { shown.flush(ctx, s.store); return nil })
	}
	s.background(func(ctx context.Context) {
		for ctx.Err() == nil {
			select {
			case <-shown.waiting:
				select {
				case <-time.After(gatherFor):
				case <-ctx.Done():
				}
			case <-ctx.Done():
			}
			shown.flush(ctx, s.store)
		}
	})
	return nil
}

func (b *shownBytes) add(space int64, agent string, n int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spaces[space] == nil {
		b.spaces[space] = map[string]int64{}
	}
	b.spaces[space][agent] += n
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
