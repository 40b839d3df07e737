package store

// lockSpace makes a PostgreSQL transaction a space's only writer.
const lockSpace = `SELECT pg_advisory_xact_lock(hashtext('rota'), ?)`

// Lock is In for a server-wide write that goes on in a space: it also becomes
// that space's only writer. No space's writer waits for the server-wide one, so
// the two cannot deadlock.
func (tx *Tx) Lock(space int64) *Tx {
	if _, ownLanes := tx.batch.db.(*postgresDB); ownLanes {
		tx.Exec(lockSpace, space)
		tx.Forget()
	}
	return tx.In(space)
}
