// Package run keeps resident agents' runners, their caps, and the record of each run.
package run

import (
	"cmp"
	"math"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const (
	unknown   = -1  // in a column, in place of a figure that was not reported
	perDollar = 1e9 // units of the cost column
)

func selectRuns(c *core.Call, where string, args ...any) []api.Run {
	rows := c.Query(`
		SELECT number, agent, runtime, reason, woken_by, task, scheduler_delay, started_at, ended_at, outcome, exit_code,
			input_tokens, cached_tokens, output_tokens, cost
		FROM runs WHERE space = ? AND `+where, append([]any{c.Space}, args...)...)
	runs := make([]api.Run, len(rows))
	for i, row := range rows {
		r := &runs[i]
		var delay, cost int64
		var in, cached, out int
		row.Scan(&r.Number, &r.Agent, &r.Runtime, &r.Reason, &r.WokenBy, &r.Task, &delay, &r.StartedAt, &r.EndedAt, &r.Outcome, &r.ExitCode,
			&in, &cached, &out, &cost)
		r.InputTokens, r.CachedTokens, r.OutputTokens = known(in), known(cached), known(out)
		r.Tokens = r.Usage.Tokens()
		r.WorkingTime = api.Duration(cmp.Or(r.EndedAt, c.Now).Sub(r.StartedAt))
		if delay != unknown {
			r.SchedulerDelay = new(microseconds(delay))
		}
		if cost != unknown {
			r.CostUSD = new(float64(cost) / perDollar)
		}
	}
	return runs
}

func known(n int) *int {
	if n == unknown {
		return nil
	}
	return &n
}

func orUnknown(n *int) int {
	if n == nil {
		return unknown
	}
	return *n
}

func costColumn(used api.Usage) int64 {
	if used.CostUSD == nil {
		return unknown
	}
	return int64(math.Round(*used.CostUSD * perDollar))
}

func microseconds(n int64) api.Duration { return api.Duration(time.Duration(n) * time.Microsecond) }

// Get shows one run.
func Get(c *core.Call, in *api.RunIn) (api.RunOut, error) {
	if runs := selectRuns(c, `number = ?`, in.Run); len(runs) > 0 {
		return api.RunOut{Run: runs[0]}, nil
	}
	return api.RunOut{}, api.Errorf(api.NotFound, "there is no run %d", in.Run).WithFix("See them with `run.list`.")
}

// List lists runs, newest first.
func List(c *core.Call, in *api.RunListIn) (api.List[api.Run], error) {
	before, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Run]{}, err
	}
	where, args := ofAgent(in.Agent, `number < ? ORDER BY number DESC LIMIT ?`, cmp.Or(before, math.MaxInt64), in.Size()+1)
	return core.PageOf(in.Page, selectRuns(c, where, args...), c.Count(counter(in.Agent)), func(r api.Run) string { return core.NumberCursor(r.Number) }), nil
}

// counter counts one agent's runs, or everyone's.
func counter(agent string) string { return "runs/" + agent }

func ofAgent(agent, where string, args ...any) (string, []any) {
	if agent == "" {
		return where, args
	}
	return `agent = ? AND ` + where, append([]any{agent}, args...)
}

// Sum answers run.totals.
func Sum(c *core.Call, in *api.RunTotalsIn) (api.RunTotalsOut, error) {
	return api.RunTotalsOut{Totals: Totals(c.Tx, in.Agent, c.Now.Add(-cmp.Or(in.Period, 7*api.Day).Std()))}, nil
}

// Totals sums the ended runs that started at or after since: one agent's, or with none everyone's.
func Totals(tx *store.Tx, agent string, since time.Time) (t api.RunTotals) {
	sum := func(value, condition string) string {
		return `, CAST(SUM(CASE WHEN ` + condition + ` THEN ` + value + ` ELSE 0 END) AS BIGINT)`
	}
	where, args := ofAgent(agent, `started_at >= ? AND ended_at > 0 AND space = ?`, since, tx.Space)
	var delay, working, cost int64
	tx.Get(`SELECT COUNT(*)`+sum(`1`, `outcome <> 'ok'`)+sum(`scheduler_delay`, `scheduler_delay > 0`)+sum(`ended_at - started_at`, `ended_at > started_at`)+
		sum(`tokens`, `tokens > 0`)+sum(`1`, `tokens < 0`)+sum(`cost`, `cost > 0`)+sum(`1`, `cost < 0`)+` FROM runs WHERE `+where, args...).
		Scan(&t.Runs, &t.Failed, &delay, &working, &t.KnownTokens, &t.RunsWithoutTokens, &cost, &t.RunsWithoutCost)
	t.SchedulerDelay, t.WorkingTime, t.KnownCostUSD = microseconds(delay), microseconds(working), float64(cost)/perDollar
	if t.RunsWithoutTokens == 0 {
		t.Tokens = new(t.KnownTokens)
	}
	if t.RunsWithoutCost == 0 {
		t.CostUSD = new(t.KnownCostUSD)
	}
	return t
}
