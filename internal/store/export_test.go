package store

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"
)

// The limits that tests reach.
const (
	MaxQueued  = maxQueued
	MaxGroup   = maxGroup
	LongestLog = longestLog
)

// WithMigrations adds a format version for each of these statements, until undo.
func WithMigrations(statements ...string) (undo func()) {
	usual := migrations
	for _, statement := range statements {
		migrations = append(migrations, func(ctx context.Context, tx *sql.Tx, _ goose.Dialect) error {
			_, err := tx.ExecContext(ctx, statement)
			return err
		})
	}
	return func() { migrations = usual }
}

// Writers is the number of writers that run.
func (s *Store) Writers() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.lanes)
}
