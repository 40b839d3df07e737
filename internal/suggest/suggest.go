// Package suggest finds the name that a caller probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the closest of names to a mistyped word, or "" if none is close.
func Nearest(word string, names []string) (nearest string) {
	const longestName = 100
	if word == "" || len(word) > longestName {
		return ""
	}
	word = strings.ToLower(word)
	best := max(2, len(word)/3) + 1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, name)
		if len(word) > 2 && len(name) > 2 && (strings.Contains(name, word) || strings.Contains(word, name)) {
			distance = min(distance, 2)
		}
		// People seldom mistype the first letter, so it settles a tie.
		closer := distance < best || distance == best && nearest != "" && nearest[0] != word[0] && strings.HasPrefix(name, word[:1])
		if closer && distance < max(len(word), len(name)) {
			nearest, best = name, distance
		}
	}
	return nearest
}
