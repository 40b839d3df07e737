package agents_test

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	. "rota/internal/rotatest"
)

// colleague is a client in a worktree of its own, whose model the test plays step by step.
// Each step returns what the model reads next; go test -v shows it all.
type colleague struct {
	*clients.Agent
	t        *testing.T
	steps    chan<- model.Step
	requests int
	process  *exec.Cmd
}

func (tm *team) hire(client clients.Client) *colleague {
	tm.Run("git", "worktree", "add", "--quiet", "../"+client.Name())
	agent := tm.In("../" + client.Name()).Install(client)
	return &colleague{Agent: agent, t: tm.t, steps: agent.Model.Steer()}
}

func (c *colleague) start(flags ...string) {
	line := c.Headless("Work on the rota plan.", flags...)
	c.process = c.Command(line[0], line[1:]...)
	Must(c.t, c.process.Start())
}

func (c *colleague) reads() string {
	c.t.Helper()
	if c.t.Failed() {
		c.t.FailNow() // the rest of the day builds on it
	}
	c.requests++
	text := c.Model.Await(c.requests).Latest()
	c.t.Logf("%s reads:\n%.3000s", c.Name(), text)
	return text
}

func (c *colleague) does(call model.Call) string {
	c.t.Helper()
	c.steps <- model.Use(call)
	return c.reads()
}

func (c *colleague) rota(tool string, args Args) string { return c.does(c.Rota(tool, args)) }
func (c *colleague) runs(command string) string         { return c.does(c.Shell(command)) }
func (c *colleague) writes(name, text string) string    { return c.does(c.Write(c.Path(name), text)) }

func (c *colleague) calls(operation string, args Args) string {
	input, err := json.Marshal(args)
	Must(c.t, err)
	return c.rota("call", Args{"operation": operation, "input": string(input)})
}

// stops is told that there is no job, and ends its turn.
func (c *colleague) stops(why string) {
	c.t.Helper()
	Contains(c.t, c.rota("next", nil), "stop (", why)
	c.steps <- model.Say("Nothing more for now.")
}

