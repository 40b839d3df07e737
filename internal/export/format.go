// Package export writes a space as signed JSON Lines, checks such a file
// without a server, and loads one into a store.
//
// Each line is a numbered record whose sum covers it and the sum before it: a
// header, the journal's events, every other table's rows, the identities that
// they name, and a seal that signs the last sum.
package export

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
)

const format = "rota-export/1"

// The types of record besides the names of tables.
const (
	typeHeader   = "header"
	typeIdentity = "identity"
	typeSeal     = "seal"
)

// The tables that come first, in this order, so that one pass can verify the rest.
const (
	tableEvents      = "events"
	tableCheckpoints = "checkpoints"
	tableVersions    = "doc_versions"
)

// sealText holds the space's name, the number of records before the seal, and
// the sum of the last.
const sealText = "rota-export/%s\n%d\n%s\n"

type record struct {
	N    int64          `json:"n"`
	Type string         `json:"type"`
	Data jsontext.Value `json:"data"`
	Sum  string         `json:"sum"`
}

// chain is the record's sum after previous. It puts the data in canonical form,
// so that neither spacing nor the order of fields counts.
func (r *record) chain(previous string) (string, error) {
	if err := r.Data.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return "", err
	}
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%s\n%d\n%s\n", previous, r.N, r.Type)
	h.Write(r.Data)
	return hex.EncodeToString(h.Sum(nil)), nil
}

type header struct {
	Format     string    `json:"format"`
	Space      api.Space `json:"space"` // with only the settings that were set
	ExportedAt time.Time `json:"exported_at"`
	ExportedBy string    `json:"exported_by"`
	Key        string    `json:"key"`
	Checkpoint string    `json:"checkpoint"` // of all the events that follow
}

type seal struct {
	Note string `json:"note"`
}
