package core

import (
	"time"

	"rota/internal/store"
)

// An idempotency key is remembered for a day. A busy server keeps only the
// newest ones, but never for less time than any client retries.
const (
	ReplayRetention = 24 * time.Hour
	ReplaysKept     = 100_000
	ReplayMinimum   = 2 * time.Minute
)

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

// ReplayCutoff is the time up to which keys can be forgotten, in every space,
// and whether there are any.
func ReplayCutoff(tx *store.Tx) (cutoff time.Time, due bool) {
	cutoff = tx.Now.Add(-ReplayRetention)
	var crowdedOut time.Time
	if tx.Get(`SELECT at FROM replays WHERE at > ? ORDER BY at DESC LIMIT 1 OFFSET ?`, cutoff, ReplaysKept).Scan(&crowdedOut) {
		if cutoff = tx.Now.Add(-ReplayMinimum); crowdedOut.Before(cutoff) {
			cutoff = crowdedOut
		}
	}
	return cutoff, tx.Get(`SELECT 1 FROM replays WHERE at <= ? LIMIT 1`, cutoff).Scan()
}

// ExpireReplays forgets keys up to a time, a bounded number at once, and reports
// whether more remain.
func ExpireReplays(tx *store.Tx, cutoff time.Time) (more bool) {
	const atOnce = 2000
	more = tx.Get(`SELECT at FROM replays WHERE at <= ? ORDER BY at LIMIT 1 OFFSET ?`, cutoff, atOnce).Scan(&cutoff)
	tx.Exec(`DELETE FROM replays WHERE at <= ?`, cutoff)
	return more
}
