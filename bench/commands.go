package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rota/api"
)

func (s *site) bare() { s.run(binary("bare"), s.url+"/healthz") }

// hook runs rota's hook as Claude Code would.
func (s *site) hook(event string) []byte {
	cmd := s.command(binary("rota"), "hook", "claude")
	cmd.Env = append(slices.Clip(cmd.Env), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"bench","cwd":%q,"hook_event_name":%q,"source":"startup"}`, s.dir, event))
	return must(cmd.Output())
}

// measureCommands times whole processes in turn with the bare client, so that
// noise falls on both alike.
func measureCommands() {
	s := newSite("sqlite")
	defer s.close()
	idleSince := s.cpuMillis()
	time.Sleep(10 * time.Second)
	within("Idle server, memory", s.megabytes("VmRSS"), "MB", 50, 30)
	within("Idle server, processor time in 10 s", s.cpuMillis()-idleSince, "ms", 20)

	s.plan(5000, true, "")
	call(s.owner, api.SpaceSet, api.Settings{Upkeep: new(false)})
	s.hook("SessionStart")

	var bare, hooks, git samples
	var names []string
	timings := map[string]*samples{}
	timed := func(name, as string, args ...string) (out string) {
		if timings[name] == nil {
			names, timings[name] = append(names, name), &samples{}
		}
		bare.time(s.bare)
		timings[name].time(func() { out = s.rota(append(append(strings.Fields(name), args...), "--as", as)...) })
		return out
	}
	for range 100 {
		_, job, _ := strings.Cut(timed("next", "doer"), "work: task ")
		task, _, _ := strings.Cut(job, ",")
		timed("status", "doer")
		timed("task get", "doer", task)
		timed("task list", "doer", "--ready")
		timed("done", "doer", task, message())
		timed("confirm", "checker", task)
		git.time(func() { s.run("git", "status", "--porcelain=v2", "--branch") })
		timed("add", "doer", prose(6))
		timed("send", "checker", "--to", "doer", "--body", message())
		timed("inbox", "doer")
		timed("search", "doer", prose(2))
		hooks.time(func() { s.hook("PostToolBatch") })
	}
	for _, name := range names {
		atMost("`rota "+name+"`, 5,000 tasks", timings[name].median(), "bare client", bare.median(), 3, 2)
	}
	atMost("`git status`, which `rota done` runs", git.median(), "bare client", bare.median())
	atMost("Hook with no mail", hooks.median(), "bare client", bare.median(), 2, 1.5)
}

// importOf times the import of n tasks into a new server, and returns its peak memory.
func importOf(n int, imports, bare *samples) (megabytes float64) {
	s := newSite("sqlite")
	defer s.close()
	var export strings.Builder
	for i := range n {
		row := map[string]any{"id": fmt.Sprint("b-", i), "title": prose(6), "description": prose(80), "status": "open", "issue_type": "task", "priority": rand.N(5)}
		if i%2 == 1 {
			row["dependencies"] = []any{map[string]string{"depends_on_id": fmt.Sprint("b-", rand.N(i)), "type": "blocks"}}
		}
		check(json.NewEncoder(&export).Encode(row))
	}
	path := filepath.Join(scratch, "export.jsonl")
	check(os.WriteFile(path, []byte(export.String()), 0o600))
	for range 50 {
		bare.time(s.bare)
	}
	imports.time(func() { s.rota("import", path) })
	return s.megabytes("VmHWM")
}

func measureImport() {
	var usual, tenfold, bare samples
	var memory, tenfoldMemory float64
	for range *rounds {
		memory, tenfoldMemory = max(memory, importOf(5000, &usual, &bare)), max(tenfoldMemory, importOf(50_000, &tenfold, &bare))
	}
	atMost("Import of 5,000 tasks", usual.median(), "bare client", bare.median(), 400, 100)
	within("Import of 5,000 tasks, the server's peak memory", memory, "MB", 150)
	atMost("Import of 50,000 tasks", tenfold.median(), "5,000 tasks", usual.median(), 10)
	within("Import of 50,000 tasks, the server's peak memory", tenfoldMemory, "MB", math.Round(10*memory))
}
