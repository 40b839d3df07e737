// Command survey times every operation through HTTP, the CLI and MCP, and every
// page, in a small and a large space, and prints the worst.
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
	"strings"
	"time"

	"rota/internal/rotatest"
)

var (
	db     = flag.String("db", "sqlite", "sqlite, postgres, or the URL of a PostgreSQL database for the large space")
	rows   = flag.Int("rows", 1_000_000, "tasks, and posts, in the large space")
	rounds = flag.Int("rounds", 5, "how often to make each call; 0 only fills the spaces")
	keep   = flag.String("keep", "", "a folder in which to keep the large space's home, and to find it again")
	only   = flag.String("only", "http,pages,mcp,cli", "what to time")
	worst  = flag.Int("worst", 10, "lines in each table")
)

var (
	ctx     = context.Background()
	scratch string // holds the binary and the stores
)

func main() {
	flag.Parse()
	scratch = must(os.MkdirTemp("", "rota-survey-"))
	defer func() { _ = os.RemoveAll(scratch) }()
	build := exec.Command("go", "build", "-C", "..", "-o", scratch, "./cmd/rota")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())

	small := &site{home: filepath.Join(scratch, "small"), db: *db, History: rotatest.History{Rows: 100, Agents: 10}}
	large := &site{home: filepath.Join(scratch, "large"), db: *db, History: rotatest.History{Rows: *rows, Agents: 1000}}
	if *keep != "" {
		large.home = *keep
	}
	if *db != "sqlite" {
		cluster := must(rotatest.StartCluster("-c shared_buffers=1GB -c max_wal_size=8GB"))
		defer cluster.Stop()
		check(cluster.Exec("CREATE DATABASE small"))
		if small.db = cluster.URL("small"); *db == "postgres" {
			large.db = cluster.URL("postgres")
		}
	}
	sites := []*site{small, large}
	started := time.Now()
	for _, s := range sites {
		s.fill()
		s.start()
		defer s.stop()
	}
	fmt.Printf("%d cores, %s, %s; filled in %s\n\n", runtime.NumCPU(), runtime.GOARCH, runtime.Version(), time.Since(started).Round(time.Second))
	if *rounds == 0 {
		return
	}

	// The spaces take turns, so that noise falls on both alike.
	all := observations{}
	for way := range strings.SplitSeq(*only, ",") {
		for round := range *rounds {
			for size, s := range sites {
				s.survey(way, round == *rounds-1, func(label string, took time.Duration, bytes int) { all.add(label, way, size, took, bytes) })
			}
		}
	}
	all.print()
}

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
