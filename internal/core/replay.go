package core

import (
	"time"

	"rota/internal/store"
)

// ReplayRetention is how long an idempotency key is remembered.
const ReplayRetention = 24 * time.Hour

// Replay is the stored first answer to a write.
type Replay struct {
	InputHash []byte
	Answer    []byte
}

// FindReplay looks up one of the caller's idempotency keys.
func (c *Call) FindReplay(key string) (r Replay, found bool) {
	found = c.Get(`SELECT input, answer FROM replays WHERE space = ? AND key = ? AND handle = ?`, c.Space, key, c.Me()).Scan(&r.InputHash, &r.Answer)
	return r, found
}

// SaveReplay stores a first answer.
func (c *Call) SaveReplay(key string, r Replay) {
	c.Exec(`INSERT INTO replays (space, key, handle, input, answer, about, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		c.Space, key, c.Me(), r.InputHash, r.Answer, c.About, c.Now)
}

// EraseReplays replaces the stored answers about a subject whose text is erased.
func (c *Call) EraseReplays(subject string, answer []byte) {
	c.Exec(`UPDATE replays SET answer = ? WHERE space = ? AND about = ?`, answer, c.Space, subject)
}

// ExpireReplays forgets old keys in every space, a bounded number at a time,
// and reports whether more remain.
func ExpireReplays(tx *store.Tx) (more bool) {
	const atOnce = 2000
	before := tx.Now.Add(-ReplayRetention)
	more = tx.Get(`SELECT at FROM replays WHERE at <= ? ORDER BY at LIMIT 1 OFFSET ?`, before, atOnce).Scan(&before)
	tx.Exec(`DELETE FROM replays WHERE at <= ?`, before)
	return more
}
