package store

import (
	"context"
	"database/sql"
	"errors"
)

// ErrNotAFile refuses a backup of PostgreSQL, which has its own tools.
var ErrNotAFile = errors.New("the store is not a SQLite file")

// Backup copies one consistent state of a SQLite store into an empty file,
// while writes go on.
func (s *Store) Backup(ctx context.Context, path string) error {
	file, isFile := s.db.(*sqliteDB)
	if !isFile {
		return ErrNotAFile
	}
	db, err := sql.Open("sqlite", file.dsn)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", path)
	return errors.Join(sqliteError(err), db.Close())
}
