// Package resident_test has `rota run` start the real agent clients, against a scripted model.
package resident_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	. "rota/internal/rotatest"
)

func TestMain(m *testing.M) { os.Exit(clients.Main(m, "rota/cmd/rota")) }

// resident is the agent bot, kept by a runner.
type resident struct {
	*clients.Agent
	t *testing.T
}

func eachClient(t *testing.T, test func(t *testing.T, r resident)) {
	for _, client := range clients.All() {
		t.Run(client.Name(), func(t *testing.T) { test(t, install(t, client)) })
	}
}

func install(t *testing.T, client clients.Client) resident {
	machine := clients.NewMachine(t).With("ROTA_LISTEN=127.0.0.1:0", "ROTA_WEBHOOK_ALLOW=127.0.0.0/8", "ROTA_HOOK_TIMEOUT=1m")
	r := resident{machine.Install(client), t}
	r.Run("rota", "init")
	t.Cleanup(func() { r.Run("rota", "stop") })
	refusal, _ := r.Command("rota", "run", "--as=bot", "--harness", client.Name()).CombinedOutput()
	Contains(t, string(refusal), "Run rota setup "+client.Name())
	r.Run("rota", "setup", client.Name())
	return r
}

// permissions are what the tests' operator allows besides rota's own tools, which the runner does.
func permissions(client string) []string {
	return map[string][]string{
		"claude": {"--permission-mode=manual", "--allowedTools=Agent"},
		"codex":  {"--dangerously-bypass-hook-trust"},
		"gemini": {"--allowed-tools=invoke_agent"},
	}[client]
}

func (r resident) start(flags ...string) {
	cmd := r.Command("rota", slices.Concat([]string{"run", "--as=bot", "--harness", r.Name(), "--backoff=1h"}, flags, []string{"--"}, permissions(r.Name()))...)
	log, err := os.Create(r.Home + "/runner.log")
	Must(r.t, err)
	cmd.Stdout, cmd.Stderr = log, log
	Must(r.t, cmd.Start())
	r.t.Cleanup(func() {
		_, _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait(), log.Close()
		if r.t.Failed() {
			r.t.Log(r.Run("sh", "-c", `cat ~/runner.log; tail -n 12 "$ROTA_HOME"/runs/*/bot/*.log | cut -c1-600`))
		}
	})
	Eventually(r.t, "the runner waits", func() bool {
		runners := ask[api.List[api.Runner]](r, "runner", "list").Items
		return len(runners) > 0 && runners[0].SeenAt.After(runners[0].StartedAt)
	})
}

func ask[Out any](r resident, args ...string) (out Out) {
	r.t.Helper()
	Must(r.t, json.Unmarshal([]byte(r.Run("rota", append(args, "--json")...)), &out))
	return out
}

func (r resident) send(body string) {
	r.Run("rota", "post", "send", "--as=peer", "--to=bot", "--body", body)
}

func (r resident) ended(number int) api.Run {
	r.t.Helper()
	for cursor := "0"; ; {
		events := ask[api.List[api.Event]](r, "event", "list", "--after", cursor, "--wait=150s")
		if cursor = string(events.Cursor); len(events.Items) == 0 {
			r.t.Fatalf("run %d never ended", number)
		}
		if slices.ContainsFunc(events.Items, func(e api.Event) bool { return e.Type == "run.ended" && e.Subject == fmt.Sprint("run:", number) }) {
			return ask[api.RunOut](r, "run", "get", fmt.Sprint(number)).Run
		}
	}
}

func TestFromAMessageThroughAWebhookToAReply(t *testing.T) {
	eachClient(t, func(t *testing.T, r resident) {
		r.Model.Script(
			model.Use(r.Rota("status", nil)).After(func() { r.send("Second thought: use the blue one.") }),
			model.Use(r.Rota("send", map[string]any{"reply_to": 1, "body": "Blue it is."})))
		r.start("--webhook=127.0.0.1:0", "--poll=1m")
		Equal(t, len(r.Model.Requests()), 0)
		r.send("Which one? See @README first.")
		run := r.ended(1)
		Equal(t, []any{run.Reason, run.WokenBy, run.Outcome}, []any{api.RunDirect, "webhook", api.RunOK})

		first, last := r.Model.Await(1), r.Model.Await(3)
		Equal(t, []int{first.Count("Which one?"), first.Count("Second thought"), last.Count("Which one?"), last.Count("Second thought")}, []int{1, 0, 1, 1})
		Equal(t, last.Count("A scratch project."), 0) // a member cannot have a file included
		Contains(t, r.Model.Await(2).Latest(), "Second thought", "Caps: 20m a run")

		attempts := ask[api.List[api.Attempt]](r, "subscription", "attempts", "1", "--as=bot").Items
		Equal(t, attempts[len(attempts)-1].Outcome, api.AttemptAccepted)
		question, second, reply := ask[api.PostOut](r, "post", "get", "1"), ask[api.PostOut](r, "post", "get", "2"), ask[api.PostOut](r, "post", "get", "3").Post
		Equal(t, []any{question.Receipts[0].State, question.Receipts[0].Route, second.Receipts[0].State, second.Receipts[0].Route},
			[]any{api.ReceiptState("replied"), api.RouteHook, api.ReceiptState("delivered"), api.RouteHook})
		Equal(t, []any{reply.Author, reply.Body, reply.Conversation}, []any{"bot", "Blue it is.", question.Post.Conversation})
		Equal(t, ask[api.List[api.Run]](r, "run", "list").Total, 1)
	})
}

