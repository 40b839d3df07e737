package harness

import (
	"path/filepath"
	"slices"
	"strings"

	"rota/api"
)

// Codex is the Codex CLI.
type Codex struct{}

// Name implements Harness.
func (Codex) Name() string { return "codex" }

// Title implements Harness.
func (Codex) Title() string { return "Codex" }

// Supports implements Harness.
func (Codex) Supports() Support { return Support{GitHooks: true} }

// Events implements Harness.
func (Codex) Events() []Binding {
	return []Binding{
		{"SessionStart", api.MomentStart}, {"UserPromptSubmit", api.MomentPrompt}, {"PreToolUse", api.MomentBeforeTool}, {"PostToolUse", api.MomentAfterTool},
		{"Stop", api.MomentTurnEnd}, {"Interrupt", api.MomentInterrupted}, {"SessionEnd", api.MomentEnd},
	}
}

func (Codex) describe(event *Event, p *payload) {
	// No hook follows a tool that failed, so the one before it delivers too.
	event.Receives = event.Receives || event.Moment == api.MomentBeforeTool
	switch p.ToolName {
	case "apply_patch":
		event.Tool.Edits = patchedFiles(p.argument("command"))
	case "Bash":
		event.Tool.Command = p.argument("command")
		// The client applies such a command itself, as a patch.
		if strings.HasPrefix(event.Tool.Command, "apply_patch") {
			event.Tool.Edits = patchedFiles(event.Tool.Command)
		}
	}
	if name, ok := strings.CutPrefix(p.ToolName, "mcp__rota__"); ok {
		event.Tool.Rota = p.rotaTool(name)
	}
}

// patchedFiles lists the files that a patch adds, changes, deletes or moves to.
func patchedFiles(patch string) []string {
	var paths []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

func (Codex) answer(event Event, answer Answer) output {
	if event.Moment == api.MomentTurnEnd {
		return output{Decision: "block", Reason: answer.Text}
	}
	return eventOutput(event, answer)
}

func (Codex) session(getenv func(string) string) (string, bool) {
	id := getenv("CODEX_SESSION_ID")
	return id, id != ""
}

func (Codex) runs(p process, _ func(string) string) bool {
	name := filepath.Base(p.program())
	return name == "codex" || strings.HasPrefix(name, "codex-x86_64") || strings.HasPrefix(name, "codex-aarch64")
}

func (Codex) headless(p process, _ func(string) string) bool {
	return slices.Contains(p.args, "exec") || slices.Contains(p.args, "e")
}
