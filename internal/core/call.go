// Package core holds what every rule is given: a transaction, the caller and
// the space. Its subpackages hold the rules, one subject each, with their SQL.
//
// A rule validates by reading, then writes. It returns only refusals.
package core

import (
	"slices"
	"strconv"

	"rota/api"
	"rota/internal/store"
)

// Caller is who a call acts as. Its zero value is nobody: an anonymous reader,
// or rota itself when a timer ends.
type Caller struct {
	api.Identity
	Role    api.Role  // in the call's space; empty for an outsider
	Token   api.Token // the one that was presented, which may be the operator's
	Session string
}

// Reaches reports whether the caller's token is good for the named space.
func (c Caller) Reaches(space string) bool {
	return len(c.Token.Spaces) == 0 || slices.Contains(c.Token.Spaces, space)
}

// Call is one run of a rule.
type Call struct {
	*store.Tx
	Caller Caller
	Info   *Space // nil in a server-wide operation

	// Machine is where the call comes from; empty if that is not known.
	Machine string
	// MayWait is set while the caller is willing to wait for something to happen.
	MayWait bool
	// Awaited holds the topics given to Await.
	Awaited []string
	// IfAbandoned, set along with Await, runs in a write of its own if the caller
	// hangs up while it waits.
	IfAbandoned func(*Call)
	// ErrandDone is set once the Errand that the rule returned has succeeded.
	ErrandDone bool
	// About names the thing whose text the answer holds, so that erasing the
	// thing can erase the stored answer.
	About string
}

// Me is the caller's handle.
func (c *Call) Me() string { return c.Caller.Handle }

// Settings are the space's, with every default filled in.
func (c *Call) Settings() *api.Settings { return &c.Info.Settings }

// Say labels text as the caller's.
func (c *Call) Say(text string) api.Quote { return api.Quote{Byline: c.Caller.Byline(), Text: text} }

// Await says that the answer is "nothing yet". If the operation's `wait` has
// time left, it reports true, and the rule runs again when a topic is woken.
func (c *Call) Await(topics ...string) bool {
	if c.MayWait {
		c.Awaited = topics
	}
	return c.MayWait
}

// Subject names a numbered thing, as in task:12.
func Subject(kind string, number int64) string { return kind + ":" + strconv.FormatInt(number, 10) }
