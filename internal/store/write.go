package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// groupTime ends a group early, so that large writes do not hold up the answers
// of small ones.
const groupTime = 100 * time.Millisecond

type write struct {
	ctx   context.Context // only asked whether the caller has left; never given to SQL
	space int64
	key   string
	fn    func(*Tx) error
	err   error
	done  chan struct{}
}

// Write runs fn as the space's only writer and returns once its effects are
// durable. If fn returns an error, it has no effect. It may be run twice, so it
// must change nothing outside the transaction but its own results.
func (s *Store) Write(ctx context.Context, space int64, fn func(*Tx) error) error {
	return s.WriteKeyed(ctx, space, "", fn)
}

// WriteKeyed is Write for a call with an idempotency key, which GroupKeys lists.
func (s *Store) WriteKeyed(ctx context.Context, space int64, key string, fn func(*Tx) error) error {
	w := &write{ctx: ctx, space: space, key: key, fn: fn, done: make(chan struct{})}
	if err := s.enqueue(w); err != nil {
		return err
	}
	<-w.done
	return w.err
}

// GroupKeys lists the keys of the space's writes that have yet to run in this
// transaction, the current one included, so that one query can look them all up.
func (tx *Tx) GroupKeys() (keys []string) {
	for _, w := range tx.batch.upcoming {
		if w.space == tx.Space && w.key != "" {
			keys = append(keys, w.key)
		}
	}
	return keys
}

// settle answers the first writes of a group, and returns how many. After a
// definite rollback they are retried alone, so that one bad request fails only itself.
func (s *Store) settle(group []*write) int {
	group, err := s.commit(group)
	if err != nil && len(group) > 1 && !errors.Is(err, ErrUnreachable) {
		for i := range group {
			s.settle(group[i : i+1])
		}
		return len(group)
	}
	for _, w := range group {
		if err != nil {
			w.err = err
		}
		close(w.done)
	}
	if err == nil {
		s.db.rest()
	}
	return len(group)
}

// commit returns the part of the group that it ran.
func (s *Store) commit(group []*write) ([]*write, error) {
	b, err := s.begin(context.Background(), group[0].space, true)
	if err != nil {
		return group, err
	}
	started := time.Now()
	for i, w := range group {
		if w.err = w.ctx.Err(); w.err == nil && b.err == nil {
			b.upcoming = group[i:]
			w.err = b.request(w.space, w.fn)
		}
		if time.Since(started) > groupTime {
			group = group[:i+1]
			break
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
	return group, b.err
}
