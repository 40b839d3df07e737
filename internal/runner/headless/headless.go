// Package headless starts one unattended run of an agent client, or of any
// command, and reads what it consumes.
package headless

import (
	"fmt"
	"slices"
)

// Runtime is what a run starts.
type Runtime interface {
	// Name is the client's program, or "command".
	Name() string

	// line is the command line. The prompt goes to standard input.
	line(Launch) []string
	// read takes one line of standard output.
	read(m *meter, line []byte)
	// transcripts are the files in which the client counts tokens as it goes.
	transcripts(m *meter) []transcript
}

// Named returns a client's runtime, which gives it extra arguments; or with no
// name, the runtime of the command that the arguments spell.
func Named(name string, args []string) (Runtime, error) {
	all := []Runtime{claude{args}, codex{args}, gemini{args}}
	switch i := slices.IndexFunc(all, func(r Runtime) bool { return r.Name() == name }); {
	case i >= 0:
		return all[i], nil
	case name != "":
		return nil, fmt.Errorf("unknown harness %.40q: choose claude, codex or gemini", name)
	case len(args) == 0:
		return nil, fmt.Errorf("name a harness or a command")
	}
	return command{args}, nil
}

// Program is the executable that a runtime needs.
func Program(r Runtime) string {
	if c, ok := r.(command); ok {
		return c.args[0]
	}
	return r.Name()
}

// IsClient reports whether r is an agent client, which rota's hooks deliver mail into.
func IsClient(r Runtime) bool {
	_, isCommand := r.(command)
	return !isCommand
}
