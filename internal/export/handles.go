package export

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"rota/api"
)

// handles collects the identities that a space's rows speak for or give rights to.
type handles map[string]bool

// namesIdentity reports whether a column, or a field of a column's JSON, holds a handle.
func namesIdentity(name string) bool {
	return strings.HasSuffix(name, "_by") && name != "chosen_by" && name != "woken_by" || slices.Contains(handleColumns, name)
}

var handleColumns = []string{
	"actor", "agent", "answerable", "asker", "assignee", "author", "blocked_on", "from", "handle", "high",
	"holder", "last_holder", "low", "member", "offered_to", "owner", "person", "recipient", "sender", "stewards", "to", "watchers",
}

func (h handles) addSpace(s api.Space) {
	for _, handle := range append(slices.Clone(s.Stewards), s.Owner) {
		h[handle] = true
	}
}

// add looks through a value that stands under a name.
func (h handles) add(name string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for field, inner := range v {
			h.add(field, inner)
		}
	case []any:
		for _, inner := range v {
			h.add(name, inner)
		}
	case string:
		if namesIdentity(name) && v != "" {
			h[v] = true
		}
	}
}

// addRow also looks inside columns that hold JSON, but never inside members' text.
func (h handles) addRow(row map[string]any) {
	for column, value := range row {
		if text, isText := value.(string); isText && slices.Contains(jsonColumns, column) {
			value = nil
			_ = json.Unmarshal([]byte(text), &value)
		}
		h.add(column, value)
	}
}

var jsonColumns = []string{"decision", "entry", "envelope", "parts", "watchers", "words"}
