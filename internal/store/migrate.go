package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pressly/goose/v3"
)

// schema is the first format version, one file a subject, in SQLite's dialect.
// A file named *.sqlite3.sql or *.postgres.sql is for that database alone.
//
//go:embed schema/*.sql
var schema embed.FS

// A migration makes one format version from the one before, in one transaction.
type migration func(context.Context, *sql.Tx, goose.Dialect) error

// migrations are in order of version, from 1. A released one never changes.
var migrations = []migration{createSchema}

// migrate brings the database to this binary's format, then closes db.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	defer func() { _ = db.Close() }()
	steps := make([]*goose.Migration, len(migrations))
	for i, step := range migrations {
		steps[i] = goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			err := step(ctx, tx, dialect)
			if err == nil && dialect == goose.DialectSQLite3 {
				_, err = tx.ExecContext(ctx, plannerStatistics)
			}
			return err
		}}, nil)
	}
	provider, err := goose.NewProvider(dialect, db, nil, append(options,
		goose.WithGoMigrations(steps...), goose.WithTableName("format_versions"), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	switch known := int64(len(migrations)); {
	case stored == known:
		return nil
	case stored > known:
		return fmt.Errorf("the store has format %d, and this rota reads up to %d: install a newer rota", stored, known)
	case stored > 0 && dialect == goose.DialectSQLite3:
		if err := keepCopy(ctx, db, stored); err != nil {
			return fmt.Errorf("back up before migrating: %w", err)
		}
	}
	_, err = provider.Up(ctx)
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
			ELSE MAX(2, 16 - 4 * c.seqno) END, ' ' ORDER BY c.seqno)
		FROM pragma_index_info(i.name) c)
	FROM pragma_table_list t, pragma_index_list(t.name) i
	WHERE t.schema = 'main' AND t.type = 'table'`

// keepCopy leaves a SQLite file as it is now beside itself, for the older rota.
func keepCopy(ctx context.Context, db *sql.DB, format int64) error {
	var path string
	if err := db.QueryRowContext(ctx, `SELECT file FROM pragma_database_list WHERE name = 'main'`).Scan(&path); err != nil {
		return err
	}
	path = fmt.Sprintf("%s.format-%d.backup", path, format)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, `VACUUM INTO ?`, path)
	return err
}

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
