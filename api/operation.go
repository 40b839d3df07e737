// Package api declares rota's operations and their wire types. HTTP, the CLI,
// MCP, the Go client, OpenAPI and the reference all derive from it.
//
// An input field carries its documentation in a `doc` tag and its constraints
// in an `is` tag:
//
//	required   must be present and not blank
//	min=, max= bounds of a number, characters of a string, or items of a list
//	bytes=     most bytes of a string, in place of max
//	each=      most characters of each string in a list
//	or_one     a list also takes its one item bare
//	enum=a|b   the allowed strings
//	text       the long text that the CLI can read from a file
//
// An int64 numbers something and starts at 1. A string holds 2,000 characters
// and a list 256 items unless its tag says otherwise.
package api

import (
	"reflect"
	"slices"
	"strings"
)

// Who narrows an operation's callers beyond their role in the space.
type Who string

// The kinds of caller that an operation can ask for. The zero value admits any
// identity, and anyone at all to a reader's view of a public space.
const (
	Anyone      Who = "anyone"       // needs no token
	Members     Who = "members"      // not the outside readers of a public space
	Named       Who = "named"        // members, except an unnamed writer
	People      Who = "people"       // never an agent
	ServerOwner Who = "server owner" // the person who first started the server
)

// Request size limits, in bytes.
const (
	MaxRequest      = 1 << 20
	MaxLargeRequest = 64 << 20
)

// Spec describes one operation. Besides the fields of In, an operation in a
// space takes `space`, and a write takes `idempotency_key`.
type Spec struct {
	Name    string
	Summary string
	Verb    string   // a shorter CLI command for it
	Tool    string   // the MCP tool that runs it, other than call
	Example string   // CLI arguments after the command's name
	Args    []string // input fields that the CLI also takes by position
	Role    Role     // the lowest role in the space; empty if server-wide
	Who     Who
	Write   bool
	Large   bool // takes up to MaxLargeRequest
	Secret  bool // its answer holds a secret
	In, Out reflect.Type
}

// InSpace reports whether the operation acts within one space.
func (s *Spec) InSpace() bool { return s.Role != "" }

// MaxBytes is the size of the largest request that the operation takes.
func (s *Spec) MaxBytes() int {
	if s.Large {
		return MaxLargeRequest
	}
	return MaxRequest
}

// Op is an operation with its input and output types.
type Op[In, Out any] struct{ *Spec }

var declared = make([]*Spec, 0, 160)

func declare[In, Out any](s Spec) Op[In, Out] {
	s.In, s.Out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	declared = append(declared, &s)
	return Op[In, Out]{&s}
}

// Operations lists every operation, by name.
func Operations() []*Spec {
	return slices.SortedFunc(slices.Values(declared), func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) })
}

// Find returns the named operation, or nil.
func Find(name string) *Spec {
	for _, s := range declared {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// None is the input of an operation that takes no fields.
type None struct{}
