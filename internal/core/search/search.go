// Package search gives each thing of a space its place in a text index.
package search

import (
	"strings"

	"rota/internal/core"
)

// Kind is a kind of thing that can be found. Higher kinds are listed first.
type Kind int

// The kinds of thing.
const (
	Posts Kind = iota
	Documents
	Tasks
)

var indexes = [...]string{Posts: "search_posts", Documents: "search_documents", Tasks: "search_tasks"}

// Place names a thing that was found.
type Place struct {
	Kind   Kind
	Number int64
}

// An id in an index is a space and a number, so that one range scan stays within a space.
const (
	numberBits = 36
	lastNumber = 1<<numberBits - 1
)

func id(c *core.Call, number int64) int64 { return c.Space<<numberBits | number }

// Add makes a thing findable by its texts.
func Add(c *core.Call, kind Kind, number int64, texts ...string) {
	c.Index(indexes[kind], id(c, number), strings.Join(texts, " "))
}

// Remove erases a thing from its index.
func Remove(c *core.Call, kind Kind, number int64) { c.Unindex(indexes[kind], id(c, number)) }

// Find returns up to limit places, of kinds from high down to low and newest
// first within each, whose text has every word of the query, and the marks.
func Find(c *core.Call, query string, low, high Kind, limit int, marks ...string) (places []Place) {
	for kind := high; kind >= low && len(places) < limit; kind-- {
		for _, found := range c.Match(indexes[kind], query, id(c, 0), id(c, lastNumber), limit-len(places), marks...) {
			places = append(places, Place{kind, found & lastNumber})
		}
	}
	return places
}

// Clear erases a whole space from the indexes.
func Clear(c *core.Call) {
	for _, index := range indexes {
		c.UnindexRange(index, id(c, 0), id(c, lastNumber))
	}
}
