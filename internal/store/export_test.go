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

// WithMigration has the next format version run these statements, until undo.
func WithMigration(statements string) (undo func()) {
	migrations = append(migrations, func(ctx context.Context, tx *sql.Tx, _ goose.Dialect) error {
		_, err := tx.ExecContext(ctx, statements)
		return err
	})
	return func() { migrations = migrations[:len(migrations)-1] }
}
