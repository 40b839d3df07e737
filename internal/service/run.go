package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/run"
)

func init() {
	handle(api.RunGet, run.Get)
	handle(api.RunList, run.List)
	handle(api.RunSum, run.Sum)
	handle(api.RunStart, run.Start)
	handle(api.RunFinish, run.Finish)
	handle(api.RunnerList, run.ListRunners)
	handle(api.RunnerStart, run.Register)
	handle(api.RunnerBeat, run.Beat)
	handle(api.RunnerStop, run.Stop)
	handle(api.RunnerToken, run.Token)
	onSweep(run.Sweep)
	onVacate(run.Vacate)
	onAttention(run.Attention)
	onStatus(func(c *core.Call, out *api.StatusOut) {
		if r := run.Of(c, c.Me()); r != nil && r.State.Live() {
			out.Runner = &r.Runner
		}
	})
	// A client that was killed says no goodbye, and its session would keep the next run out.
	run.Follow.RunEnded, run.Follow.RunnerEnded = endSession, startGrace
}
