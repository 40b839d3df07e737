package session

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"rota/api"
	"rota/internal/core/identity"
	"rota/internal/store"
)

// Known is who a harness session was found to be, on the whole server.
type Known struct {
	Handle  string
	Lineage string // the same through every resume and clear
	Minted  bool   // rota chose the handle, for this session alone
	// Bound is false while the session shows a key that leads elsewhere or nowhere.
	Bound bool
}

// keys has the id first: it says more than a process, which may switch conversations.
func keys(ref api.SessionRef) (digests []string) {
	for _, key := range []struct{ scope, value string }{{"id", ref.ID}, {"process on " + ref.Machine, ref.Process}} {
		if key.value != "" {
			sum := sha256.Sum256([]byte(ref.Harness + "\n" + key.scope + "\n" + key.value))
			digests = append(digests, hex.EncodeToString(sum[:16]))
		}
	}
	return digests
}

// Lookup finds a session by the first of its keys that is known.
func Lookup(tx *store.Tx, ref api.SessionRef) (known Known, found bool) {
	bound := true
	for _, digest := range keys(ref) {
		var k Known
		exists := tx.Get(`SELECT handle, lineage, minted FROM session_keys WHERE digest = ?`, digest).Scan(&k.Handle, &k.Lineage, &k.Minted)
		if exists && !found {
			known, found = k, true
		}
		bound = bound && exists && k == known
	}
	known.Bound = bound
	return known, found
}

// Bind makes every key of a session lead to known, which starts a lineage if it
// has none. It needs a server-wide transaction.
func Bind(tx *store.Tx, ref api.SessionRef, known Known) {
	digests := keys(ref)
	if known.Lineage == "" {
		known.Lineage = digests[0]
	}
	for _, digest := range digests {
		tx.Exec(`INSERT INTO session_keys (digest, handle, lineage, minted) VALUES (?, ?, ?, ?)
			ON CONFLICT (digest) DO UPDATE SET handle = excluded.handle, lineage = excluded.lineage, minted = excluded.minted`,
			digest, known.Handle, known.Lineage, known.Minted)
	}
}

// Mint returns a handle such as claude-3 that was never used. It needs a server-wide transaction.
func Mint(tx *store.Tx, harness string) string {
	for {
		handle := harness + "-" + strconv.FormatInt(tx.NextNumber("sessions/"+harness), 10)
		if _, taken := identity.Find(tx, handle); !taken {
			return handle
		}
	}
}
