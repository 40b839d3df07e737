package clients

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"rota/e2e/model"
)

// Codex is the Codex CLI.
type Codex struct {
	// Model decides which tools the client offers. The default calls them directly, as the
	// methods here do; later models call them from a script.
	Model string
}

var _ Client = Codex{}

// Name implements Client.
func (Codex) Name() string { return "codex" }

// Shell implements Client.
func (Codex) Shell(command string) model.Call {
	return model.Call{Tool: "exec_command", Args: map[string]any{"cmd": command, "yield_time_ms": 30000}}
}

// Write implements Client.
func (Codex) Write(path, content string) model.Call {
	lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	return model.Call{Tool: "apply_patch", Input: fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, lines)}
}

// Failing implements Client.
func (Codex) Failing() model.Call {
	return model.Call{Tool: "apply_patch", Input: "*** Begin Patch\n*** Update File: missing\n@@\n-old\n+new\n*** End Patch\n"}
}

// Rota implements Client.
func (Codex) Rota(tool string, args map[string]any) model.Call {
	return model.Call{Namespace: "mcp__rota", Tool: tool, Args: args}
}

// Delegate implements Client.
func (Codex) Delegate(prompt string) []model.Step {
	const namespace = "multi_agent_v1"
	wait := func(r model.Request) model.Reply {
		_, rest, _ := strings.Cut(r.Latest(), `"agent_id":"`)
		id, _, _ := strings.Cut(rest, `"`)
		return model.Reply{Calls: []model.Call{{Namespace: namespace, Tool: "wait_agent", Args: map[string]any{
			"targets": []string{id}, "timeout_ms": patience.Milliseconds(),
		}}}}
	}
	return []model.Step{model.Use(model.Call{Namespace: namespace, Tool: "spawn_agent", Args: map[string]any{"message": prompt}}), wait}
}

// Report implements Client.
func (Codex) Report(text string) model.Step { return model.Say(text) }

func (c Codex) install(m *Machine, modelURL string) []string {
	m.WriteFile(filepath.Join(m.Home, ".codex", "config.toml"), fmt.Sprintf(`model = %q
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false }

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects.%q]
trust_level = "trusted"
`, cmp.Or(c.Model, "gpt-5.5"), modelURL, m.Dir))
	return []string{"SCRIPTED_API_KEY=made-up"}
}

func (Codex) headless(prompt string) []string {
	return []string{"exec", "--json", "--sandbox=workspace-write", "--dangerously-bypass-hook-trust", prompt}
}
