package harness

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rota/api"
)

func read(t *testing.T, h Harness, name, fields string) Event {
	t.Helper()
	event, err := Read(h, strings.NewReader(`{"session_id":"s","cwd":"/repo","hook_event_name":"`+name+`"`+fields+`}`))
	if err != nil {
		t.Fatal(err)
	}
	return event
}

func TestToolCallsReadAlikeInEveryHarness(t *testing.T) {
	const patch = `*** Begin Patch\r\n*** Add File: new.go\n+*** Add File: content\n*** Update File: /abs/old.go\n` +
		`*** Move to: dir/with space.go\n@@\n-a\n+b\n  *** Delete File: ../gone.go\r\n*** End Patch`
	patched := []string{"/repo/new.go", "/abs/old.go", "/repo/dir/with space.go", "/gone.go"}
	for _, c := range []struct {
		h           Harness
		tool, input string
		want        Tool
	}{
		{Claude{}, "Edit", `{"file_path":"/repo/a.go"}`, Tool{Edits: []string{"/repo/a.go"}}},
		{Claude{}, "NotebookEdit", `{"notebook_path":"/repo/a.ipynb"}`, Tool{Edits: []string{"/repo/a.ipynb"}}},
		{Claude{}, "Read", `{"file_path":"/repo/a.go"}`, Tool{}},
		{Claude{}, "Write", `{"file_path":7}`, Tool{}},
		{Claude{}, "Bash", `{"command":"ls"}`, Tool{Command: "ls"}},
		{Claude{}, "mcp__rota__next", `{}`, Tool{Rota: "next"}},
		{Claude{}, "mcp__other__next", `"odd"`, Tool{}},
		{Codex{}, "apply_patch", `{"command":"` + patch + `"}`, Tool{Edits: patched}},
		{Codex{}, "Bash", `{"command":"apply_patch <<E\n*** Add File: a\nE"}`, Tool{Command: "apply_patch <<E\n*** Add File: a\nE", Edits: []string{"/repo/a"}}},
		{Codex{}, "mcp__rota__call", `{"operation":"task.done"}`, Tool{Rota: "task.done"}},
		{Gemini{}, "replace", `{"file_path":"src/a.go"}`, Tool{Edits: []string{"/repo/src/a.go"}}},
		{Gemini{}, "run_shell_command", `{"command":"ls"}`, Tool{Command: "ls"}},
		{Gemini{}, "invoke_agent", `{}`, Tool{Delegates: true}},
		{Gemini{}, "mcp_rota_inbox", `{}`, Tool{Rota: "inbox"}},
	} {
		event := read(t, c.h, c.h.Events()[2].Event, `,"tool_name":"`+c.tool+`","tool_input":`+c.input)
		if diff := cmp.Diff(c.want, event.Tool); diff != "" || event.Moment != api.MomentBeforeTool {
			t.Errorf("%s %s at %q:\n%s", c.h.Name(), c.tool, event.Moment, diff)
		}
	}
}

func TestTextIsOfferedOnlyWhereItReachesTheSession(t *testing.T) {
	for _, c := range []struct {
		h            Harness
		name, fields string
		want         bool
	}{
		{Claude{}, "PostToolBatch", "", true},
		{Claude{}, "PostToolBatch", `,"agent_id":"sub"`, false},
		{Claude{}, "PreToolUse", "", false},
		{Claude{}, "StopFailure", "", false},
		{Claude{}, "AnEventOfALaterVersion", "", false},
		{Codex{}, "PreToolUse", "", true},
		{Codex{}, "PreToolUse", `,"agent_id":"sub"`, false},
		{Gemini{}, "BeforeTool", "", false},
		{Gemini{}, "AfterTool", `,"tool_response":{"llmContent":"ok","error":null}`, true},
		{Gemini{}, "AfterTool", `,"tool_response":{"error":{"message":"no such file"}}`, false},
	} {
		if got := read(t, c.h, c.name, c.fields).Receives; got != c.want {
			t.Errorf("%s %s%s: Receives is %t", c.h.Name(), c.name, c.fields, got)
		}
	}
}

func TestAnswersTakeEachHarnesssForm(t *testing.T) {
	text, denial := Answer{Text: "a <b>"}, Answer{Denial: "no"}
	for _, c := range []struct {
		h      Harness
		name   string
		answer Answer
		want   string
	}{
		{Claude{}, "Stop", Answer{}, ``},
		{Claude{}, "Stop", text, `{"hookSpecificOutput":{"hookEventName":"Stop","additionalContext":"a <b>"}}`},
		{Codex{}, "Stop", text, `{"decision":"block","reason":"a <b>"}`},
		{Codex{}, "PreToolUse", denial, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}`},
		{Gemini{}, "AfterAgent", text, `{"decision":"block","reason":"a <b>"}`},
		{Gemini{}, "AfterTool", text, `{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"a <b>"}}`},
		{Gemini{}, "BeforeTool", denial, `{"decision":"deny","reason":"no"}`},
	} {
		var out strings.Builder
		if err := Write(c.h, &out, read(t, c.h, c.name, ""), c.answer); err != nil || strings.TrimSpace(out.String()) != c.want {
			t.Errorf("%s %s: wrote %s (%v), want %s", c.h.Name(), c.name, &out, err, c.want)
		}
	}
}

func TestOtherInputIsRefused(t *testing.T) {
	for _, input := range []string{"", "hello", "[]", `{"hook_event_name":"Stop"}`} {
		if _, err := Read(Codex{}, strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), "not a Codex hook event") {
			t.Errorf("%q: %v", input, err)
		}
	}
}
