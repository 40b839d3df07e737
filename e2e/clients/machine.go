package clients

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every process and wait, so that a broken test fails instead of hanging.
const patience = 3 * time.Minute

// Machine is one person's scratch computer: a home folder and a git repository with one commit.
type Machine struct {
	Home string
	Dir  string   // where commands run; at first the repository
	Env  []string // the whole environment of every command

	t testing.TB
}

// NewMachine makes a machine that lasts as long as the test.
func NewMachine(t testing.TB) *Machine {
	t.Helper()
	Require(t)
	// Not t.TempDir: its name would put the test's words into the model's context, and its
	// removal races with clients' background writes. The namespace's /tmp vanishes anyway.
	root, err := os.MkdirTemp("", "m")
	if err != nil {
		t.Fatal(err)
	}
	m := &Machine{Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "project"), t: t}
	m.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + m.Home, "ROTA_HOME=" + filepath.Join(root, "data"),
		"TMPDIR=" + filepath.Join(root, "tmp"), "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color",
	}
	m.WriteFile(filepath.Join(root, "tmp", ".keep"), "")
	m.WriteFile(filepath.Join(m.Home, ".gitconfig"), "[user]\n\tname = Operator\n\temail = operator@example.invalid\n")
	m.WriteFile("README", "A scratch project.\n")
	m.Run("git", "init", "--quiet", "--initial-branch=main")
	m.Run("git", "add", "README")
	m.Run("git", "commit", "--quiet", "--message=Start")
	return m
}

// In returns the same machine, with commands running in dir.
func (m *Machine) In(dir string) *Machine {
	moved := *m
	moved.Dir = m.Path(dir)
	return &moved
}

// With returns the same machine, with more environment variables, each as NAME=value.
func (m *Machine) With(env ...string) *Machine {
	extended := *m
	extended.Env = slices.Concat(m.Env, env)
	return &extended
}

// Path resolves name against Dir.
func (m *Machine) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.Dir, name)
}

// WriteFile writes a file and the folders above it.
func (m *Machine) WriteFile(name, content string) {
	m.t.Helper()
	path := m.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

// Command prepares a command in a process group of its own, which is killed when the test ends.
func (m *Machine) Command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	m.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = m.Dir, slices.Clone(m.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a command that must succeed and returns its standard output.
// A failure does not stop the test, so a model's step may call it.
func (m *Machine) Run(name string, args ...string) string {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Errorf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
