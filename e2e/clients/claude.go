package clients

import (
	"fmt"
	"path/filepath"

	"rota/e2e/model"
)

// Claude is Claude Code.
type Claude struct{}

var _ Client = Claude{}

// Name implements Client.
func (Claude) Name() string { return "claude" }

// Shell implements Client.
func (Claude) Shell(command string) model.Call {
	return model.Call{Tool: "Bash", Args: map[string]any{"command": command}}
}

// Write implements Client.
func (Claude) Write(path, content string) model.Call {
	return model.Call{Tool: "Write", Args: map[string]any{"file_path": path, "content": content}}
}

// Failing implements Client.
func (Claude) Failing() model.Call {
	return model.Call{Tool: "Read", Args: map[string]any{"file_path": "missing"}}
}

// Rota implements Client.
func (Claude) Rota(tool string, args map[string]any) model.Call {
	return model.Call{Tool: "mcp__rota__" + tool, Args: args}
}

// Delegate implements Client.
func (Claude) Delegate(prompt string) []model.Step {
	return []model.Step{model.Use(model.Call{Tool: "Agent", Args: map[string]any{
		"description": "A part of the work", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false,
	}})}
}

// Report implements Client.
func (Claude) Report(text string) model.Step { return model.Say(text) }

func (Claude) install(m *Machine, modelURL string) []string {
	// The client remembers an approved key by its last 20 characters.
	const keyEnd = "made-up-for-the-test"
	m.WriteFile(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{
  "hasCompletedOnboarding": true,
  "theme": "dark",
  "customApiKeyResponses": {"approved": [%q], "rejected": []},
  "projects": {%q: {"hasTrustDialogAccepted": true}}
}
`, keyEnd, m.Dir))
	return []string{
		"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=key-" + keyEnd,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
	}
}

func (c Claude) headless(prompt string) []string {
	return append([]string{"--print", prompt, "--output-format=json"}, c.approvals()...)
}

func (Claude) approvals() []string {
	return []string{"--permission-mode=manual", "--allowedTools=Bash,Read,Write,Edit,Agent,mcp__rota"}
}
