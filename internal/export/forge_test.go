package export_test

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/note"

	"rota/internal/local"
	. "rota/internal/rotatest"
)

// line is a record, read and written here from the documented format alone.
type line struct {
	N    int            `json:"n"`
	Type string         `json:"type"`
	Data map[string]any `json:"data"`
	Sum  string         `json:"sum"`
}

func parse(t testing.TB, file []byte) (lines []line) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(file))
	decoder.UseNumber()
	for decoder.More() {
		var l line
		Must(t, decoder.Decode(&l))
		lines = append(lines, l)
	}
	return lines
}

func join(t testing.TB, lines []line) []byte {
	t.Helper()
	var file bytes.Buffer
	for _, l := range lines {
		Must(t, json.NewEncoder(&file).Encode(l))
	}
	return file.Bytes()
}

// resum numbers the lines and makes their sums anew.
func resum(t testing.TB, lines []line) []line {
	t.Helper()
	previous := ""
	for i := range lines {
		encoded, err := json.Marshal(lines[i].Data)
		Must(t, err)
		data := jsontext.Value(encoded)
		Must(t, data.Canonicalize(jsontext.CanonicalizeRawInts(false)))
		previous = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\n%d\n%s\n%s", previous, i+1, lines[i].Type, []byte(data))))
		lines[i].N, lines[i].Sum = i+1, previous
	}
	return lines
}

// resign makes the lines a whole export by a new key, as any other server could.
func resign(t testing.TB, lines []line) []byte {
	t.Helper()
	private, public, err := note.GenerateKey(rand.Reader, "rota")
	Must(t, err)
	signer, err := note.NewSigner(private)
	Must(t, err)
	sign := func(text string) string {
		signed, err := note.Sign(&note.Note{Text: text}, signer)
		Must(t, err)
		return string(signed)
	}
	header, last := lines[0].Data, len(lines)-1
	checkpoint, _, _ := strings.Cut(header["checkpoint"].(string), "\n\n")
	header["key"], header["checkpoint"] = public, sign(checkpoint+"\n")
	name := header["space"].(map[string]any)["name"]
	lines[last].Data["note"] = sign(fmt.Sprintf("rota-export/%s\n%d\n%s\n", name, last, resum(t, lines)[last-1].Sum))
	return join(t, resum(t, lines))
}

func first(lines []line, recordType string) int {
	for i, l := range lines {
		if l.Type == recordType {
			return i
		}
	}
	panic("no record of type " + recordType)
}

// database opens a team's SQLite file, as whoever has the machine can.
func database(team *Team) *sql.DB {
	team.Helper()
	db, err := sql.Open("sqlite", team.Config.Home.Path(local.DatabaseFile)+"?_pragma=busy_timeout(60000)")
	Must(team, err)
	team.Cleanup(func() { _ = db.Close() })
	return db
}
