// Package search gives each thing of a space its place in the text index.
package search

import (
	"strings"

	"rota/internal/core"
)

// Kind is a kind of thing that can be found. Higher kinds are listed first.
type Kind int64

// The kinds of thing. These numbers are stored.
const (
	Posts Kind = iota
	Documents
	Tasks
)

// Place orders a space's things by kind, then by number.
type Place int64

// An id in the index is a space, a kind and a number, so that one range scan
// stays within a space.
const (
	numberBits = 36
	placeBits  = numberBits + 3
)

// PlaceOf is a thing's place.
func PlaceOf(kind Kind, number int64) Place { return Place(int64(kind)<<numberBits | number) }

// Kind is the kind of thing at the place.
func (p Place) Kind() Kind { return Kind(p >> numberBits) }

// Number is the number of the thing at the place.
func (p Place) Number() int64 { return int64(p) & (1<<numberBits - 1) }

func id(c *core.Call, p Place) int64 { return c.Space<<placeBits | int64(p) }

// Add makes a thing findable by its texts.
func Add(c *core.Call, kind Kind, number int64, texts ...string) {
	c.Index(id(c, PlaceOf(kind, number)), strings.Join(texts, " "))
}

// Remove erases a thing from the index.
func Remove(c *core.Call, kind Kind, number int64) { c.Unindex(id(c, PlaceOf(kind, number))) }

// Find returns up to limit places, of kinds from high down to low and
// newest first within each, whose text has every word of the query.
func Find(c *core.Call, query string, low, high Kind, limit int) []Place {
	ids := c.Match(query, id(c, PlaceOf(low, 0)), id(c, PlaceOf(high+1, 0))-1, limit)
	places := make([]Place, len(ids))
	for i, found := range ids {
		places[i] = Place(found & (1<<placeBits - 1))
	}
	return places
}

// Clear erases a whole space from the index.
func Clear(c *core.Call) { c.UnindexRange(id(c, 0), id(c, 1<<placeBits-1)) }
