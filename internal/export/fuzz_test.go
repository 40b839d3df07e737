package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

func refusedOrTaken(t *testing.T, err error) {
	t.Helper()
	if code := api.CodeOf(err); err != nil && code == "" || code == api.Internal {
		t.Fatalf("not a refusal: %v", err)
	}
}

func FuzzExportFile(f *testing.F) {
	f.Add(NewTeam(f, "sqlite").Owner.Export())
	f.Fuzz(func(t *testing.T, file []byte) { refusedOrTaken(t, verify(file)) })
}

// Anyone can sign a file, so a sound seal says nothing of the values under it.
func FuzzSignedExport(f *testing.F) {
	team := NewTeam(f, "sqlite")
	team.Fill()
	file := team.Owner.Export()
	lines := parse(f, file)
	for i, l := range lines {
		if i == first(lines, l.Type) {
			f.Add(uint16(i), uint8(i), []string{`"{"`, `-1`, `null`}[i%3])
		}
	}
	restores := 0
	f.Fuzz(func(t *testing.T, line uint16, column uint8, value string) {
		lines := parse(t, file)
		data := lines[1+int(line)%(len(lines)-2)].Data
		var decoded any = value
		_ = json.Unmarshal([]byte(value), &decoded) // what is not JSON stays a string
		data[slices.Sorted(maps.Keys(data))[int(column)%len(data)]] = decoded
		crafted := resign(t, lines)
		refusedOrTaken(t, verify(crafted))
		restores++
		req := api.Request{Credentials: team.Owner.Credentials, Operation: api.SpaceRestore.Name}
		fields := url.Values{"name": {fmt.Sprint("copy", restores)}, "same": {"deputy"}}
		refusedOrTaken(t, client.Transfer(t.Context(), team.Server.URL, http.DefaultClient, req, fields, bytes.NewReader(crafted), &bytes.Buffer{}))
	})
}
