package core

import (
	"strings"

	"rota/api"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"

// CheckName admits the names that rota shows outside a fence: handles and the
// names of spaces. They can hold no space, markup or path.
func CheckName(field, name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, alphanumeric+"._-") != "" || strings.Trim(name[:1], alphanumeric) != "" {
		return api.Errorf(api.Invalid, "%s cannot be %.70q", field, name).
			WithFix("Use up to 64 lower-case letters, digits and . _ -, starting with a letter or digit.").With("field", field)
	}
	return nil
}

// NameFrom turns a user's or a folder's name into one that CheckName admits,
// or "" if nothing of it is left.
func NameFrom(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !strings.ContainsRune(alphanumeric+"._", r) })
	return Cut(strings.Trim(strings.Join(words, "-"), "._-"), 64)
}