func TestOnePersonsDayWithThreeVendorsAgents(t *testing.T) {
	t.Parallel()
	tm := newRepository(t)
	claude, codex, gemini := tm.hire(clients.Claude{}), tm.hire(clients.Codex{}), tm.hire(clients.Gemini{})
	tm.Run("rota", "setup")
	tm.Run("rota", "setup", "--guard")
	tm.owner("space", "set", "--claim-grace", "8s", "--upkeep=false")
	Equal(t, strings.Count(tm.Run("rota", "doctor"), "never fired"), 3)
	gitConfig := tm.Run("cat", ".git/config", tm.Home+"/.gitconfig")

	// The person plans with Claude Code in a terminal, and starts the others headless.
	codex.start("-c", `mcp_servers.rota.default_tools_approval_mode="approve"`)
	gemini.start()
	claude.OpenClaude().Enter("Plan a greeting program with rota.")
	Contains(t, claude.reads(), "You are claude-1")
	Contains(t, claude.rota("help", Args{"topic": "planning"}), "rota merges nothing")
	claude.rota("add", Args{"title": "Write the library", "criteria": []string{"greet prints Hello"}, "paths": []string{"lib/"}})
	claude.rota("add", Args{"title": "Write the command", "paths": []string{"bin/"}})
	Contains(t, claude.rota("add", Args{"title": "Merge into main", "after": []int{1, 2}}), "waits for #1 #2")
	Contains(t, codex.reads(), "You are codex-1")
	Contains(t, codex.rota("next", nil), "| Write the library", "| - greet prints Hello")
	Contains(t, gemini.reads(), "You are gemini-1", "rota exec -- git commit")
	Contains(t, gemini.rota("next", nil), "| Write the command")

	// Each strays onto another's path. One asks instead, and works on meanwhile.
	Contains(t, claude.writes("bin/hello", "mine\n"), "bin/hello is reserved", "Ask gemini-1")
	claude.stops("2 claimed")
	Contains(t, codex.writes("bin/hello", "mine\n"), "bin/hello is reserved", "Ask gemini-1")
	Contains(t, gemini.writes("lib/greet.sh", "mine\n"), "lib/greet.sh is reserved", "Ask codex-1")
	Equal(t, tm.Run("find", claude.Dir, codex.Dir, gemini.Dir, "-name", "hello", "-o", "-name", "greet.sh"), "")
	Contains(t, gemini.rota("ask", Args{"to": "codex-1", "question": "What is the function called?"}), "gets this at its next step")
	Contains(t, codex.writes("lib/greet.sh", "greet() { echo Helo; }\n"), "| What is the function called?", "ask ask=1")
	codex.rota("ask", Args{"ask": 1, "body": "It is greet."})
	Contains(t, gemini.writes("bin/hello", ". lib/greet.sh; greet\n"), "| It is greet.", "no reply needed")

	// Codex's sandbox lets it commit nothing, so its checker, woken for the job, reads a patch.
	Contains(t, codex.runs("git add lib"), "Read-only file system")
	codex.rota("done", Args{"task": 1, "result": "It is in lib/greet.sh."})
	Equal(t, strings.Count(gemini.runs("git add bin && rota exec -- git commit --quiet --message Command"), "lib/**"), 1) // it has come free
	Contains(t, claude.reads(), "There is a job for you")
	patch := regexp.MustCompile(`sha256="(\w+)"`).FindStringSubmatch(claude.rota("next", nil))[1]
	Contains(t, claude.calls("attachment.get", Args{"sha256": patch}), "| +greet() { echo Helo; }")
	claude.rota("check", Args{"task": 1, "verdict": "reject", "note": "lib/greet.sh:1 says Helo."})
	claude.stops("2 claimed")
	Contains(t, codex.rota("next", nil), "task rejected", "| lib/greet.sh:1 says Helo.", "work: task 1")
	codex.runs("sed -i s/Helo/Hello/ lib/greet.sh")
	codex.rota("done", Args{"task": 1, "result": "It says Hello."})
	claude.reads()
	Contains(t, claude.rota("next", nil), "check: task 1", "worktree "+codex.Dir)
	Contains(t, claude.rota("check", Args{"task": 1, "verdict": "confirm", "method": "ran"}), "accepted")
	claude.stops("1 claimed")

	// Gemini CLI dies. The person is told, and Claude Code is woken to go on from where it got to.
	gemini.calls("task.progress", Args{"task": 2, "note": "Committed, but not executable yet."})
	Must(t, syscall.Kill(-gemini.process.Process.Pid, syscall.SIGKILL))
	_ = gemini.process.Wait()
	Contains(t, claude.reads(), "came free", "| bin/**")
	Contains(t, tm.owner("inbox"), "gemini-1 fell silent")
	Contains(t, claude.rota("next", nil), "work: task 2", "| Committed, but not executable yet.", "its work so far", "branch gemini", "worktree "+gemini.Dir)
	Equal(t, read[api.List[api.Reservation]](tm, "path", "list").Items[0].Holder, "claude-1")
	claude.runs("git merge --quiet gemini && chmod +x bin/hello && git commit --quiet --all --message Executable")
	claude.rota("done", Args{"task": 2, "result": "It is bin/hello."})
	Contains(t, codex.rota("next", nil), "check: task 2", "Your checkout lacks commit", "| claude")
	codex.rota("check", Args{"task": 2, "verdict": "confirm"})

	// Only the person can approve the merge.
	Contains(t, claude.rota("next", nil), "work: task 3", "That work was not all committed")
	codex.stops("1 claimed")
	Must(t, codex.process.Wait())
	claude.calls("gate.open", Args{"title": "Merge into main", "kind": "approval", "task": 3})
	Contains(t, claude.calls("gate.clear", Args{"gate": 1}), "HUMAN_ONLY")
	claude.stops("waits for gate 1")
	Contains(t, tm.owner("attention"), "gate 1 waits for a person's approval")
	codex.Run("sh", "-c", "git add lib && rota exec --as codex-1 -- git commit --quiet --message Library")
	tm.owner("gate", "clear", "1", "--note", "The library is committed. Go ahead.")
	Contains(t, claude.reads(), "GATE_CLEARED")
	Contains(t, claude.rota("next", nil), "work: task 3", "cleared by", "| The library is committed. Go ahead.")
	claude.runs("git merge --quiet --no-edit codex && git -C " + tm.Dir + " merge --quiet --ff-only claude")
	claude.rota("done", Args{"task": 3, "result": "Merged."})
	tm.owner("confirm", "3")
	claude.stops("finished")

	Equal(t, tm.Run("sh", "bin/hello"), "Hello\n")
	Equal(t, tm.Run("sh", "-c", "git log --no-merges --format='%s: %an, %cn' | sort"),
		"Command: gemini-1, Operator\nExecutable: claude-1, Operator\nLibrary: codex-1, Operator\nStart: Operator, Operator\n")
	Equal(t, tm.Run("cat", ".git/config", tm.Home+"/.gitconfig"), gitConfig)
	Equal(t, len(tm.sessions()), 1)
	Equal(t, read[api.List[api.AttentionItem]](tm, "attention").Items, nil)
	Equal(t, strings.Count(tm.Run("rota", "doctor"), "a session last started"), 3)
}
