package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

// fireHook gives rota an event as Codex would, and returns the text for the model.
func fireHook(s *Shell, session, event, fields string) string {
	s.Helper()
	input := fmt.Sprintf(`{"session_id": %q, "cwd": %q, "hook_event_name": %q %s}`, session, s.Dir, event, fields)
	out := s.With("ROTA_HOOK_TIMEOUT=1m").Fed(input).Run("hook", "codex")
	var answer struct {
		Specific struct{ AdditionalContext, PermissionDecisionReason string } `json:"hookSpecificOutput"`
	}
	if out != "" {
		Must(s, json.Unmarshal([]byte(out), &answer))
	}
	return answer.Specific.AdditionalContext + answer.Specific.PermissionDecisionReason
}

func hookedShell(t *testing.T) *Shell {
	t.Parallel()
	s := NewShell(t, "sqlite")
	s.Run("init")
	return s
}

func TestTwoUnnamedSessionsInOneCheckoutNeverShareAClaim(t *testing.T) {
	s := hookedShell(t)
	s.Run("add", "The only task")
	Contains(t, fireHook(s, "one", "SessionStart", ""), "You are codex-1")
	Contains(t, fireHook(s, "two", "SessionStart", ""), "You are codex-2")
	one, two := s.With("CODEX_SESSION_ID=one"), s.With("CODEX_SESSION_ID=two").AsOwner()
	one.Run("next")
	two.Fails(1, []string{"done", "1", "Mine."}, "held by codex-1")
	two.Fails(3, []string{"done", "1", "Mine.", "--as", "codex-1"}, "this session is codex-2")

	// One that has lost its context gets it back, by a call or by the hook.
	Contains(t, one.Run("status"), "codex-1", "The only task")
	Contains(t, fireHook(s, "one", "SessionStart", `, "source": "compact"`), "You are codex-1", "The only task")

	Contains(t, fireHook(s.As("builder"), "three", "SessionStart", ""), "You are builder")
	Contains(t, fireHook(s.As("builder"), "four", "SessionStart", ""), "builder is already live in another session")
}

func TestMuchMailComesInPiecesThatEveryHarnessKeepsWhole(t *testing.T) {
	s := hookedShell(t)
	fireHook(s, "one", "SessionStart", "")
	for n := range 4 {
		s.As("peer").Run("post", "send", "--to", "codex-1", "--body", fmt.Sprint("letter-", n, strings.Repeat("\né\x1b", 200*(1+n*n))))
	}
	var all string
	for text := "?"; text != ""; all += text {
		if text = fireHook(s, "one", "PostToolUse", ""); len(text) > 8000 || strings.Contains(text, "\x1b") {
			t.Fatalf("%d bytes:\n%q", len(text), text)
		}
	}
	for n := range 4 {
		Equal(t, strings.Count(all, fmt.Sprint("letter-", n)), 1)
	}
}

func TestAHookSaysNothingAndStartsNothingWhenItHasNoPart(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	Equal(t, fireHook(s, "one", "SessionStart", ""), "")
	Equal(t, s.Fed("not an event").Run("hook", "claude"), "")
	s.Fails(1, []string{"hook", "other"}, "claude, codex, gemini") // 2 would block the agent
	if _, err := os.Stat(string(s.Home)); err == nil {
		t.Error("the hook made rota's home")
	}
	tools, err := s.MCP().ListTools(t.Context(), nil)
	Must(t, err)
	Equal(t, len(tools.Tools), 0)

	s.Run("init")
	s.Run("stop")
	for _, flags := range [][]string{nil, {"--park"}} {
		Equal(t, s.Fed(`{"session_id": "one", "hook_event_name": "Stop", "cwd": "."}`).Run(append([]string{"hook", "codex"}, flags...)...), "")
	}
}

func TestAPathIsOneReservationFromEveryWorktreeAndLink(t *testing.T) {
	s := hookedShell(t)
	s.Git("worktree", "add", "-q", "inner")
	inner := s.In(filepath.Join(s.Dir, "inner"))
	for _, order := range [][2]string{{"src/a.go", "src/**"}, {"src/**", "src/a.go"}} {
		s.As("first").Run("path", "release")
		s.As("first").Run("path", "reserve", order[0])
		inner.As("second").Fails(1, []string{"path", "reserve", order[1]}, "PATH_RESERVED", "first")
	}
	s.Write("src/a.go", "")
	Must(t, os.Symlink("src", filepath.Join(s.Dir, "link")))
	for file, denied := range map[string]bool{"src/new/b.go": true, "link/a.go": true, "inner/src/a.go": true, "../src/a.go": false, "b.go": false} {
		text := fireHook(s, "one", "PreToolUse", `, "tool_name": "apply_patch", "tool_input": {"command": "*** Add File: `+file+`"}`)
		if strings.Contains(text, "Ask first") != denied {
			t.Errorf("%s: %q", file, text)
		}
	}
}

