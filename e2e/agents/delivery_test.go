package agents_test

import (
	"fmt"
	"testing"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	. "rota/internal/rotatest"
)

func TestACorrectionIsInTheNextRequestOnce(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		quick := tm.Shell("true")
		requests := tm.Work(
			model.Use(quick).After(tm.sends("Sent while the model thinks.")),
			model.Use(tm.blocks("long")).After(tm.during("long", tm.sends("Sent while a tool runs."))),
			model.Use(quick, tm.Shell("echo 2"), tm.Shell("echo 3"), tm.Rota("status", nil)).After(tm.sends("Sent before parallel calls.")),
			model.Use(tm.Shell("exit 3")).After(tm.sends("Sent before a command fails.")),
			model.Use(tm.Failing()).After(tm.sends("Sent before a tool fails.")),
			model.Use(quick),
			model.Say("finished").After(tm.sends("Sent as the turn ends. See @README please.")))

		firstIn(t, requests, 2, "Sent while the model thinks.")
		firstIn(t, requests, 3, "Sent while a tool runs.")
		firstIn(t, requests, 4, "Sent before parallel calls.")
		firstIn(t, requests, 5, "Sent before a command fails.")
		if tm.Name() == "gemini" { // it drops what a hook adds to a failed tool's result
			firstIn(t, requests, 7, "Sent before a tool fails.")
		} else {
			firstIn(t, requests, 6, "Sent before a tool fails.")
		}
		firstIn(t, requests, 8, "Sent as the turn ends.")
		Equal(t, len(requests), 8)
		Equal(t, requests[7].Count("A scratch project."), 0) // mail cannot make a client include a file
		Contains(t, requests[1].Latest(), "not from your user", "by peer (agent)", "| Sent while the model thinks.")
		receipt := read[api.PostOut](tm, "post", "get", "1").Receipts[0]
		Equal(t, []string{string(receipt.State), string(receipt.Route)}, []string{"delivered", "hook"})
	})
}

func TestASubagentTakesNeitherItsParentsMailNorAJob(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		const prompt, correction = "Look into the lexer.", "Sent while a subagent works."
		tm.peer("add", "Write the parser")
		tm.Model.Branch(prompt,
			model.Use(tm.Shell("true")).After(tm.sends(correction)),
			model.Use(tm.Rota("next", nil)),
			model.Use(tm.Shell("cd . && rota inbox")),
			tm.Report("Nothing found."))
		delegation := tm.Delegate(prompt)
		requests := tm.Work(delegation...)

		Equal(t, requests[len(delegation)].Count(correction), 1)
		Equal(t, len(requests), len(delegation)+1)
		subagent := tm.Model.BranchRequests(prompt)
		Equal(t, subagent[3].Count(correction), 0)
		Contains(t, subagent[2].Latest(), "a subagent shares its parent's identity")
		Contains(t, subagent[3].Latest(), "a subagent shares its parent's identity")
		Equal(t, tm.task().State, api.TaskOpen)
	})
}

func TestQueuedMailWaitsForTheEndOfTheTurn(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		tm.owner("space", "set", "--delivery", "queued")
		requests := tm.Work(
			model.Use(tm.Shell("true")).After(tm.sends("Held back.")),
			model.Use(tm.Rota("status", nil)),
			model.Say("finished"))

		firstIn(t, requests, 4, "Held back.")
		Equal(t, requests[2].Count("Mail:"), 0)
		Equal(t, len(requests), 4)
	})
}

// The scripted agent writes its file at every step, in the format that its context last asked for.
func TestAnAgentThatFollowsACorrectionChangesItsArtifactOnce(t *testing.T) {
	eachClient(t, func(t *testing.T, tm *team) {
		const correction = "Switch to the second format."
		var steps []model.Step
		for n := 1; n <= 20; n++ {
			step := model.Step(func(r model.Request) model.Reply {
				// Gemini CLI stops an agent that repeats one command.
				return model.Use(tm.Shell(fmt.Sprintf("echo %d >> artifact # step %d", 1+r.Count(correction), n)))(r)
			})
			if n == 12 {
				step = step.After(tm.sends(correction))
			}
			steps = append(steps, step)
		}
		firstIn(t, tm.Work(steps...), 13, correction)
		Equal(t, tm.Run("sh", "-c", "uniq -c artifact | xargs"), "12 1 8 2\n")
	})
}

func TestGeminiIsBriefedAgainOnceItHasCompacted(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, clients.Gemini{})
	// It compacts only earlier turns, so mail must start another.
	requests := tm.Work(
		model.Use(tm.Shell("seq 1000")),
		model.Say("finished").Costing(model.Usage{Input: 900_000}).After(tm.sends("Go on.")),
		model.Use(tm.Shell("echo 1")),
		model.Use(tm.Shell("echo 2")))

	firstIn(t, requests[2:], 2, "You are gemini-1")
}
