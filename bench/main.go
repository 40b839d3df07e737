// Command bench measures rota beside its floors and peers, in one run, and
// prints each target as a ratio. It needs Linux, git and PostgreSQL's programs.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

var (
	only     = flag.String("only", "", "run only these parts, separated by commas")
	duration = flag.Duration("duration", 4*time.Second, "how long each load runs")
	rounds   = flag.Int("rounds", 3, "how often each load and import is repeated, in turn with its peer")
	rows     = flag.Int("rows", 1_000_000, "tasks in the large space")
	waiters  = flag.Int("waiters", 10_000, "members that wait at once")
)

var (
	ctx     = context.Background()
	scratch string // holds the binaries and every store
)

var parts = []struct {
	name string
	run  func()
}{
	{"commands", measureCommands}, {"import", measureImport}, {"sqlite", measureSQLite}, {"postgres", measurePostgres},
	{"waiters", measureWaiters}, {"growth", measureGrowth}, {"context", measureContext}, {"limits", measureLimits},
}

func main() {
	if dir := os.Getenv(jetStreamDir); dir != "" {
		serveJetStream(dir)
		return
	}
	flag.Parse()
	scratch = must(os.MkdirTemp("", "rota-bench-"))
	defer func() { _ = os.RemoveAll(scratch) }()
	for module, command := range map[string]string{"..": "./cmd/rota", ".": "./bare"} {
		build := exec.Command("go", "build", "-C", module, "-o", scratch, command)
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(build.Run())
	}

	fmt.Printf("%d cores, %s, %s\n\n", runtime.NumCPU(), runtime.GOARCH, runtime.Version())
	fmt.Print(header)
	for _, part := range parts {
		if *only == "" || slices.Contains(strings.Split(*only, ","), part.name) {
			part.run()
		}
	}
}

func folder(name string) string { return must(os.MkdirTemp(scratch, name)) }
func binary(name string) string { return filepath.Join(scratch, name) }

// check panics, so that deferred calls still stop the servers.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