func TestTheCommitGuardRunsAfterTheUsersOwnHook(t *testing.T) {
	s := hookedShell(t)
	const own = "#!/bin/sh\necho ran >> .git/own-hook\n"
	hook := s.Write(".git/hooks/pre-commit", own)
	Must(t, os.Chmod(hook, 0o755))
	s.Run("setup", "--guard")
	Contains(t, s.Run("setup", "--guard"), "Nothing to change")
	s.As("first").Run("path", "reserve", "src/")
	s.Write("src/a.go", "package a\n")
	s.Git("add", "src")

	out, err := s.As("second").Program("git", "commit", "-m", "Add a").CombinedOutput()
	if err == nil {
		t.Fatal("the commit went through")
	}
	Contains(t, string(out), "src/a.go is reserved", "by first")
	s.As("first").Git("commit", "-m", "Add a")
	Equal(t, s.Git("log", "-1", "--format=%an %(trailers:only)"), "Test Rota-Agent: first")
	s.Fails(3, []string{"exec", "--", "git", "commit"}, "--as NAME")

	s.Run("setup", "--remove")
	for file, want := range map[string]string{hook: own, filepath.Join(s.Dir, ".git/own-hook"): "ran\nran\n"} {
		got, err := os.ReadFile(file)
		Must(t, err)
		Equal(t, string(got), want)
	}
}

func TestAFirstTaskByCLIIsWithinItsByteBudget(t *testing.T) {
	s := hookedShell(t)
	s.Run("add", "Write the parser")
	s.Run("setup", "codex")
	skill, err := os.ReadFile(filepath.Join(s.Dir, "../.codex/skills/rota/SKILL.md"))
	Must(t, err)
	agent := s.With("CODEX_SESSION_ID=one")
	read := len(skill) + len(fireHook(s, "one", "SessionStart", "")) + len(agent.Run("next")) + len(agent.Run("done", "1", "Written."))
	if t.Log(read, "bytes"); read > 2500 {
		t.Errorf("an agent reads %d bytes", read)
	}
}

func TestTheGuideIsServedButAPrivateSpacesPageIsNot(t *testing.T) {
	s := hookedShell(t)
	address := JSON[api.ServerOut](s.AsOwner(), "server", "get").URL
	get := func(path, token string) (int, string) {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+path, nil)
		Must(t, err)
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := http.DefaultClient.Do(req)
		Must(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		Must(t, err)
		return response.StatusCode, string(body)
	}
	for path, token := range map[string]string{"/skill.md": "", "/join.md": "", "/spaces/shop/agent.md": s.Home.Read("owner.token")} {
		_, page := get(path, token)
		Contains(t, page, s.Run("guide"))
	}
	status, _ := get("/spaces/shop/agent.md", "")
	Equal(t, status, http.StatusUnauthorized)
	Contains(t, s.MCP().Call("help", Args{"topic": "asking"}), "Send no thanks")
}

func TestSetupAndDoctorSayWhenAClientWillIgnoreItsHooks(t *testing.T) {
	s := hookedShell(t)
	for _, c := range []struct{ client, file, content, why string }{
		{"gemini", "settings.json", "{} // mine", ""},
		{"claude", "settings.json", "\uFEFF{}", ""},
		{"claude", "settings.json", "{} // mine", "a comment or a trailing comma"},
		{"codex", "hooks.json", "\uFEFF{}", "a byte order mark"},
	} {
		s.Write("../."+c.client+"/"+c.file, c.content)
		told := s.Run("setup", c.client)
		Equal(t, strings.Contains(told, "runs no hook"), c.why != "")
		if c.why != "" {
			diagnosis, _ := s.Command("doctor").CombinedOutput()
			Contains(t, told, c.why)
			Contains(t, string(diagnosis), c.why)
		}
	}
}

func TestGeminiIsToldToCommitWithARotaThatItCanFind(t *testing.T) {
	s := hookedShell(t)
	briefing := s.With("ROTA_HOOK_TIMEOUT=1m").Fed(`{"session_id": "one", "hook_event_name": "SessionStart", "cwd": "."}`).Run("hook", "gemini")
	Contains(t, briefing, "Commit with: "+s.Command().Path+" exec -- git commit")
}
