package importer

import (
	"os"
	"slices"
	"testing"

	"rota/api"
)

// Any file is either refused with its line, or yields an order with no loop.
func FuzzExport(f *testing.F) {
	for _, name := range []string{"testdata/beads.jsonl", "testdata/github.json"} {
		content, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Add(`[[{"id":"a","dependencies":[{"depends_on_id":"a","type":"parent-child"}]}]]]`)
	f.Fuzz(func(t *testing.T, content string) {
		e, err := read(content)
		if err != nil {
			if api.CodeOf(err) != api.Invalid {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		known := func(source string) bool { return e.bySource[source] != nil }
		after, _ := order(e.issues, known, known)
		for source, prerequisites := range after {
			for _, p := range prerequisites {
				if p == source || slices.Contains(reachable(after, p), source) {
					t.Fatalf("%s waits for itself through %s", source, p)
				}
			}
		}
	})
}
