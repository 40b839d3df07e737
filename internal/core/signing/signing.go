// Package signing keeps the server's Ed25519 key, which signs checkpoints,
// exports and webhooks. It is in the database, so that every node has it.
package signing

import (
	"crypto/ed25519"
	"crypto/rand"

	"rota/internal/store"
)

// Ensure makes the key on the first start. It needs a server-wide write.
func Ensure(tx *store.Tx) {
	if !tx.Get(`SELECT 1 FROM signing_key`).Scan() {
		seed := make([]byte, ed25519.SeedSize)
		_, _ = rand.Read(seed)
		tx.Exec(`INSERT INTO signing_key (seed) VALUES (?)`, seed)
	}
}

// Key is the server's key, which never changes. Use it only if the transaction
// succeeds.
func Key(tx *store.Tx) ed25519.PrivateKey {
	var seed []byte
	if !tx.Get(`SELECT seed FROM signing_key`).Scan(&seed) {
		panic("signing: the server has no key")
	}
	return ed25519.NewKeyFromSeed(seed)
}
