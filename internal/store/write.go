package store

import (
	"context"
	"errors"
	"maps"
	"slices"
)

const (
	maxBatch  = 256
	maxQueued = 8192
)

type write struct {
	ctx   context.Context // only asked whether the caller has left; never given to SQL
	space int64
	fn    func(*Tx) error
	err   error
	done  chan struct{}
}

// Write runs fn as the space's only writer and returns once its effects are
// durable. If fn returns an error, it has no effect. It may be run twice, so it
// must change nothing outside the transaction but its own results.
func (s *Store) Write(ctx context.Context, space int64, fn func(*Tx) error) error {
	w := &write{ctx: ctx, space: space, fn: fn, done: make(chan struct{})}
	if err := s.enqueue(w); err != nil {
		return err
	}
	<-w.done
	return w.err
}

func (s *Store) enqueue(w *write) error {
	lane := s.db.lane(w.space)
	s.mu.Lock()
	defer s.mu.Unlock()
	queue, running := s.queues[lane]
	switch {
	case s.closed:
		return ErrUnreachable
	case len(queue) >= maxQueued:
		return ErrBusy
	}
	s.queues[lane] = append(queue, w)
	if !running {
		s.writers.Go(func() { s.drain(lane) })
	}
	return nil
}

// drain commits whatever queued during the previous commit. No timer is
// needed: the slower the disk, the larger the groups.
func (s *Store) drain(lane int64) {
	for {
		s.mu.Lock()
		queue := s.queues[lane]
		if len(queue) == 0 {
			delete(s.queues, lane)
			s.mu.Unlock()
			return
		}
		n := min(len(queue), maxBatch)
		s.queues[lane] = queue[n:]
		s.mu.Unlock()

		s.settle(queue[:n])
	}
}

// settle answers each write of a group. After a definite rollback they are
// retried alone, so that one bad request fails only itself.
func (s *Store) settle(group []*write) {
	err := s.commit(group)
	if err != nil && len(group) > 1 && !errors.Is(err, ErrUnreachable) {
		for i := range group {
			s.settle(group[i : i+1])
		}
		return
	}
	for _, w := range group {
		if err != nil {
			w.err = err
		}
		close(w.done)
	}
}

func (s *Store) commit(group []*write) error {
	b, err := s.begin(context.Background(), group[0].space, true)
	if err != nil {
		return err
	}
	for _, w := range group {
		if w.err = w.ctx.Err(); w.err == nil && b.err == nil {
			w.err = b.request(w.space, w.fn)
		}
	}
	topics := slices.Collect(maps.Keys(b.wakes))
	if b.err == nil {
		writes := slices.Concat(b.pending, b.last, b.counterWrites(), s.db.announce(topics), []statement{{sql: "COMMIT"}})
		_, b.err = b.conn.run(writes, nil)
	}
	b.conn.release(b.err == nil)
	if b.err == nil {
		s.hub.wake(topics)
	}
	return b.err
}

// Queued is the number of writes that wait for a writer.
func (s *Store) Queued() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range s.queues {
		n += len(queue)
	}
	return n
}
