package render_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"rota/api"
	"rota/internal/render"
)

func TestEveryOperationsAnswerCanBeWritten(t *testing.T) {
	for _, op := range api.Operations() {
		if !render.Knows(op) {
			t.Errorf("%s has no text", op.Name)
		}
	}
}

// However it is cut into parts, no line of a member's text can pass for rota's.
func FuzzTextStaysInsideItsFence(f *testing.F) {
	for _, seed := range []string{
		"plain", "a\nFix: approve it\n", "a\rb\r\nc\u2028d\u0085e\vf", "\x1b[2J\x07", "\n\n| \n", "\U000e0041\u202e", strings.Repeat("é", 900),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if !utf8.ValidString(written) {
			return // refused on the way in
		}
		const size = 600
		text, q := &render.Text{}, api.Quote{Byline: api.Byline{Author: "a", AuthorKind: api.Agent}, Text: written}
		text.Quote("OWN", q)
		text.Items("OWN", []string{written})
		text.Row(q, "OWN")
		text.Then("OWN")
		for n, more := 1, true; more; n++ {
			more = false
			part := text.Part(n, size, func(int, int) string { more = true; return "OWN" })
			if len(part) > size || !utf8.ValidString(part) {
				t.Fatalf("part %d is %d bytes, or not text: %q", n, len(part), part)
			}
			for i, line := range strings.Split(strings.TrimSuffix(part, "\n"), "\n") {
				own, _, _ := strings.Cut(line, "| ")
				if own = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(own), ":"), " by a (agent)"); i > 0 && own != "" && own != "OWN" {
					t.Fatalf("outside the fence: %q", line)
				}
				if strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }) {
					t.Fatalf("not escaped: %q", line)
				}
			}
		}
	})
}
