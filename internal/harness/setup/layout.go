package setup

import (
	"cmp"
	"path/filepath"

	"rota/internal/harness"
)

// folder is where h keeps its configuration for this target.
func (t Target) folder(h harness.Harness) string {
	own := "." + h.Name()
	if t.Project != "" {
		return filepath.Join(t.Project, own)
	}
	home := t.Getenv("HOME")
	switch h.(type) {
	case harness.Claude:
		return cmp.Or(t.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, own))
	case harness.Codex:
		return cmp.Or(t.Getenv("CODEX_HOME"), filepath.Join(home, own))
	}
	return filepath.Join(cmp.Or(t.Getenv("GEMINI_CLI_HOME"), home), own)
}

// files lists what setup touches for h, the file with the hooks first.
//
// A skill's description is in the model's context everywhere. So in the user's own configuration,
// which must cost nothing outside a rota repository, the skill is one that only the user can call up.
func (t Target) files(h harness.Harness) []file {
	in := func(name string) string { return filepath.Join(t.folder(h), name) }
	personal := t.Project == ""
	skill := file{in("skills/rota/SKILL.md"), t.Skill.markdown("")}
	server := t.server()
	switch h.(type) {
	case harness.Claude:
		servers := filepath.Join(t.Project, ".mcp.json")
		if personal {
			servers = filepath.Join(cmp.Or(t.Getenv("CLAUDE_CONFIG_DIR"), t.Getenv("HOME")), ".claude.json")
			skill.part = t.Skill.markdown("disable-model-invocation: true\n")
		}
		server.AlwaysLoad = true // or the model must search for rota's tools before it can call one
		return []file{{in("settings.json"), jsonPart{hooks: t.hooks(h)}}, {servers, jsonPart{server: &server}}, skill}
	case harness.Codex:
		files := []file{{in("hooks.json"), jsonPart{hooks: t.hooks(h)}}, {in("config.toml"), tomlPart{server}}, skill}
		if personal {
			files = append(files, file{in("skills/rota/agents/openai.yaml"), ownFile(signature + "policy:\n  allow_implicit_invocation: false\n")})
		}
		return files
	}
	if personal {
		skill = file{in("commands/rota.toml"), t.Skill.geminiCommand()}
	}
	// Gemini CLI keeps from a server every variable that looks like a secret, unless it is named.
	server.Env = map[string]string{"ROTA_TOKEN": "${ROTA_TOKEN}"}
	return []file{{in("settings.json"), jsonPart{hooks: t.hooks(h), server: &server}}, skill}
}

// Approval says what the user must still do in h, since setup approves nothing.
func (t Target) Approval(h harness.Harness) string {
	switch h.(type) {
	case harness.Claude:
		if t.Project != "" {
			return "Claude Code asks you to trust the folder, to use the MCP server rota, and to allow its tools."
		}
		return "Claude Code runs hooks once you trust the folder, and asks you to allow rota's tools."
	case harness.Codex:
		return `Start codex in a terminal and trust the hooks under "Hooks need review". Until then, codex exec skips them without a word. ` +
			"Codex also asks before rota's tool call, which codex exec therefore refuses; rota run allows it."
	}
	return "Gemini CLI runs hooks once you trust the folder, and asks you to allow rota's tools."
}
