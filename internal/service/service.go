// Package service binds each operation to its rule, and holds the operations
// that span subjects. Each file registers its own subject's.
package service

import (
	"maps"

	"rota/api"
	"rota/internal/core"
)

// Handler runs an operation on a pointer to its input.
type Handler func(c *core.Call, in any) (any, error)

// Handlers maps operations to their rules.
type Handlers map[*api.Spec]Handler

var registered = Handlers{}

// All returns the rules of every operation that needs only the store.
func All() Handlers { return maps.Clone(registered) }

// Bind adds a rule to a set of handlers.
func Bind[In, Out any](h Handlers, op api.Op[In, Out], rule func(*core.Call, *In) (Out, error)) {
	h[op.Spec] = func(c *core.Call, in any) (any, error) { return rule(c, in.(*In)) }
}

func handle[In, Out any](op api.Op[In, Out], rule func(*core.Call, *In) (Out, error)) {
	Bind(registered, op, rule)
}
