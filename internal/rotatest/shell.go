package rotatest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rota/internal/local"
)

// Shell runs the built binary as a user would: in a new git repository, with a
// home of its own and none of this process's environment.
type Shell struct {
	testing.TB
	Dir   string
	Home  local.Home
	Env   []string
	Stdin string
}

// NewShell returns a shell whose local server will use db, and is stopped
// when the test ends.
func NewShell(t testing.TB, db string) *Shell {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	s := &Shell{TB: t, Dir: filepath.Join(root, "shop"), Home: local.Home(filepath.Join(root, "data"))}
	s.Env = []string{
		"PATH=" + filepath.Dir(Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + root,
		"ROTA_HOME=" + string(s.Home), "ROTA_DB=" + db, "ROTA_LISTEN=127.0.0.1:0", RaceOptions(),
	}
	Must(t, os.Mkdir(s.Dir, 0o755))
	Must(t, os.WriteFile(filepath.Join(root, ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"), 0o644))
	s.Git("init", "-q")
	s.Git("commit", "-q", "--allow-empty", "-m", "Start")
	t.Cleanup(func() { _ = s.Command("stop").Run() })
	return s
}

// With returns the shell with more environment variables.
func (s *Shell) With(env ...string) *Shell {
	other := *s
	other.Env = slices.Concat(s.Env, env)
	return &other
}

// As returns the shell of a named agent.
func (s *Shell) As(name string) *Shell { return s.With("ROTA_AS=" + name) }

// AsOwner returns the shell with the server owner's token. The server must have run.
func (s *Shell) AsOwner() *Shell { return s.With("ROTA_TOKEN=" + s.Home.Read(local.OwnerTokenFile)) }

// In returns the shell in another folder.
func (s *Shell) In(dir string) *Shell {
	other := *s
	other.Dir = dir
	return &other
}

// Fed returns the shell with text on standard input.
func (s *Shell) Fed(stdin string) *Shell {
	other := *s
	other.Stdin = stdin
	return &other
}

// Command prepares a run of rota.
func (s *Shell) Command(args ...string) *exec.Cmd { return s.Program(Binary(s.TB), args...) }

// Program prepares a run of any program.
func (s *Shell) Program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	if s.Stdin != "" {
		cmd.Stdin = strings.NewReader(s.Stdin)
	}
	return cmd
}

// Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Exit           int
}

// Try runs rota. It is safe to call from any goroutine.
func (s *Shell) Try(args ...string) Outcome {
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Outcome{Stderr: err.Error(), Exit: -1}
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs rota, which must succeed, and returns what it printed.
func (s *Shell) Run(args ...string) string {
	s.Helper()
	o := s.Try(args...)
	if o.Exit != 0 {
		s.Fatalf("rota %q: exit %d\n%s%s", args, o.Exit, o.Stdout, o.Stderr)
	}
	return o.Stdout
}

// Fails runs rota, which must end with this exit code and say each of words.
func (s *Shell) Fails(exit int, args []string, words ...string) {
	s.Helper()
	o := s.Try(args...)
	if o.Exit != exit || o.Stdout != "" {
		s.Fatalf("rota %q: want exit %d and no result, got %d\n%s%s", args, exit, o.Exit, o.Stdout, o.Stderr)
	}
	Contains(s, o.Stderr, words...)
}

// JSON runs rota with --json and decodes its answer.
func JSON[Out any](s *Shell, args ...string) (out Out) {
	s.Helper()
	Must(s, json.Unmarshal([]byte(s.Run(append(args, "--json")...)), &out))
	return out
}

// Git runs git, which must succeed.
func (s *Shell) Git(args ...string) string {
	s.Helper()
	out, err := s.Program("git", args...).CombinedOutput()
	if err != nil {
		s.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes a file under the shell's folder and returns its path.
func (s *Shell) Write(name, content string) string {
	s.Helper()
	path := filepath.Join(s.Dir, name)
	Must(s, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(s, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Contains ends the test unless text holds each of parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
