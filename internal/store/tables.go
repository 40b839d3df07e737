package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Table describes a table of the schema.
type Table struct {
	Name    string
	Columns []string
	Types   []string // BIGINT, TEXT or BLOB
	Key     []string // the primary key's columns
}

// Tables describes the tables that both databases have, by name. It asks an
// empty SQLite database, so it follows the schema by itself.
func Tables() ([]Table, error) {
	described.once.Do(func() { described.tables, described.err = describeSchema(context.Background()) })
	return described.tables, described.err
}

var described struct {
	once   sync.Once
	tables []Table
	err    error
}

func describeSchema(ctx context.Context) (tables []Table, err error) {
	// A database in memory lives for as long as one connection does.
	source := "file:" + rand.Text() + "?mode=memory&cache=shared"
	keeper, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = keeper.Close() }()
	migrator, err := sql.Open("sqlite", source)
	if err == nil {
		err = keeper.PingContext(ctx)
	}
	if err == nil {
		err = migrate(ctx, migrator, goose.DialectSQLite3)
	}
	if err != nil {
		return nil, err
	}
	rows, err := keeper.QueryContext(ctx, `
		SELECT t.name, group_concat(c.name ORDER BY c.cid), group_concat(c.type ORDER BY c.cid),
			coalesce(group_concat(c.name ORDER BY c.pk) FILTER (WHERE c.pk > 0), '')
		FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' GROUP BY t.name ORDER BY t.name`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var name, columns, types, key string
		if err := rows.Scan(&name, &columns, &types, &key); err != nil {
			return nil, err
		}
		tables = append(tables, Table{name, strings.Split(columns, ","), strings.Split(types, ","), strings.Split(key, ",")})
	}
	return tables, rows.Err()
}

// A page of Walk holds at most this many rows and, beyond its first, bytes.
const (
	walkRows  = 2000
	walkBytes = 4 << 20
)

// Walk visits the space's rows of a table that meet a condition, in the order
// of its primary key, which starts with space. It holds one page at a time.
func (tx *Tx) Walk(t Table, condition string, args []any, visit func(values []any) error) error {
	key := t.Key[1:]
	size := "0"
	for i, column := range t.Columns {
		if t.Types[i] != "BIGINT" {
			size += " + octet_length(" + column + ")"
		}
	}
	after, last := "", []any(nil)
	for {
		from := fmt.Sprintf(" FROM %s WHERE space = ? AND (%s)%s ORDER BY %s LIMIT ?", t.Name, condition, after, strings.Join(t.Key, ", "))
		given := slices.Concat([]any{tx.Space}, args, last)
		fit, room := 0, int64(walkBytes)
		for _, bytes := range Column[int64](tx, "SELECT "+size+from, append(given, walkRows)...) {
			if room -= bytes; room < 0 && fit > 0 {
				break
			}
			fit++
		}
		rows := tx.Query("SELECT "+strings.Join(t.Columns, ", ")+from, append(given, fit)...)
		for _, row := range rows {
			if err := visit(row.values); err != nil {
				return err
			}
		}
		if len(rows) == 0 || len(key) == 0 {
			return nil
		}
		after, last = fmt.Sprintf(" AND (%s) > (?%s)", strings.Join(key, ", "), strings.Repeat(", ?", len(key)-1)), nil
		for _, column := range key {
			last = append(last, rows[len(rows)-1].values[slices.Index(t.Columns, column)])
		}
	}
}

// IsConflict reports whether a write failed because a row's key was taken.
func IsConflict(err error) bool {
	const uniqueViolation = "23505"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code == uniqueViolation
	}
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == sqlite3.SQLITE_CONSTRAINT
}
