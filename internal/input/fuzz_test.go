package input

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzSavedFile(f *testing.F) {
	for _, seed := range []string{"a\r\nb", "\ufeffa", "\xff\xfea\x00\r\x00\n\x00", "\xfe\xff\xd8\x00", "\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if text, err := Text(file); err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
			t.Fatalf("%q passes as the text %q", file, text)
		}
	})
}
