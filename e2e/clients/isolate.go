// Package clients runs the real Claude Code, Codex and Gemini CLI against a scripted model.
//
// A test package that uses it calls Main from TestMain. All of its tests then run in namespaces
// with only loopback, an empty environment, and no view of the developer's home folder.
package clients

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rota/internal/rotatest"
)

const (
	stageVar   = "ROTA_TEST_STAGE"
	stageInit  = "init"
	stageTests = "tests"

	visibleVar = "ROTA_TEST_VISIBLE"
	noSkipVar  = "ROTA_TEST_NO_SKIP"
	systemPath = "/usr/local/bin:/usr/bin:/bin"
)

// unavailable is why no client can run, if that is so.
var unavailable error

// Main builds the given main packages, runs the tests in isolation with those programs and the
// clients on PATH, and returns the exit code.
func Main(m *testing.M, programs ...string) int {
	switch os.Getenv(stageVar) {
	case stageTests:
		return m.Run()
	case stageInit:
		code, err := beInit()
		if err != nil {
			unavailable = err
			return m.Run()
		}
		return code
	}
	cache := cmp.Or(os.Getenv("ROTA_CI_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "rota-ci"))
	installed := filepath.Join(cache, "clients")
	if _, err := os.Stat(filepath.Join(installed, "installed")); err != nil {
		unavailable = fmt.Errorf("the agent clients are not in %s: run .ci/install-clients", installed)
		return m.Run()
	}
	bin, err := os.MkdirTemp("", "bin")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(bin) }()
	for _, program := range programs {
		build := exec.Command("go", "build", "-o", bin, program)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "build %s: %v\n%s", program, err, out)
			return 1
		}
	}
	code, err := reenter([]string{installed, bin}, []string{
		fmt.Sprintf("PATH=%s:%[2]s/node/bin:%[2]s/node_modules/.bin:%s", bin, installed, systemPath),
		noSkipVar + "=" + os.Getenv(noSkipVar),
	})
	if err != nil {
		unavailable = err
		return m.Run()
	}
	return code
}

// Require skips the test unless it runs in isolation with the clients installed.
// With ROTA_TEST_NO_SKIP=1 it fails instead.
func Require(t testing.TB) {
	t.Helper()
	if unavailable != nil {
		rotatest.Skip(t, "%v", unavailable)
	}
	if os.Getenv(stageVar) != stageTests {
		t.Fatal("a client may only run in isolation: call clients.Main from TestMain")
	}
}
