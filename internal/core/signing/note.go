package signing

import (
	"crypto/ed25519"
	"errors"

	"golang.org/x/mod/sumdb/note"

	"rota/internal/store"
)

const keyName = "rota"

// Signer writes signed notes with the server's key.
type Signer struct {
	note.Verifier
	PublicKey string // as Open takes it
	key       ed25519.PrivateKey
}

// NewSigner reads the server's key.
func NewSigner(tx *store.Tx) Signer {
	s := Signer{key: Key(tx)}
	// Neither call can fail with a real key and this name.
	s.PublicKey, _ = note.NewEd25519VerifierKey(keyName, s.key.Public().(ed25519.PublicKey))
	s.Verifier, _ = note.NewVerifier(s.PublicKey)
	return s
}

// Sign implements note.Signer.
func (s Signer) Sign(message []byte) ([]byte, error) { return ed25519.Sign(s.key, message), nil }

// Note signs lines of rota's own text.
func (s Signer) Note(text string) string {
	signed, err := note.Sign(&note.Note{Text: text}, s)
	if err != nil {
		panic(err) // the text does not end in a newline
	}
	return string(signed)
}

// Open returns the text of a note that was signed with the public key.
func Open(signed, publicKey string) (string, error) {
	verifier, err := note.NewVerifier(publicKey)
	if err != nil || verifier.Name() != keyName {
		return "", errors.New("the key is malformed")
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return "", errors.New("the signature is not good")
	}
	return opened.Text, nil
}
