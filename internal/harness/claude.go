package harness

import (
	"path/filepath"
	"strconv"
	"strings"

	"rota/api"
)

// Claude is Claude Code.
type Claude struct{}

// Name implements Harness.
func (Claude) Name() string { return "claude" }

// Title implements Harness.
func (Claude) Title() string { return "Claude Code" }

// Supports implements Harness.
func (Claude) Supports() Support { return Support{Wake: true, GitAuthor: true, GitHooks: true} }

// Events implements Harness. PostToolBatch fires once for all the calls of a step, failed ones too.
func (Claude) Events() []Binding {
	return []Binding{
		{"SessionStart", api.MomentStart}, {"UserPromptSubmit", api.MomentPrompt}, {"PreToolUse", api.MomentBeforeTool}, {"PostToolBatch", api.MomentAfterTool},
		{"Stop", api.MomentTurnEnd}, {"StopFailure", api.MomentInterrupted}, {"SessionEnd", api.MomentEnd},
	}
}

// ProjectDir is where the session started. Its shell, and so an event's Dir, may have moved on.
func (Claude) ProjectDir(getenv func(string) string) string { return getenv("CLAUDE_PROJECT_DIR") }

// ShellProfile is the file that the session's shell reads before each command. Only a Start hook has one.
func (Claude) ShellProfile(getenv func(string) string) string { return getenv("CLAUDE_ENV_FILE") }

func (Claude) describe(event *Event, p *payload) {
	switch p.ToolName {
	case "Write", "Edit", "MultiEdit":
		event.Tool.Edits = p.pathArgument("file_path")
	case "NotebookEdit":
		event.Tool.Edits = p.pathArgument("notebook_path")
	case "Bash":
		event.Tool.Command = p.argument("command")
	}
	if name, ok := strings.CutPrefix(p.ToolName, "mcp__rota__"); ok {
		event.Tool.Rota = p.rotaTool(name)
	}
}

// Context continues a turn here too. Blocking would, but shows the model its reason twice.
func (Claude) answer(event Event, answer Answer) output { return eventOutput(event, answer) }

func (Claude) session(getenv func(string) string) (string, bool) {
	id := getenv("CLAUDE_CODE_SESSION_ID")
	return id, id != ""
}

// An MCP server is not told the client's pid, so the program's name counts too.
func (Claude) runs(p process, getenv func(string) string) bool {
	program := p.program()
	return strconv.Itoa(p.pid) == getenv("CLAUDE_PID") ||
		strings.TrimSuffix(filepath.Base(program), ".exe") == "claude" || strings.Contains(program, "/claude/versions/")
}

func (Claude) headless(_ process, getenv func(string) string) bool {
	return getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
}
