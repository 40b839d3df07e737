package web

import (
	"maps"
	"slices"
)

// Patterns lists the address of every page.
func Patterns() []string { return slices.Sorted(maps.Keys(pages)) }
