package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// keepStatistics analyses each table that has doubled since it last was, after
// writes, until stop is called. A plan that was made for an empty table reads
// all of a space, and autovacuum would leave it in use for a minute or more.
func (db *postgresDB) keepStatistics() (stop func()) {
	const pause = 500 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-db.written:
			case <-ctx.Done():
				return
			}
			if err := db.analyseGrown(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("cannot analyse tables", "error", err)
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (db *postgresDB) analyseGrown(ctx context.Context) error {
	rows, _ := db.readers.Query(ctx, `
		SELECT oid::regclass::text FROM pg_class
		WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND pg_has_role(relowner, 'USAGE')
		AND pg_relation_size(oid) / current_setting('block_size')::int > 2 * GREATEST(relpages, 2)`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string]) // it also reports Query's error
	for _, table := range tables {
		if err == nil {
			_, err = db.readers.Exec(ctx, "ANALYZE (SKIP_LOCKED) "+table)
		}
	}
	return err
}
