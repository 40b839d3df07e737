package agents_test

import (
	"strconv"
	"strings"
	"testing"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	. "rota/internal/rotatest"
)

// waits returns once the agent's turn is over and a waiter stands by, after this many requests and no more.
func (tm *team) waits(requests int) {
	tm.t.Helper()
	if requests > 0 {
		tm.Model.Await(requests)
	}
	Eventually(tm.t, "the agent waits", func() bool {
		live := tm.sessions()
		return len(live) == 1 && live[0].Presence == api.Waiting
	})
	Equal(tm.t, len(tm.Model.Requests()), requests)
}

func TestAnIdleClaudeCodeWakesOnAMessageAndOnAJob(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Claude{})
	tm.peer("add", "Write the lexer")
	tm.peer("next")
	terminal := tm.OpenClaude()
	tm.waits(0)

	tm.Model.Script(model.Use(tm.Rota("next", nil)), model.Say("Nothing to do yet."))
	tm.sends("Sent before any prompt.")()
	tm.waits(2)
	firstIn(t, tm.Model.Requests(), 1, "Sent before any prompt.")
	Contains(t, tm.Model.Await(2).Latest(), "waiting")

	tm.Model.Script(model.Use(tm.Rota("next", nil)), model.Say("Taken."))
	tm.peer("add", "Write the parser")
	tm.waits(4)
	Contains(t, tm.Model.Await(3).Latest(), "There is a job for you")
	Contains(t, tm.Model.Await(4).Latest(), "| Write the parser")

	// A cleared session is the same agent, is briefed again, and still wakes.
	terminal.Enter("/clear")
	Eventually(t, "the screen clears", func() bool { return !strings.Contains(terminal.Screen(), "Taken.") })
	tm.Model.Script(model.Use(tm.Rota("done", Args{"task": 2, "result": "Written."})), model.Say("Finished."))
	tm.sends("Sent after a clear.")()
	tm.waits(6)
	cleared := tm.Model.Await(5)
	Contains(t, cleared.Text(), "You are claude-1", "Write the parser")
	Equal(t, []int{cleared.Count("Sent after a clear."), cleared.Count("Sent before any prompt.")}, []int{1, 0})
	Equal(t, read[api.TaskOut](tm, "task", "get", "2").Task.Result.Author, "claude-1")
}

func TestAParkedCodexWaitsForMailOnceItsUserHasApprovedTheHooks(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Codex{Model: "gpt-6.1-sol"}, "--park")
	Contains(t, tm.Run("rota", "doctor"), "not approved")
	terminal := tm.Open("codex", "--no-daemon", "Begin.")
	terminal.Await("Trust all and continue")
	terminal.Press("Down", "Enter")
	parksUntilMailComes(tm)

	// A headless run must still end.
	Equal(t, len(tm.Work()), 3)
}

func TestAParkedGeminiWaitsForMail(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Gemini{}, "--park")
	tm.Open("gemini", "--prompt-interactive", "Begin.")
	parksUntilMailComes(tm)
	Equal(t, len(tm.Work()), 3)
}

func parksUntilMailComes(tm *team) {
	tm.waits(1)
	tm.sends("Sent to a parked agent.")()
	tm.waits(2)
	firstIn(tm.t, tm.Model.Requests(), 2, "Sent to a parked agent.")
}

func TestTerminalsOfCodexsDaemonAreAgentsOfTheirOwnAndLiveOnlyDuringATurn(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Codex{Model: "gpt-6.1-sol"})
	tm.Run("sed", "-i", "s/daemon_auto_start = false/daemon_auto_start = true/", tm.Home+"/.codex/config.toml")
	tm.WriteFile(tm.Home+"/.codex/app-server-daemon/settings.json", `{"remoteControlEnabled": false, "updater": {"autoUpdateEnabled": false}}`)
	tm.owner("space", "set", "--claim-grace", "5s")
	tm.peer("add", "Write the lexer")
	tm.peer("add", "Write the parser")
	for n := 1; n <= 2; n++ {
		tm.Model.Script(model.Use(model.Call{Tool: "exec", Input: "text(await tools.mcp__rota__next({task: " + strconv.Itoa(n) + "}))"}), model.Say("Taken."))
		terminal := tm.Open("codex", "Begin.")
		if n == 1 {
			terminal.Await("Trust all and continue")
			terminal.Press("Down", "Enter")
		}
		Contains(t, tm.Model.Await(2*n).Latest(), "| Write the")
		terminal.Await("Taken.")
	}
	Contains(t, tm.owner("event", "list"), "task.claimed task:1 codex-1", "task.claimed task:2 codex-2")
	Eventually(t, "the idle sessions are gone", func() bool { return len(tm.sessions()) == 0 })
}
