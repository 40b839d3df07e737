package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

type postgresDB struct {
	// Writers have their own pool, so that readers cannot starve them.
	readers, writers             *pgxpool.Pool
	node                         string // tells this node's notifications from others'
	numbered                     sync.Map
	written                      chan struct{} // signalled after a commit
	stopListening, stopAnalysing func()
}

func openPostgres(ctx context.Context, source string, h *hub) (*postgresDB, error) {
	config, err := pgxpool.ParseConfig(source)
	if err != nil {
		return nil, err
	}
	params := config.ConnConfig.RuntimeParams
	params["application_name"] = "rota"
	params["synchronous_commit"] = "on"
	// Every query has one right index, so planning each call anew only costs time.
	params["plan_cache_mode"] = "force_generic_plan"
	params["enable_seqscan"] = "off"
	params["jit"] = "off"
	// A node that hangs must not keep a space locked.
	params["idle_in_transaction_session_timeout"] = "60s"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}

	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, stdlib.OpenDB(*config.ConnConfig), goose.DialectPostgres, goose.WithSessionLocker(locker)); err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	db := &postgresDB{node: rand.Text(), written: make(chan struct{}, 1)}
	if db.readers, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		return nil, err
	}
	if db.writers, err = pgxpool.NewWithConfig(context.Background(), config.Copy()); err != nil {
		db.readers.Close()
		return nil, err
	}
	db.stopListening = listen(config.ConnConfig, db.node, h)
	db.stopAnalysing = db.keepStatistics()
	return db, nil
}

func (*postgresDB) name() string           { return "postgres" }
func (*postgresDB) lane(space int64) int64 { return space }

func (*postgresDB) fullText() fullText {
	return fullText{
		// A tsvector holds under a megabyte.
		add:    `INSERT INTO {index} (id, words) VALUES (?, strip(to_tsvector('rota', left(?, 300000))))`,
		remove: `DELETE FROM {index} WHERE id = ?`,
		// The index gives matches in no order, so all must be read. If they are many,
		// walking from the newest text finds enough of them sooner.
		match: `
			WITH given AS (SELECT plainto_tsquery('rota', ?) AS query, ?::bigint AS low, ?::bigint AS high, ?::bigint AS most),
			indexed AS MATERIALIZED (
				SELECT id FROM {index} WHERE words @@ (SELECT query FROM given) AND id + 0 BETWEEN (SELECT low FROM given) AND (SELECT high FROM given) LIMIT 20000)
			(SELECT id FROM indexed WHERE (SELECT COUNT(*) FROM indexed) < 20000 ORDER BY id DESC LIMIT (SELECT most FROM given))
			UNION ALL
			(SELECT id FROM {index} WHERE (SELECT COUNT(*) FROM indexed) = 20000 AND id BETWEEN (SELECT low FROM given) AND (SELECT high FROM given)
				AND ts_match_vq(words, (SELECT query FROM given)) ORDER BY id DESC LIMIT (SELECT most FROM given))`,
		query: func(words []string) string { return strings.Join(words, " ") },
	}
}

func (db *postgresDB) begin(ctx context.Context, space int64, write bool) (conn, time.Time, error) {
	pool, begin := db.readers, []statement{{sql: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}}
	if write {
		pool, begin = db.writers, []statement{
			{sql: "BEGIN ISOLATION LEVEL READ COMMITTED"},
			{lockSpace, []any{space}},
		}
	}
	raw, err := pool.Acquire(ctx)
	if err != nil {
		return nil, time.Time{}, postgresError(err)
	}
	c := &postgresConn{db, raw}
	rows, err := c.run(begin, &statement{sql: `SELECT clock_timestamp()`})
	if err != nil {
		c.release(false)
		return nil, time.Time{}, err
	}
	return c, rows[0][0].(time.Time), nil
}

func (db *postgresDB) rest() {
	select {
	case db.written <- struct{}{}:
	default:
	}
}

func (db *postgresDB) close() {
	db.stopListening()
	db.stopAnalysing()
	db.readers.Close()
	db.writers.Close()
}

// number turns each ? into $1, $2 and so on.
func (db *postgresDB) number(sql string) string {
	if known, ok := db.numbered.Load(sql); ok {
		return known.(string)
	}
	var out strings.Builder
	for i, part := range strings.Split(sql, "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(part)
	}
	db.numbered.Store(sql, out.String())
	return out.String()
}

type postgresConn struct {
	db  *postgresDB
	raw *pgxpool.Conn
}

func (c *postgresConn) release(committed bool) {
	if !committed {
		// If this fails, the pool drops the connection, which also rolls back.
		_, _ = c.raw.Exec(context.Background(), "ROLLBACK")
	}
	c.raw.Release()
}

// run sends all the statements in one round trip.
func (c *postgresConn) run(writes []statement, read *statement) (all [][]any, err error) {
	var pipeline pgx.Batch
	for _, w := range mergeInserts(writes) {
		pipeline.Queue(c.db.number(w.sql), w.args...)
	}
	if read != nil {
		pipeline.Queue(c.db.number(read.sql), read.args...).Query(func(rows pgx.Rows) (err error) {
			all, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
			return err
		})
	}
	if err := c.raw.SendBatch(context.Background(), &pipeline).Close(); err != nil {
		if c.raw.Conn().IsClosed() {
			return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
		return nil, postgresError(err)
	}
	return all, nil
}

func postgresError(err error) error {
	const diskFull = "53100"
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == diskFull {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}
