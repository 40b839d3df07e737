package setup

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rota/internal/harness"
)

// State is how far a client is set up in one target.
type State struct {
	Installed bool     // some of rota's entries are there
	Parked    bool     // it waits for mail in the end-of-turn hook
	Stale     []string // the files in which setup would add or update something
	// Unapproved: the client is known to skip rota's hooks until the user approves them. Only Codex records that.
	Unapproved bool
}

// Present reports whether the user has the client: its program, or its configuration.
func (t Target) Present(h harness.Harness) bool {
	t.Project = ""
	_, noProgram := exec.LookPath(h.Name())
	_, noFolder := os.Stat(t.folder(h))
	return noProgram == nil || noFolder == nil
}

// Check reads the state of h, and changes nothing.
func (t Target) Check(h harness.Harness) (State, error) {
	removals, err := t.Remove(h)
	if err != nil || len(removals) == 0 {
		return State{}, err
	}
	state := State{Installed: true}
	for _, change := range removals {
		state.Parked = state.Parked || slices.ContainsFunc(change.Removed, func(note string) bool { return strings.HasSuffix(note, " --park") })
	}
	t.Park = state.Parked
	additions, err := t.Install(h)
	for _, change := range additions {
		state.Stale = append(state.Stale, change.Path)
	}
	if err == nil && h == (harness.Codex{}) {
		state.Unapproved, err = t.codexApprovedNothing()
	}
	return state, err
}

// Ignored says why h would skip its whole file of hooks without a word, or is empty.
// Gemini CLI allows comments, and complains of the rest by itself.
func (t Target) Ignored(h harness.Harness) string {
	path := t.files(h)[0].path
	content, _ := os.ReadFile(path) // setup writes one that is missing
	text, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
	switch {
	case h == harness.Gemini{}:
	case len(bytes.TrimSpace(text)) > 0 && !json.Valid(text):
		return h.Title() + " runs no hook in " + path + " while it has a comment or a trailing comma"
	case marked && h == harness.Codex{}:
		return h.Title() + " runs no hook in " + path + " while it starts with a byte order mark"
	}
	return ""
}

// Codex files each approval in the user's configuration, under the path of the hooks' file.
func (t Target) codexApprovedNothing() (bool, error) {
	hooks := t.files(harness.Codex{})[0].path
	resolved, _ := filepath.EvalSymlinks(hooks) // a missing file is reported as stale
	t.Project = ""
	content, _ := os.ReadFile(filepath.Join(t.folder(harness.Codex{}), "config.toml")) // with no file, nothing is approved
	config, err := parseCodexConfig(bytes.TrimPrefix(content, []byte(byteOrderMark)))
	for key, approval := range config.Hooks.State {
		if approval.TrustedHash != "" && (strings.HasPrefix(key, hooks+":") || strings.HasPrefix(key, resolved+":")) {
			return false, nil
		}
	}
	return true, err
}
