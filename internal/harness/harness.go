// Package harness knows how Claude Code, Codex and Gemini CLI talk to a hook, and how a process
// that one of them started finds its session. It holds no rule of rota's.
//
// A hook runs after every tool call of every agent, so nothing here runs at initialisation.
package harness

import (
	"fmt"
	"strings"

	"rota/api"
)

// Harness adapts one agent client.
type Harness interface {
	// Name is the client's program, and the stem of its agents' handles.
	Name() string
	// Title is the client's name for people.
	Title() string
	// Supports says what rota can do in this client.
	Supports() Support
	// Events lists the client's hook events that rota listens to, in the order of a session.
	Events() []Binding

	// describe fills in what is particular to the client.
	describe(*Event, *payload)
	// answer is the JSON that the client reads as a.
	answer(Event, Answer) output
	// session reads from a child's environment whether this client is above it, and which session.
	session(getenv func(string) string) (id string, inside bool)
	// runs reports whether p is the client itself.
	runs(p process, getenv func(string) string) bool
	// headless reports whether the client p runs one prompt and exits. Only a hook can tell.
	headless(p process, getenv func(string) string) bool
}

// Support is what differs between clients in the eyes of a user.
type Support struct {
	// Wake: an idle session can be woken. Without it, mail waits for the next turn or a parked hook.
	Wake bool
	// GitAuthor: a hook can set the git author of the session's shell.
	GitAuthor bool
	// GitHooks: git's own hooks run in the session's shell.
	GitHooks bool
}

// Binding ties a client's name for an event to its meaning.
type Binding struct {
	Event  string
	Moment api.Moment
}

// All returns every harness.
func All() []Harness { return []Harness{Claude{}, Codex{}, Gemini{}} }

// Named returns the harness with that name.
func Named(name string) (Harness, error) {
	var names []string
	for _, h := range All() {
		if h.Name() == name {
			return h, nil
		}
		names = append(names, h.Name())
	}
	return nil, fmt.Errorf("unknown harness %q: choose one of %s", name, strings.Join(names, ", "))
}
