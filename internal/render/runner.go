package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	runner := func(t *Text, out api.RunnerOut) { t.Runner(out.Runner) }
	show(api.RunnerStart, runner)
	show(api.RunnerStop, runner)
	show(api.RunnerList, func(t *Text, page api.List[api.Runner]) {
		list(t, page, "runners", func(r api.Runner) {
			t.Row(api.Quote{}, fmt.Sprint("runner ", r.ID), r.Agent, r.Runtime, t.cell(t.RunnerState(r)), "seen "+t.when(r.SeenAt))
		})
	})
	show(api.RunnerBeat, func(t *Text, out api.RunnerBeatOut) {
		t.Line("%s", map[bool]string{true: "The run must end.", false: "The run may go on."}[out.EndRun])
	})
	show(api.RunnerToken, func(t *Text, out api.NewTokenOut) { t.newToken(out) })
	show(api.RunStart, func(t *Text, out api.RunStartOut) {
		if out.Run == nil {
			t.Line("No run: %s.", t.RunnerState(out.Runner))
			return
		}
		t.Run(*out.Run)
	})
	show(api.RunFinish, func(t *Text, out api.RunFinishOut) { t.Run(out.Run) })
}

// RunnerState says what a runner is doing, and until when.
func (t *Text) RunnerState(r api.Runner) string {
	state := map[api.RunnerState]string{
		api.RunnerRunning:     fmt.Sprint("in run ", r.Run),
		api.RunnerPaused:      "held while the space is paused",
		api.RunnerOccupied:    "held while its agent has another session",
		api.RunnerBackingOff:  "backing off after " + plural(r.Failures, "failure"),
		api.RunnerOutOfWakes:  "out of wakes",
		api.RunnerRunsCapped:  "at its cap on runs",
		api.RunnerTokenCapped: "at its cap on tokens",
		api.RunnerCostCapped:  "at its cap on spend",
		api.RunnerFailed:      "stopped by " + plural(r.Failures, "failure"),
	}[r.State]
	switch {
	case state == "":
		return string(r.State)
	case !r.DueAt.IsZero():
		return state + " until " + t.when(r.DueAt)
	}
	return state
}

// Runner writes what a runner does and what it can do.
func (t *Text) Runner(r api.Runner) {
	reasons := []string{"a direct message or ask at once", "other mail after " + r.Batch.String()}
	if r.Work {
		reasons = append(reasons, "a job")
	}
	if r.Every > 0 {
		reasons = append(reasons, "a sweep every "+r.Every.String())
	}
	starts, midRun := "its command", "waits for `inbox.read` or the next run"
	if r.Runtime != "command" {
		starts, midRun = r.Runtime, "enters it through hooks"
	}
	t.Line("The runner of %s is %s. It starts %s for %s. Mail during a run %s.", r.Agent, t.RunnerState(r), starts, strings.Join(reasons, ", "), midRun)
	t.Line("Caps: %s a run, %s an hour, %d tokens and %s a day. A run cannot raise them, or manage members, webhooks or runners.",
		r.MaxTime, plural(r.MaxRuns, "run"), r.MaxTokens, dollars(r.MaxCost))
}
