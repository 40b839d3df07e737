package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

// schema is the first format version, one file a subject, in SQLite's dialect.
// A file named *.sqlite3.sql or *.postgres.sql is for that database alone.
//
//go:embed schema/*.sql
var schema embed.FS

// A migration makes one format version from the one before.
type migration func(context.Context, *sql.Tx, goose.Dialect) error

// migrations are in order of version, from 1. A released one never changes.
var migrations = []migration{createSchema}

// migrate brings the database to this binary's format, then closes db.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	defer func() { _ = db.Close() }()
	// All the steps are one migration to goose, so that a failure leaves the format that the older rota reads.
	known := int64(len(migrations))
	upgrade := goose.NewGoMigration(known, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return runSteps(ctx, tx, dialect) }}, nil)
	provider, err := goose.NewProvider(dialect, db, nil, append(options,
		goose.WithGoMigrations(upgrade), goose.WithTableName("format_versions"), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return postgresError(err)
	}
	switch {
	case stored == known:
		return nil
	case stored > known:
		return fmt.Errorf("the store has format %d, and this rota reads up to %d: install a newer rota", stored, known)
	case stored > 0 && dialect == goose.DialectSQLite3:
		if err := keepCopy(ctx, db, stored); err != nil {
			return fmt.Errorf("the store is unchanged, because the backup before its upgrade failed: %w", err)
		}
	}
	_, err = provider.Up(ctx)
	if failed, ok := errors.AsType[*goose.PartialError](err); ok {
		return fmt.Errorf("the store is unchanged, because bringing it from format %d to %d failed: %w", stored, known, failed.Err)
	}
	return err
}

func runSteps(ctx context.Context, tx *sql.Tx, dialect goose.Dialect) error {
	var stored int
	err := tx.QueryRowContext(ctx, `SELECT MAX(version_id) FROM format_versions`).Scan(&stored)
	for ; err == nil && stored < len(migrations); stored++ {
		err = migrations[stored](ctx, tx, dialect)
	}
	if err == nil && dialect == goose.DialectSQLite3 {
		_, err = tx.ExecContext(ctx, plannerStatistics)
	}
	return err
}

// plannerStatistics tell SQLite what a large store looks like, whatever this one
// holds, so that plans are the same at every size. Left to guess, it takes
// "space = ?" to match ten rows, and reads all of a space to spare an index.
const plannerStatistics = `
	ANALYZE sqlite_schema;
	DELETE FROM sqlite_stat1;
	INSERT INTO sqlite_stat1 (tbl, idx, stat)
	SELECT t.name, IIF(i.origin = 'pk' AND t.wr, t.name, i.name), IIF(i.partial, '100000 ', '10000000 ') || (
		SELECT group_concat(CASE
			WHEN c.seqno = (SELECT MAX(seqno) FROM pragma_index_info(i.name)) AND i."unique" THEN 1
			WHEN c.name = 'space' THEN IIF(i.partial, 10000, 1000000)
			WHEN c.name = 'state' AND c.seqno = 1 OR c.name = 'ready' AND c.seqno = 2 AND NOT i.partial THEN 200000
			ELSE MAX(2, 16 - 4 * c.seqno) END, ' ' ORDER BY c.seqno)
		FROM pragma_index_info(i.name) c)
	FROM pragma_table_list t, pragma_index_list(t.name) i
	WHERE t.schema = 'main' AND t.type = 'table'`

func createSchema(ctx context.Context, tx *sql.Tx, dialect goose.Dialect) error {
	toPostgres := strings.NewReplacer(" WITHOUT ROWID", "", " BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`)
	files, err := fs.Glob(schema, "schema/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files {
		content, err := schema.ReadFile(file)
		if err != nil {
			return err
		}
		ddl := string(content)
		switch _, only, specific := strings.Cut(strings.TrimSuffix(file, ".sql"), "."); {
		case specific && only != string(dialect):
			continue
		case !specific && dialect == goose.DialectPostgres:
			ddl = toPostgres.Replace(ddl)
		}
		if _, err := tx.ExecContext(ctx, ddl); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}
