package run

import (
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/session"
)

// Follow says what happens in other subjects when a run or a runner ends.
var Follow struct {
	RunEnded, RunnerEnded func(c *core.Call, agent string)
}

// attend shows the agent as waiting only while mail would start a run.
func (r *Runner) attend(c *core.Call) {
	const waiter = "runner"
	if me := member.StateOf(c, r.Agent); r.State == api.RunnerWaiting || r.State == api.RunnerPaused || r.State == api.RunnerOutOfWakes {
		me.Attend(c, waiter, api.WaiterRunner)
	} else {
		me.Dismiss(c, waiter)
	}
}

// changed shows a new state to peers, and tells the operator of one that lasts.
func (r *Runner) changed(c *core.Call) {
	switch r.State {
	case api.RunnerOccupied: // its session speaks for it
	case api.RunnerRunning:
		member.Report(c, r.Agent, api.Working, api.ReachNextCall)
	case api.RunnerStopped, api.RunnerFailed, api.RunnerDied:
		if session.Live(c.Tx, r.Agent) == nil {
			member.Report(c, r.Agent, api.Gone, "")
			Follow.RunnerEnded(c, r.Agent)
		}
	default:
		member.Report(c, r.Agent, api.Idle, api.ReachRun)
	}
	if reason := alertOf(r.State); reason != "" {
		inbox.Alert(c, r.Agent, api.InboxItem{Reason: reason, ItemDetail: api.ItemDetail{Subject: core.Subject("runner", r.ID)}})
	}
}

func alertOf(state api.RunnerState) api.Reason {
	return map[api.RunnerState]api.Reason{
		api.RunnerStopped: api.ReasonRunnerStopped, api.RunnerFailed: api.ReasonRunnerFailed, api.RunnerDied: api.ReasonRunnerDied,
		api.RunnerTokenCapped: api.ReasonRunnerCapped, api.RunnerCostCapped: api.ReasonRunnerCapped,
	}[state]
}

// Attention lists the runners that will not run for a long time, and did not mean to stop.
func Attention(c *core.Call) (items []api.AttentionItem) {
	for _, r := range selectRunners(c, `state IN (?, ?, ?, ?) ORDER BY seen_at`, api.RunnerFailed, api.RunnerDied, api.RunnerTokenCapped, api.RunnerCostCapped) {
		item := api.AttentionItem{
			Kind: api.Undelivered, Member: r.Agent, Subject: core.Subject("runner", r.ID), Since: r.SeenAt, Until: r.DueAt,
			What:        fmt.Sprintf("the runner of %s has died", r.Agent),
			Alternative: fmt.Sprintf("Start it again with rota run, or clear this with `runner.stop` %d.", r.ID),
		}
		if r.State == api.RunnerFailed {
			item.What = fmt.Sprintf("the runner of %s stopped after %d failed runs in a row", r.Agent, r.Failures)
		} else if r.State.Live() {
			item.What, item.Alternative = fmt.Sprintf("the runner of %s has reached a daily cap", r.Agent), "Wait, or start it again with a higher cap."
			c.Get(`SELECT ended_at FROM runs WHERE space = ? AND agent = ? ORDER BY number DESC LIMIT 1`, c.Space, r.Agent).Scan(&item.Since)
		}
		items = append(items, item)
	}
	return items
}
