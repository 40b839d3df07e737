package setup

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rota/internal/harness"
)

// home is a scratch home folder, and a target that knows no other environment.
type home struct {
	Target
	t   *testing.T
	dir string
}

func newHome(t *testing.T, files map[string]string) home {
	dir := t.TempDir()
	h := home{t: t, dir: dir, Target: Target{
		Getenv:  func(name string) string { return map[string]string{"HOME": dir}[name] },
		Records: t.TempDir(), Program: "rota", Skill: Skill{"Work in a team", "Call next.\n"},
	}}
	for name, content := range files {
		h.write(name, content)
	}
	return h
}

func (h home) write(name, content string) {
	path := filepath.Join(h.dir, name)
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(content), 0o600))
}

func (h home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// files has every file's content, and every folder.
func (h home) files() map[string]string {
	files := map[string]string{}
	h.must(fs.WalkDir(os.DirFS(h.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(h.dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// run plans and applies for every harness, and returns the number of files changed.
func (h home) run(plan func(harness.Harness) ([]Change, error)) (changed int) {
	h.t.Helper()
	for _, each := range harness.All() {
		changes, err := plan(each)
		h.must(err)
		h.must(h.Apply(changes))
		changed += len(changes)
	}
	return changed
}

const ownHooks = `{
	// mine
	"hooks": {
		"Stop": [{"hooks": [{"type": "command", "command": "notify && rota hook claude"}]}] // keep
	},
	"mcpServers": {"other": {"command": "other", "env": {"KEY": "secret"}}} /* end */
}
`

const ownTOML = `# mine
model = "m" # keep
text = """
[mcp_servers.rota]
"""

[mcp_servers.other]
command = "other"
`

func everyFile(jsonText, tomlText string) map[string]string {
	return map[string]string{
		".claude/settings.json": jsonText, ".claude.json": jsonText, ".codex/hooks.json": jsonText,
		".gemini/settings.json": jsonText, ".codex/config.toml": tomlText,
	}
}

func TestSetupTwiceAndRemovalBringBackTheOriginalBytes(t *testing.T) {
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, files := range map[string]map[string]string{
		"no files":            nil,
		"empty files":         everyFile("", ""),
		"empty containers":    everyFile("{ \"hooks\": {\"Stop\": [ ]},\"mcpServers\":{\n} }", "[mcp_servers]"),
		"the user's own":      everyFile(ownHooks, ownTOML),
		"saved on Windows":    everyFile(windows(ownHooks), windows(ownTOML)),
		"no final newline":    everyFile(`{"a":"é"}`, `a = "é" # note`),
		"a last comment":      everyFile(`{"a": 1} // note`, ""),
		"a trailing comma":    everyFile("{\n  \"a\": [1,],\n}\n", "\n\n"),
		"space before commas": everyFile("{ \"a\": 1\n, \"b\": 2\n}", ""),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, files)
			original := h.files()
			if h.run(h.Install) != 9 || h.run(h.Install) != 0 {
				t.Error("the first setup should change nine files, and the second none")
			}
			h.Park, h.Program = true, "/opt/my tools/rota"
			if h.run(h.Install) != 5 || h.run(h.Install) != 0 {
				t.Error("a new program should change five files, once")
			}
			h.run(h.Remove)
			if diff := cmp.Diff(original, h.files()); diff != "" || h.run(h.Remove) != 0 {
				t.Errorf("after removal:\n%s", diff)
			}
		})
	}
}

func TestRemovalKeepsWhatChangedSinceSetup(t *testing.T) {
	h := newHome(t, everyFile(ownHooks, ownTOML))
	edit := strings.NewReplacer("mine", "edited")
	want := h.files()
	h.run(h.Install)
	for name := range everyFile("", "") {
		h.write(name, edit.Replace(h.files()[name]))
	}
	const later = "\n# later\n[projects.x]\ntrust_level = \"trusted\"\n"
	h.write(".codex/config.toml", h.files()[".codex/config.toml"]+"\n[mcp_servers.rota.tools.next]\napproval = [\n  1,\n]\n"+later)
	if changed := h.run(h.Install); changed != 0 {
		t.Errorf("setup would rewrite %d files that the user tuned", changed)
	}
	h.run(h.Remove)
	want[".codex/config.toml"] += later
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	got := h.files()
	for name := range got {
		if squeeze(got[name]) != squeeze(edit.Replace(want[name])) {
			t.Errorf("%s:\n%s", name, got[name])
		}
	}
	if got[".codex/config.toml"] != edit.Replace(want[".codex/config.toml"]) {
		t.Errorf("config.toml:\n%s", got[".codex/config.toml"])
	}
}

// Codex voids its approval of a hook on any change, so this text must stay as it is in every release.
func TestCodexHookDefinitionsNeverChange(t *testing.T) {
	h := newHome(t, nil)
	h.run(h.Install)
	var want, got struct{ Hooks map[string]any }
	want.Hooks = map[string]any{}
	for event, timeout := range map[string]float64{
		"SessionStart": 10, "UserPromptSubmit": 10, "PreToolUse": 10, "PostToolUse": 10, "Stop": 10, "Interrupt": 3, "SessionEnd": 3,
	} {
		want.Hooks[event] = []any{map[string]any{"hooks": []any{map[string]any{"type": "command", "command": "rota hook codex", "timeout": timeout}}}}
	}
	h.must(json.Unmarshal([]byte(h.files()[".codex/hooks.json"]), &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSetupApprovesNothingAndRepeatsNoSecret(t *testing.T) {
	h := newHome(t, everyFile(ownHooks, ownTOML))
	changes, err := h.Install(harness.Gemini{})
	h.must(err)
	if shown := strings.Join(changes[0].Added, "\n"); !strings.Contains(shown, "hook AfterTool: rota hook gemini") || strings.Contains(shown, "secret") {
		t.Errorf("setup shows:\n%s", shown)
	}
	h.run(h.Install)
	for name, content := range h.files() {
		for _, word := range []string{"trust", "approv", "permission", "allowed", "enabledMcp"} {
			if strings.Contains(content, word) {
				t.Errorf("%s has %q", name, word)
			}
		}
	}
	for name, content := range (home{t: t, dir: h.Records}).files() {
		if strings.Contains(content, "secret") {
			t.Errorf("record %s copies the user's settings: %s", name, content)
		}
	}
}

func TestAFileThatCannotBeMergedIsNamedAndLeftAlone(t *testing.T) {
	for _, c := range []struct {
		harness             harness.Harness
		name, content, want string
	}{
		{harness.Claude{}, ".claude/settings.json", "{\n\"a\": }", "line 2"},
		{harness.Claude{}, ".claude/settings.json", `[]`, "not a JSON object"},
		{harness.Claude{}, ".claude/settings.json", `{"hooks": {"Stop": {}}}`, `"Stop" should look like []`},
		{harness.Claude{}, ".claude.json", `{"mcpServers": {"rota": {"url": "http://127.0.0.1/mcp"}}}`, "another MCP server named rota"},
		{harness.Claude{}, ".claude/skills/rota/SKILL.md", "my own", "did not write"},
		{harness.Codex{}, ".codex/config.toml", "\na = ", "line 2"},
		{harness.Codex{}, ".codex/config.toml", `mcp_servers = { a = { command = "a" } }`, "inline table"},
	} {
		h := newHome(t, map[string]string{c.name: c.content})
		if _, err := h.Install(c.harness); err == nil || !strings.Contains(err.Error(), c.name) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: %v", c.name, c.content, err)
		}
	}
}

func TestALinkedFileStaysLinkedAndKeepsItsMode(t *testing.T) {
	h := newHome(t, map[string]string{"dotfiles/claude.json": "{}"})
	link, real := filepath.Join(h.dir, ".claude.json"), filepath.Join(h.dir, "dotfiles/claude.json")
	h.must(os.Symlink(real, link))
	h.must(os.Chmod(real, 0o640))
	h.run(h.Install)
	info, err := os.Stat(real)
	h.must(err)
	if _, err := os.Readlink(link); err != nil || info.Mode() != 0o640 || !strings.Contains(h.files()["dotfiles/claude.json"], `"rota"`) {
		t.Errorf("link: %v, mode %s, content %s", err, info.Mode(), h.files()["dotfiles/claude.json"])
	}
}

func TestAFileChangedAfterPlanningIsNotOverwritten(t *testing.T) {
	h := newHome(t, map[string]string{".claude.json": "{}"})
	changes, err := h.Install(harness.Claude{})
	h.must(err)
	h.write(".claude.json", `{"new": 1}`)
	if err := h.Apply(changes); err == nil || h.files()[".claude.json"] != `{"new": 1}` {
		t.Errorf("Apply: %v", err)
	}
}

func TestCheckTellsMissingStaleAndUnapproved(t *testing.T) {
	h := newHome(t, nil)
	expect := func(want State) {
		t.Helper()
		got, err := h.Check(harness.Codex{})
		h.must(err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	expect(State{})
	parked := h
	parked.Park = true
	h.run(parked.Install)
	expect(State{Installed: true, Parked: true, Unapproved: true})
	h.write(".codex/config.toml", `[hooks.state."`+h.dir+`/.codex/hooks.json:stop:0:0"]`+"\ntrusted_hash = 'sha256:0'\n")
	expect(State{Installed: true, Parked: true, Stale: []string{h.dir + "/.codex/config.toml"}})
}
