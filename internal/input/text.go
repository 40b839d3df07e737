package input

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rota/api"
)

// Text reads a file as editors save it: UTF-8 or, with a byte order mark,
// UTF-16, and with either line ending.
func Text(file []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil || !utf8.Valid(decoded) || bytes.IndexByte(decoded, 0) >= 0 {
		return "", api.Errorf(api.Invalid, "the file is not text in UTF-8").WithFix("Save it as UTF-8, without NUL characters.")
	}
	return string(bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n"))), nil
}
