package link_test

import (
	"strings"
	"testing"

	"rota/internal/core/link"
)

func FuzzLink(f *testing.F) {
	for _, seed := range []string{"12", "task:3", "other-space/4", "doc:main@2", "/", "a/b/c:", "task:99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if l, ok := link.Parse(text); ok && (l.Number < 0 || strings.ContainsAny(l.Space, "/ \n")) {
			t.Fatalf("%q parses as %+v", text, l)
		}
	})
}
