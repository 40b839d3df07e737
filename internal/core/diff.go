package core

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Diff is the unified difference between two texts, or "" if there is none. It is
// anchored, since a search for the shortest one gives up after some fifty changes.
func Diff(fromLabel, from, toLabel, to string) string {
	_, unified, _ := strings.Cut(string(diff.Diff(fromLabel, []byte(from), toLabel, []byte(to))), "\n")
	return unified
}
