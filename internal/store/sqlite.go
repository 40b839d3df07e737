package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const sqliteReaders = 4

// sqliteDB uses the driver's connections directly: database/sql would add
// locking and conversion to every statement of the one writer.
type sqliteDB struct {
	dsn      string
	logLimit int64    // the size at which the writer next truncates the log
	seen     sync.Map // every statement that has run
	writer   chan *sqliteConn
	readers  chan *sqliteConn // nil entries are opened when first needed
}

func openSQLite(ctx context.Context, path string) (*sqliteDB, error) {
	_, _ = sqlite.Fdatasync(true) // as durable as fsync and quicker, where the system has it
	pragmas := url.Values{"_pragma": {
		"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "temp_store(MEMORY)",
		"fullfsync(ON)", // on macOS, a plain fsync leaves data in the drive's cache
		"cache_size(-16000)",
		"secure_delete(ON)", // erased text must not linger in free pages
		"wal_autocheckpoint(0)", "journal_size_limit(33554432)",
	}}
	db := &sqliteDB{
		dsn:      "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + pragmas.Encode(),
		logLimit: longestLog,
		writer:   make(chan *sqliteConn, 1),
		readers:  make(chan *sqliteConn, sqliteReaders),
	}
	migrator, err := sql.Open("sqlite", db.dsn)
	if err == nil {
		err = migrate(ctx, migrator, goose.DialectSQLite3)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	db.writer <- nil
	for range sqliteReaders {
		db.readers <- nil
	}
	return db, nil
}

func (*sqliteDB) name() string                 { return "sqlite" }
func (*sqliteDB) lane(int64) int64             { return 0 }
func (*sqliteDB) announce([]Topic) []statement { return nil }

func (*sqliteDB) fullText() fullText {
	return fullText{
		add:    `INSERT INTO {index} (rowid, words) VALUES (?, ?)`,
		remove: `DELETE FROM {index} WHERE rowid = ?`,
		match:  `SELECT rowid FROM {index} WHERE {index} MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?`,
		query:  func(words []string) string { return `"` + strings.Join(words, `" "`) + `"` },
	}
}

func (db *sqliteDB) begin(ctx context.Context, _ int64, write bool) (conn, time.Time, error) {
	pool, begin := db.readers, "BEGIN"
	if write {
		pool, begin = db.writer, "BEGIN IMMEDIATE"
	}
	var c *sqliteConn
	var open bool
	select {
	case c, open = <-pool:
	case <-ctx.Done():
		return nil, time.Time{}, ctx.Err()
	}
	if !open {
		return nil, time.Time{}, ErrUnreachable
	}
	if c == nil {
		raw, err := (&sqlite.Driver{}).Open(db.dsn)
		if err != nil {
			pool <- nil
			return nil, time.Time{}, sqliteError(err)
		}
		c = &sqliteConn{db: db, raw: raw, pool: pool, prepared: map[string]driver.Stmt{}}
	}
	if _, err := c.run([]statement{{sql: begin}}, nil); err != nil {
		c.release(false)
		return nil, time.Time{}, err
	}
	return c, time.Now(), nil
}

func (db *sqliteDB) close() {
	// The writer goes last, because the last connection folds the log into the file.
	for _, pool := range []chan *sqliteConn{db.readers, db.writer} {
		for range cap(pool) {
			if c := <-pool; c != nil {
				for _, stmt := range c.prepared {
					_ = stmt.Close()
				}
				_ = c.raw.Close()
			}
		}
		close(pool)
	}
}

type sqliteConn struct {
	db       *sqliteDB
	raw      driver.Conn
	pool     chan *sqliteConn
	prepared map[string]driver.Stmt
	args     []driver.NamedValue
}

func (c *sqliteConn) release(committed bool) {
	if !committed {
		// This fails only when SQLite has already rolled back by itself.
		_, _ = c.run([]statement{{sql: "ROLLBACK"}}, nil)
	}
	c.pool <- c
}

func (c *sqliteConn) run(writes []statement, read *statement) ([][]any, error) {
	for _, w := range writes {
		stmt, err := c.prepare(w)
		if err == nil {
			_, err = stmt.(driver.StmtExecContext).ExecContext(context.Background(), c.args)
		}
		if err != nil {
			return nil, fmt.Errorf("%w in %s", sqliteError(err), w.sql)
		}
	}
	if read == nil {
		return nil, nil
	}
	rows, err := c.query(*read)
	if err != nil {
		return nil, fmt.Errorf("%w in %s", sqliteError(err), read.sql)
	}
	return rows, nil
}

func (c *sqliteConn) query(s statement) (all [][]any, err error) {
	stmt, err := c.prepare(s)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(context.Background(), c.args)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	values := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		row := make([]any, len(values))
		for i, v := range values {
			row[i] = v
		}
		all = append(all, row)
	}
}

// prepare also leaves the statement's arguments in c.args.
func (c *sqliteConn) prepare(s statement) (driver.Stmt, error) {
	clear(c.args)
	c.args = c.args[:0]
	for i, arg := range s.args {
		c.args = append(c.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	if stmt := c.prepared[s.sql]; stmt != nil {
		return stmt, nil
	}
	stmt, err := c.raw.Prepare(s.sql)
	if err == nil {
		c.prepared[s.sql] = stmt
		c.db.seen.Store(s.sql, nil)
	}
	return stmt, err
}

func sqliteError(err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlite3.SQLITE_FULL:
			return fmt.Errorf("%w: %w", ErrFull, err)
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR:
			return fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
	}
	return err
}