func TestAClientDoesTheJobThatItsRunnerTook(t *testing.T) {
	eachClient(t, func(t *testing.T, r resident) {
		r.Model.Script(model.Use(r.Rota("next", nil)), model.Use(r.Rota("done", map[string]any{"task": 1, "result": "Read."})),
			model.Say("Finished.").After(func() { r.send("One more: @README too") }))
		r.start("--work", "--prompt=Be brief.")
		r.Run("rota", "add", "Look at @README please")
		Equal(t, r.ended(1).Outcome, api.RunOK)
		Equal(t, ask[api.TaskOut](r, "task", "get", "1").Task.Doer, "bot")
		Contains(t, r.Model.Await(1).Text(), "Be brief.")
		last := r.Model.Await(4)
		Equal(t, []int{last.Count("One more"), last.Count("A scratch project.")}, []int{1, 0})
	})
}

func TestEachRunIsChargedItsOwnUsage(t *testing.T) {
	eachClient(t, func(t *testing.T, r resident) {
		r.Model.Script(r.Delegate("Count the sheep.")...) // at 1,000 in and 50 out a step
		delegating := len(r.Delegate(""))
		r.Model.Branch("Count the sheep.", r.Report("Nine.").Costing(model.Usage{Input: 50_000, Output: 7}))
		r.Model.Script(model.Say("Counted.").Costing(model.Usage{Input: 2, Cached: 300, Output: 3}))
		r.start("--resume")
		r.send("First.")
		first := r.ended(1)
		Equal(t, tokens(first), fmt.Sprint(50_002+1000*delegating, " 300 ", 10+50*delegating))

		r.Model.Script(model.Say("Noted.").Costing(model.Usage{Input: 700, Cached: 40, Output: 9}))
		r.send("Second.")
		second := r.ended(2)
		requests := r.Model.Requests()
		Contains(t, requests[len(requests)-1].Text(), "Counted.", "Second.")
		Equal(t, tokens(second), "700 40 9")

		totals := ask[api.RunTotalsOut](r, "run", "totals").Totals
		if r.Name() != "claude" {
			Equal(t, []any{first.CostUSD == nil, totals.CostUSD == nil, totals.RunsWithoutCost}, []any{true, true, int64(2)})
			return
		}
		// Its last word on cost covers the whole conversation.
		var result struct {
			Cost float64 `json:"total_cost_usd"`
		}
		Must(t, json.Unmarshal([]byte(r.Run("sh", "-c", `grep total_cost_usd "$ROTA_HOME"/runs/*/bot/run-000002.log`)), &result))
		if math.Abs(*totals.CostUSD-result.Cost) > 1e-8 || *second.CostUSD <= 0 || *second.CostUSD > *first.CostUSD/10 {
			t.Errorf("the runs cost %v and %v, and the conversation %v", *first.CostUSD, *second.CostUSD, result.Cost)
		}
	})
}

func tokens(run api.Run) string {
	if run.Tokens == nil {
		return fmt.Sprint("unknown, and the run is ", run.Outcome)
	}
	return fmt.Sprint(*run.InputTokens, *run.CachedTokens, *run.OutputTokens)
}

func TestARunIsCutOffAtTheTokenCap(t *testing.T) {
	eachClient(t, func(t *testing.T, r resident) {
		r.Model.Script(
			model.Use(r.Rota("status", nil)).Costing(model.Usage{Input: 9000, Output: 5}),
			model.Say("Too late.").After(func() { <-t.Context().Done() }))
		r.start("--max-tokens=8000")
		r.send("Work for ever.")
		run := r.ended(1)
		Equal(t, []any{run.Outcome, tokens(run)}, []any{api.RunCapped, "9000 0 5"})
		Equal(t, run.CostUSD != nil && *run.CostUSD > 0, r.Name() == "claude")
		Equal(t, len(ask[api.List[api.Session]](r, "session", "list").Items), 0)
		mail := r.Run("rota", "inbox", "--as=bot")
		Equal(t, strings.Contains(mail, "a repeat") && strings.Contains(mail, "Work for ever."), true)
	})
}

func TestClaudeCodeHoldsItselfToWhatIsLeftOfTheSpend(t *testing.T) {
	r := install(t, clients.Claude{})
	r.Model.Script(model.Use(r.Rota("status", nil)).Costing(model.Usage{Input: 100_000}), model.Use(r.Rota("status", nil)))
	r.start("--max-cost=0.01")
	r.send("Spend freely.")
	run := r.ended(1)
	Equal(t, []any{run.Outcome, *run.CostUSD > 0.01, len(r.Model.Requests())}, []any{api.RunCapped, true, 1})
}
