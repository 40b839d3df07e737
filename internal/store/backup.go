package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// ErrNotAFile refuses a backup of PostgreSQL, which has its own tools.
var ErrNotAFile = errors.New("the store is not a SQLite file")

// Backup copies one consistent state of a SQLite store into a file, while
// writes go on.
func (s *Store) Backup(ctx context.Context, path string) error {
	file, isFile := s.db.(*sqliteDB)
	if !isFile {
		return ErrNotAFile
	}
	db, err := sql.Open("sqlite", file.dsn)
	if err != nil {
		return err
	}
	return errors.Join(copyInto(ctx, db, path), db.Close())
}

// keepCopy leaves a SQLite file as it is now beside itself, for the older rota.
func keepCopy(ctx context.Context, db *sql.DB, format int64) error {
	var path string
	if err := db.QueryRowContext(ctx, `SELECT file FROM pragma_database_list WHERE name = 'main'`).Scan(&path); err != nil {
		return err
	}
	return copyInto(ctx, db, fmt.Sprintf("%s.format-%d.backup", path, format))
}

// copyInto leaves a whole copy that only its user can read, or none.
func copyInto(ctx context.Context, db *sql.DB, path string) error {
	err := os.WriteFile(path, nil, 0o600)
	if err == nil {
		_, err = db.ExecContext(ctx, `VACUUM INTO ?`, path)
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return sqliteError(err)
}
