package run

import (
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
)

const longestBackoff = time.Hour

// allowance is what the caps leave. They are reckoned from the runs' records, so
// restarting a runner does not refill them.
type allowance struct {
	tokens int64
	cost   float64
	// If one is used up: which, and when enough has aged out of it.
	hold  api.RunnerState
	until time.Time
}

func (r *Runner) allowance(c *core.Call) allowance {
	day := api.Day.Std()
	var tokens, cost int64
	c.Get(`SELECT CAST(SUM(spent_tokens) AS BIGINT), CAST(SUM(spent_cost) AS BIGINT) FROM runs WHERE space = ? AND agent = ? AND started_at > ?`,
		c.Space, r.Agent, c.Now.Add(-day)).Scan(&tokens, &cost)
	left := allowance{tokens: r.MaxTokens - tokens, cost: r.MaxCost - float64(cost)/perDollar}
	switch {
	case left.tokens <= 0:
		left.hold, left.until = api.RunnerTokenCapped, r.reached(c, "spent_tokens", float64(r.MaxTokens)).Add(day)
	case left.cost <= 0:
		left.hold, left.until = api.RunnerCostCapped, r.reached(c, "spent_cost", r.MaxCost*perDollar).Add(day)
	case c.Get(`SELECT started_at FROM runs WHERE space = ? AND agent = ? AND started_at > ? ORDER BY started_at DESC LIMIT 1 OFFSET ?`,
		c.Space, r.Agent, c.Now.Add(-time.Hour), r.MaxRuns-1).Scan(&left.until):
		left.hold, left.until = api.RunnerRunsCapped, left.until.Add(time.Hour)
	}
	return left
}

// reached is the start of the run with which a column's sum, from the latest run back, reaches a limit.
func (r *Runner) reached(c *core.Call, column string, limit float64) (at time.Time) {
	rows := c.Query(`SELECT started_at, `+column+` FROM runs WHERE space = ? AND agent = ? AND started_at > ? AND `+column+` > 0 ORDER BY started_at`,
		c.Space, r.Agent, c.Now.Add(-api.Day.Std()))
	for _, row := range slices.Backward(rows) {
		var used int64
		row.Scan(&at, &used)
		if limit -= float64(used); limit < 1 {
			break
		}
	}
	return at
}

// spend counts what a run has consumed so far against the caps, where it stays if the run is lost.
func spend(c *core.Call, run int64, used api.Usage) {
	c.Exec(`UPDATE runs SET spent_tokens = ?, spent_cost = ? WHERE space = ? AND number = ?`,
		max(orUnknown(used.Tokens()), 0), max(costColumn(used), 0), c.Space, run)
}

func (r *Runner) backoff() time.Duration {
	return min(r.Backoff.Std()<<min(r.Failures-1, 16), longestBackoff)
}
