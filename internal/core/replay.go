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

// replays holds, by key and then by handle, what the transaction has looked up.
func (c *Call) replays() map[string]map[string]Replay {
	return store.Memo(c.Tx, "replays", func() map[string]map[string]Replay { return map[string]map[string]Replay{} })
}

// FindReplay looks up the idempotency key that the caller's write was queued
// with. The same query serves the requests that share the transaction.
func (c *Call) FindReplay(key string) (r Replay, found bool) {
	known := c.replays()
	if _, looked := known[key]; !looked {
		keys := c.GroupKeys()
		for _, k := range keys {
			known[k] = nil
		}
		among, args := store.Among(keys)
		for _, row := range c.Query(`SELECT key, handle, input, answer FROM replays WHERE key IN `+among+` AND space = ?`, append(args, c.Space)...) {
			var k, handle string
			var stored Replay
			row.Scan(&k, &handle, &stored.InputHash, &stored.Answer)
			if known[k] == nil {
				known[k] = map[string]Replay{}
			}
			known[k][handle] = stored
		}
	}
	r, found = known[key][c.Me()]
	return r, found
}

// SaveReplay stores a first answer.
func (c *Call) SaveReplay(key string, r Replay) {
	c.Exec(`INSERT INTO replays (space, key, handle, input, answer, about, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		c.Space, key, c.Me(), r.InputHash, r.Answer, c.About, c.Now)
	delete(c.replays(), key)
}

// EraseReplays replaces the stored answers about a subject whose text is erased.
func (c *Call) EraseReplays(subject string, answer []byte) {
	c.Exec(`UPDATE replays SET answer = ? WHERE space = ? AND about = ?`, answer, c.Space, subject)
	clear(c.replays())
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
