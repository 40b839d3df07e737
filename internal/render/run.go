package render

import (
	"fmt"
	"time"

	"rota/api"
)

func init() {
	show(api.RunGet, func(t *Text, out api.RunOut) { t.Run(out.Run) })
	show(api.RunList, func(t *Text, page api.List[api.Run]) { list(t, page, "runs", t.Run) })
	show(api.RunSum, func(t *Text, out api.RunTotalsOut) { t.RunTotals(out.Totals) })
}

// Run writes one run as a row.
func (t *Text) Run(r api.Run) {
	reason, outcome, waited := string(r.Reason), words(r.Outcome), ""
	if r.Task != 0 {
		reason += " " + number(r.Task)
	}
	if r.ExitCode != 0 {
		outcome += fmt.Sprint(", exit ", r.ExitCode)
	}
	if r.SchedulerDelay != nil {
		waited = t.cell("waited " + runTime(*r.SchedulerDelay))
	}
	tokens, cost := "tokens unknown", "cost unknown"
	if r.Tokens != nil {
		tokens = plural(*r.Tokens, "token")
	}
	if r.CostUSD != nil {
		cost = dollars(*r.CostUSD)
	}
	t.Row(api.Quote{}, fmt.Sprint("run ", r.Number), r.Agent, t.when(r.StartedAt), t.cell(reason), t.cell(outcome),
		waited, t.cell("worked "+runTime(r.WorkingTime)), t.cell(tokens), t.cell(cost))
}

// RunTotals writes sums, and says where a figure is missing.
func (t *Text) RunTotals(sum api.RunTotals) {
	t.Line("%s, %d not ok; waited %s, worked %s.", plural(sum.Runs, "run"), sum.Failed, runTime(sum.SchedulerDelay), runTime(sum.WorkingTime))
	figure := func(label, known string, without int64) {
		switch without {
		case 0:
			t.Line("%s: %s.", label, known)
		case sum.Runs:
			t.Line("%s: unknown.", label)
		default:
			t.Line("%s: unknown; %s in the %d of %d runs that reported it.", label, known, sum.Runs-without, sum.Runs)
		}
	}
	figure("Tokens", fmt.Sprint(sum.KnownTokens), sum.RunsWithoutTokens)
	figure("Cost", dollars(sum.KnownCostUSD), sum.RunsWithoutCost)
}

func runTime(d api.Duration) string {
	if d.Std() < 10*time.Second {
		return api.Duration(d.Std().Round(time.Millisecond)).String()
	}
	return api.Duration(d.Std().Round(time.Second)).String()
}

func dollars(usd float64) string {
	if usd > 0 && usd < 1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
