package setup

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"rota/api"
	"rota/internal/harness"
)

// A hook's definition must never change: Codex voids its approval if it does.
const (
	hookTimeout = 10 * time.Second
	exitTimeout = 3 * time.Second // the user is waiting for the client to stop
	waitTimeout = 7 * 24 * time.Hour
)

type hook struct {
	event string
	handler
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
	Name    string `json:"name,omitempty"` // what Gemini CLI shows while it runs

	// Claude Code runs such a hook in the background, and starts a turn when it exits with 2.
	AsyncRewake   bool   `json:"asyncRewake,omitempty"`
	RewakeMessage string `json:"rewakeMessage,omitempty"`
	RewakeSummary string `json:"rewakeSummary,omitempty"`
}

type server struct {
	Command    string            `json:"command"`
	Args       []string          `json:"args"`
	Env        map[string]string `json:"env,omitempty"`
	AlwaysLoad bool              `json:"alwaysLoad,omitempty"`
}

func (t Target) server() server { return server{Command: t.Program, Args: []string{"mcp"}} }

// hooks have no matcher, so that a later rota can attend to other tools under the same definition.
func (t Target) hooks(h harness.Harness) []hook {
	unit, name := time.Second, ""
	if h == (harness.Gemini{}) {
		unit, name = time.Millisecond, "rota"
	}
	run := func(flags string, timeout time.Duration) handler {
		return handler{Type: "command", Command: shellquote.Join(t.Program) + " hook " + h.Name() + flags, Timeout: int64(timeout / unit), Name: name}
	}
	var hooks []hook
	for _, binding := range h.Events() {
		moment, entry := binding.Moment, run("", hookTimeout)
		switch {
		case moment == api.MomentEnd || moment == api.MomentInterrupted:
			entry = run("", exitTimeout)
		case moment == api.MomentTurnEnd && t.Park && !h.Supports().Wake:
			entry = run(" --park", waitTimeout)
		}
		hooks = append(hooks, hook{binding.Event, entry})
		// At the prompt too, because no event follows when the user interrupts a turn.
		if h.Supports().Wake && (moment == api.MomentStart || moment == api.MomentPrompt || moment == api.MomentTurnEnd) {
			waiter := run(" --wake", waitTimeout)
			waiter.AsyncRewake, waiter.RewakeMessage, waiter.RewakeSummary = true, "From rota:", "Woken by rota"
			hooks = append(hooks, hook{binding.Event, waiter})
		}
	}
	return hooks
}

// isRotaHook recognises what setup wrote, wherever the program was then, and not a command
// of the user's that merely includes it.
func isRotaHook(command string) bool {
	words, err := shellquote.Split(command)
	return err == nil && len(words) >= 3 && len(words) <= 4 && isRota(words[0]) && words[1] == "hook"
}

func isRota(program string) bool { return strings.HasPrefix(filepath.Base(program), "rota") }
