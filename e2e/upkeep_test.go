package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/mcpserver"
	. "rota/internal/rotatest"
)

// briefed finds a number that a job's text gives.
func briefed(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return match[1]
}

// The scripted agents take every number from what next tells them. The writers
// use the CLI and the coordinator uses MCP.
func TestScriptedAgentsKeepTheDocumentAndThePlanCurrent(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		sh := NewShell(t, db)
		sh.Run("init")
		owner, ann, bob := sh.AsOwner(), sh.As("ann"), sh.As("bob")
		sh.As("cora").Run("status")
		owner.Run("member", "add", "cora", "coordinator")
		owner.Run("space", "set", "--upkeep-document-gap", "1s", "--upkeep-review-gap", "1s")
		cora := sh.As("cora").MCP()

		for i := range 3 {
			owner.Run("add", fmt.Sprint("Measure part ", i))
			ann.Run("done", briefed(t, ann.Run("next"), `work: task (\d+)`), fmt.Sprintf("Part %d takes 3 ms", i))
			bob.Run("confirm", briefed(t, bob.Run("next", "--job", "check"), `check: task (\d+)`))
		}

		brief := ann.Run("next")
		chore := briefed(t, brief, `^upkeep: task (\d+)`)
		Equal(t, strings.Contains(brief, "|"), false) // rota's own words need no fence
		Contains(t, bob.Run("next"), "stop (waiting: 1 claimed)")
		Contains(t, brief, "`rota post list`", "`rota doc propose`")
		Contains(t, ann.Run("post", "list", "--kind", "result", "--after", briefed(t, brief, `after (\d+)`), "--detail", "headlines", "--budget", "2000"), "Part 0", "Part 2")
		file := ann.Write("main.md", "\ufeff# Timings\r\n\r\nEach part takes 3 ms: [[1]].\r\n")
		Contains(t, ann.Run("doc", "propose", "main", "--base", briefed(t, brief, `base (\d+)`), "--file", file, "--summary", "Affects no task"),
			"version 1: pending", "That finished task "+chore)
		Contains(t, ann.Run("next"), "stop (finished")

		Contains(t, cora.Call("next", Args{}), "awaits your decision: `call doc.history`")
		version := briefed(t, cora.Call("call", Args{"operation": "doc.history"}), `(\d+) \[pending\]`)
		Contains(t, cora.Call("call", Args{"operation": "doc.approve", "version": version}), "version 1: current")
		Equal(t, JSON[api.TaskOut](owner, "task", "get", chore).Task.State, api.TaskAccepted)
		Contains(t, bob.Run("doc", "get"), "| # Timings\n", "[[1]] [result] by ann (agent) | Part 0 takes 3 ms")

		brief = cora.Call("next", Args{"wait": "40s"})
		review := briefed(t, brief, `^upkeep: task (\d+)`)
		Contains(t, cora.Call("call", Args{"operation": "doc.compare", "from": briefed(t, brief, `from (\d+)`), "to": briefed(t, brief, ` to (\d+)\.`)}), "| +# Timings")
		Contains(t, cora.Call("done", Args{"task": review, "result": "The plan stands."}), "accepted")

		// The wait outlasts both gaps.
		Contains(t, cora.Call("next", Args{"wait": "1500ms"}), "stop (finished: no task is left; 5 accepted)")
		Contains(t, ann.Run("next"), "stop (finished")
		Contains(t, owner.Run("stats"), "3 work, 3 check, 2 upkeep, 5 stop", "Chores: 2 accepted, 0 retired")
	})
}

func TestStatsCountEveryByteThatAnAgentWasShown(t *testing.T) {
	t.Parallel()
	sh := NewShell(t, "sqlite")
	sh.Run("init")
	owner, ann := sh.AsOwner(), sh.As("ann")
	owner.Run("add", "Work")
	want := int64(len(ann.Run("next")) + len(ann.Run("task", "list", "--json")))
	Equal(t, JSON[api.StatsOut](owner, "stats").Context.Bytes, want)
	Equal(t, strings.Contains(JSON[api.MetricsOut](owner, "server", "metrics").Text, "context.add"), false)
	want += int64(len(sh.Run("status", "--as", "ann")) + len(sh.Run("status")) + len(ann.Try("task", "get", "9").Stderr))
	Equal(t, JSON[api.StatsOut](owner, "stats").Context.Bytes, want)
	want += int64(mcpserver.Preface() + len(ann.MCP().Call("status", Args{})))
	Equal(t, JSON[api.StatsOut](owner, "stats").Context.Bytes, want)
}
