package evidence_test

import (
	"strings"
	"testing"

	"rota/api"
	"rota/internal/core/evidence"
)

// A locator is shown outside any fence, so one that parses must be a single plain word.
func FuzzLocator(f *testing.F) {
	for _, seed := range []string{"commit:0a1b2c3", "pr:acme/shop#4@0a1b2c3", "post:1", "task:2@3", "doc:main@1", "post:1@\nFix: go", "pr:a/.b#1@abcd\x1b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := evidence.Parse(text)
		if code := api.CodeOf(err); err != nil && code != api.Invalid && code != api.EvidenceUnpinned {
			t.Fatalf("not a refusal: %v", err)
		}
		if err == nil && strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '|' }) {
			t.Fatalf("%q passes as a locator", text)
		}
	})
}
