package store

import (
	"context"
	"database/sql"
	"embed"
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

// migrate brings the database to this binary's format, then closes db.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	defer func() { _ = db.Close() }()
	first := goose.NewGoMigration(1, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		return createSchema(ctx, tx, dialect)
	}}, nil)
	provider, err := goose.NewProvider(dialect, db, nil, append(options,
		goose.WithGoMigrations(first), goose.WithTableName("format_versions"), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; stored > known {
		return fmt.Errorf("the store has format %d, and this rota reads up to %d: install a newer rota", stored, known)
	}
	_, err = provider.Up(ctx)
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
