package harness

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// lineage is a chain of command lines, from the parent upwards, with pids from 1.
func lineage(commands []string) func(int) (process, error) {
	return func(pid int) (process, error) {
		if pid > len(commands) {
			return process{}, os.ErrNotExist
		}
		return process{pid: pid, parent: pid + 1, started: "0", args: strings.Fields(commands[pid-1])}, nil
	}
}

func TestAProcessFindsTheInnermostSession(t *testing.T) {
	type env = map[string]string
	const gemini = "/usr/bin/node --max-old-space-size=9 /usr/bin/gemini -p hi"
	for name, c := range map[string]struct {
		env     env
		parents []string
		want    Session
	}{
		"a plain terminal": {env{"CLAUDE_PROJECT_DIR": "/repo"}, []string{"bash", "sshd"}, Session{}},
		"Claude Code's shell, under any program name": {
			env{"CLAUDE_CODE_SESSION_ID": "c", "CLAUDE_PID": "2"}, []string{"bash -c rota", "renamed"},
			Session{Harness: Claude{}, ID: "c", Process: "2@0"},
		},
		"an inner Claude Code's MCP server, which inherits the outer one's pid": {
			env{"CLAUDE_CODE_SESSION_ID": "inner", "CLAUDE_PID": "3"}, []string{"/opt/claude -p hi", "bash", "claude"},
			Session{Harness: Claude{}, ID: "inner", Process: "1@0"},
		},
		"a sandbox that hides the client": {env{"CODEX_SESSION_ID": "x"}, []string{"bash"}, Session{Harness: Codex{}, ID: "x"}},
		"Codex's daemon": {
			env{"CODEX_SESSION_ID": "x"}, []string{"bash", "/v/codex app-server"},
			Session{Harness: Codex{}, ID: "x", Process: "2@0", Daemon: true},
		},
		"Gemini CLI inside Claude Code": {
			env{"CLAUDE_CODE_SESSION_ID": "c", "CLAUDE_PID": "5", "GEMINI_CLI": "1"},
			[]string{"bash -c echo gemini", gemini, "node /usr/bin/gemini", "bash", "claude"},
			Session{Harness: Gemini{}, Process: "2@0"},
		},
		"Gemini CLI out of sight": {env{"GEMINI_CLI": "1"}, []string{"init"}, Session{Harness: Gemini{}}},
		"two clients, both out of sight": {
			env{"CLAUDE_CODE_SESSION_ID": "c", "CODEX_SESSION_ID": "x"}, []string{"init"}, Session{Harness: Claude{}},
		},
	} {
		got, inside := enclosing(func(name string) string { return c.env[name] }, 1, lineage(c.parents))
		if got != c.want || inside != (c.want.Harness != nil) {
			t.Errorf("%s: got %+v, %t; want %+v", name, got, inside, c.want)
		}
	}
}

func TestASessionIsAliveWhileItsProcessRuns(t *testing.T) {
	client := exec.Command("cat")
	stdin, _ := client.StdinPipe()
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	p, err := inspect(client.Process.Pid)
	if err != nil || p.parent != os.Getpid() {
		t.Fatalf("inspect: %+v, %v", p, err)
	}
	if !(Session{Process: p.key()}).Alive() {
		t.Error("a running client counts as dead")
	}
	if (Session{Process: p.key() + "1"}).Alive() {
		t.Error("a later process with the same pid counts as the client")
	}
	_ = stdin.Close()
	_ = client.Wait()
	if (Session{Process: p.key()}).Alive() {
		t.Error("a client that has ended counts as alive")
	}
}
