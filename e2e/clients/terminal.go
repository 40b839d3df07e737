package clients

import (
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"rota/internal/rotatest"
)

// Terminal is a program running interactively, in a tmux server of its own.
type Terminal struct {
	machine *Machine
	socket  string
}

// Open starts a program in a terminal that closes when the test ends.
func (m *Machine) Open(commandLine ...string) *Terminal {
	m.t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		rotatest.Skip(m.t, "%v", err)
	}
	term := &Terminal{machine: m, socket: filepath.Join(m.t.TempDir(), "s")}
	term.tmux(append([]string{"new-session", "-d", "-x", "160", "-y", "50", "--"}, commandLine...)...)
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Logf("the screen:\n%s", term.Screen())
		}
		_ = m.Command("tmux", "-S", term.socket, "kill-server").Run() // gone already if the program ended
	})
	return term
}

// OpenClaude starts an installed Claude Code interactively and waits for its prompt.
func (m *Machine) OpenClaude() *Terminal {
	m.t.Helper()
	term := m.Open(append([]string{"claude"}, Claude{}.approvals()...)...)
	term.Await("manual mode")
	return term
}

// Screen returns what the terminal shows.
func (t *Terminal) Screen() string { return strings.TrimSpace(t.tmux("capture-pane", "-p")) }

// Await returns once the terminal shows text. A screen gives no signal, so it polls.
func (t *Terminal) Await(text string) {
	t.machine.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(t.Screen(), text); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) || t.machine.t.Failed() {
			t.machine.t.Fatalf("the screen never showed %q", text)
		}
	}
}

// Enter types a line and submits it.
func (t *Terminal) Enter(line string) {
	t.machine.t.Helper()
	t.tmux("send-keys", "-l", line)
	t.Await(line)
	t.Press("Enter")
}

// Press sends keys by their tmux names, such as Escape.
func (t *Terminal) Press(keys ...string) { t.tmux(append([]string{"send-keys"}, keys...)...) }

func (t *Terminal) tmux(args ...string) string {
	return t.machine.Run("tmux", append([]string{"-S", t.socket}, args...)...)
}
