package rotatest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
)

var built struct {
	once sync.Once
	dir  string
	err  error
}

// Binary builds rota as it ships, once for the test binary; under -race, with the
// detector. A package that uses it calls Main from its TestMain.
func Binary(t testing.TB) string {
	t.Helper()
	built.once.Do(func() {
		if built.dir, built.err = os.MkdirTemp("", "rota-bin-"); built.err != nil {
			return
		}
		cmd := exec.Command("go", "build", fmt.Sprint("-race=", UnderRace()), "-o", built.dir, "rota/cmd/rota")
		if !UnderRace() {
			cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			built.err = errors.Join(err, errors.New(string(out)))
		}
	})
	Must(t, built.err)
	return filepath.Join(built.dir, "rota")
}

// UnderRace reports whether the tests run with the race detector.
func UnderRace() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// RaceOptions is the variable that has the built binary leave its races where
// Main finds them, since a server that is killed has no exit code to tell of one.
func RaceOptions() string {
	return "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(built.dir, "race")
}

// Main runs a package's tests, fails on a race in the binary that they built, and removes it.
func Main(m *testing.M) {
	code := m.Run()
	if built.dir != "" {
		races, _ := filepath.Glob(filepath.Join(built.dir, "race.*"))
		for _, path := range races {
			report, _ := os.ReadFile(path)
			fmt.Printf("FAIL: a race in the built binary\n%s", report)
			code = 1
		}
		_ = os.RemoveAll(built.dir)
	}
	os.Exit(code)
}
