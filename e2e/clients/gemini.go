package clients

import (
	"path/filepath"

	"rota/e2e/model"
)

// Gemini is Gemini CLI.
type Gemini struct{}

var _ Client = Gemini{}

// Name implements Client.
func (Gemini) Name() string { return "gemini" }

// Shell implements Client.
func (Gemini) Shell(command string) model.Call {
	return model.Call{Tool: "run_shell_command", Args: map[string]any{"command": command}}
}

// Write implements Client.
func (Gemini) Write(path, content string) model.Call {
	return model.Call{Tool: "write_file", Args: map[string]any{"file_path": path, "content": content}}
}

// Failing implements Client.
func (Gemini) Failing() model.Call {
	return model.Call{Tool: "read_file", Args: map[string]any{"file_path": "missing"}}
}

// Rota implements Client.
func (Gemini) Rota(tool string, args map[string]any) model.Call {
	return model.Call{Tool: "mcp_rota_" + tool, Args: args}
}

// Delegate implements Client.
func (Gemini) Delegate(prompt string) []model.Step {
	return []model.Step{model.Use(model.Call{Tool: "invoke_agent", Args: map[string]any{"agent_name": "generalist", "prompt": prompt}})}
}

// Report implements Client.
func (Gemini) Report(text string) model.Step {
	return model.Use(model.Call{Tool: "complete_task", Args: map[string]any{"result": map[string]any{"response": text}}})
}

func (Gemini) install(m *Machine, modelURL string) []string {
	m.WriteFile(filepath.Join(m.Home, ".gemini", "settings.json"), `{
  "model": {"name": "gemini-2.5-pro"},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "telemetry": {"enabled": false},
  "privacy": {"usageStatisticsEnabled": false}
}
`)
	return []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true"}
}

func (Gemini) headless(prompt string) []string {
	return []string{"--prompt", prompt, "--output-format=json", "--approval-mode=yolo"}
}
