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
	{"waiters", measureWaiters}, {"growth", measureGrowth}, {"context", measureContext},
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
	fmt.Print("| Measure | rota | Beside | Ratio | Target | |\n|---|---|---|---|---|---|\n")
	for _, part := range parts {
		if *only == "" || slices.Contains(strings.Split(*only, ","), part.name) {
			part.run()
		}
	}
}

// atMost prints a cost beside its floor.
func atMost(measure string, own time.Duration, beside string, floor time.Duration, target float64) {
	ratio := float64(own) / float64(floor)
	row(measure, millis(own), beside+" "+millis(floor), fmt.Sprintf("%.1f", ratio), fmt.Sprintf("at most %g", target), ratio <= target)
}

// atLeast prints a rate beside a peer's.
func atLeast(measure string, own float64, peer string, theirs, target float64) {
	row(measure, fmt.Sprintf("%.0f/s", own), fmt.Sprintf("%s %.0f/s", peer, theirs), fmt.Sprintf("%.1f", own/theirs), fmt.Sprintf("at least %g", target), own/theirs >= target)
}

// within prints a size beside its limit.
func within(measure string, own, limit float64, unit string) {
	row(measure, fmt.Sprintf("%.0f %s", own, unit), "", "", fmt.Sprintf("at most %g %s", limit, unit), own <= limit)
}

func row(measure, own, beside, ratio, target string, met bool) {
	verdict := "met"
	if !met {
		verdict = "**missed**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", measure, own, beside, ratio, target, verdict)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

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
