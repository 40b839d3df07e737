// Package store runs transactions on SQLite or PostgreSQL with one set of
// queries. Writes to a space are serial and committed in groups, so rules need
// no locks of their own.
package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
)

// ServerWide stands in for a space in transactions on identities and tokens.
const ServerWide int64 = 0

// Failures that are not the caller's fault.
var (
	ErrBusy = errors.New("too many writes are queued")
	ErrFull = errors.New("the disk is full")
	// ErrMalformed is a stored value that cannot be read.
	ErrMalformed = errors.New("a stored value is malformed")
	// ErrUnreachable leaves the outcome of a write unknown.
	ErrUnreachable = errors.New("the database cannot be reached")
)

// database is what differs between SQLite and PostgreSQL.
type database interface {
	name() string
	// lane tells which spaces share one writer.
	lane(space int64) int64
	// begin starts a transaction, which for a write holds the space's lock.
	begin(ctx context.Context, space int64, write bool) (conn, time.Time, error)
	// announce returns the statements that wake waiters on other nodes.
	announce(topics []Topic) []statement
	// rest is called by a writer that has committed and answered.
	rest()
	fullText() fullText
	close()
}

// conn is a connection inside a transaction.
type conn interface {
	// run executes the writes in order, then the read if there is one.
	run(writes []statement, read *statement) ([][]any, error)
	// release rolls back whatever is not committed, and frees the connection.
	release(committed bool)
}

type statement struct {
	sql  string
	args []any
}

// Store is an open database.
type Store struct {
	db    database
	clock func() time.Time
	hub   hub

	mu      sync.Mutex
	lanes   map[int64]*lane // each has a running writer
	closed  bool
	writers sync.WaitGroup
}

// IsPostgres reports whether source is a PostgreSQL URL and not a SQLite path.
func IsPostgres(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open opens and migrates a SQLite file or a PostgreSQL URL. With a nil clock,
// time is the database's, so that nodes agree on it.
func Open(ctx context.Context, source string, clock func() time.Time) (*Store, error) {
	s := &Store{clock: clock, lanes: map[int64]*lane{}}
	var err error
	if IsPostgres(source) {
		s.db, err = openPostgres(ctx, source, &s.hub)
	} else {
		s.db, err = openSQLite(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Database is "sqlite" or "postgres".
func (s *Store) Database() string { return s.db.name() }

// Close finishes the queued writes and closes the database.
func (s *Store) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.writers.Wait()
	s.db.close()
}

// Read runs fn on one consistent view. Keep it short: it holds a connection.
func (s *Store) Read(ctx context.Context, space int64, fn func(*Tx) error) error {
	b, err := s.begin(ctx, space, false)
	if err != nil {
		return err
	}
	defer b.conn.release(false)
	err = b.call(space, fn)
	if b.err != nil {
		return b.err
	}
	return err
}

func (s *Store) begin(ctx context.Context, space int64, write bool) (*batch, error) {
	c, now, err := s.db.begin(ctx, space, write)
	if err != nil {
		return nil, err
	}
	if s.clock != nil {
		now = s.clock()
	}
	return &batch{db: s.db, conn: c, now: now.UTC().Truncate(time.Microsecond), writable: write}, nil
}
