package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rota/api"
)

func init() {
	show(api.SpaceStats, (*Text).stats)
	show(api.ContextAdd, func(*Text, api.None) {})
}

// MarkLabel says what a health mark measures.
func MarkLabel(name string) string {
	return map[string]string{
		api.MarkDoneToAccepted: "Done to accepted, median",
		api.MarkUpkeepShare:    "Upkeep's share of next",
		api.MarkUpkeepRetired:  "Chores retired",
		api.MarkOldestPending:  "Oldest pending version",
		api.MarkContextShare:   "rota's share of run tokens",
	}[name]
}

// MarkValue writes a health mark's value or limit.
func MarkValue(unit string, value *float64) string {
	switch {
	case value == nil:
		return "none"
	case unit == api.UnitSeconds && *value >= 60:
		return api.Duration(time.Duration(*value/60) * time.Minute).String()
	case unit == api.UnitSeconds:
		return api.Duration(time.Duration(*value) * time.Second).String()
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", *value*100), ".0") + "%"
}

func (t *Text) stats(out api.StatsOut) {
	t.Heading("From %s to %s", t.when(out.From), t.when(out.To))
	for _, m := range out.Marks {
		verdict := "healthy under "
		if m.Healthy != nil && !*m.Healthy {
			verdict = "too high; healthy under "
		}
		t.Row(api.Quote{}, MarkLabel(m.Name)+":", MarkValue(m.Unit, m.Value), "("+verdict+MarkValue(m.Unit, &m.Limit)+")")
	}
	n := out.Next
	t.Line("Answers of next: %d work, %d check, %d upkeep, %d stop.", n.Work, n.Check, n.Upkeep, n.Stop)
	t.Line("Tasks: %d accepted, %s, %d ready and never taken.", out.DoneToAccepted.Count, plural(out.Lapses, "lapse"), out.NeverTaken)
	t.Line("Chores: %d accepted, %d retired.", out.Chores.Accepted, out.Chores.Retired)
	if v := out.OldestPending; v != nil {
		t.Line("Pending longest: version %d of %s%s.", v.Number, v.Name, by(v.Byline))
	}
	steps := maps.Clone(out.Asks.States)
	delete(steps, string(api.AskIsOpen))
	t.Line("Asks: %d opened, %s%s.", out.Asks.States[string(api.AskIsOpen)], countsByName(steps, "none answered"), timingNote("wait", out.Asks.Wait))
	if len(out.Asks.Outcomes) > 0 {
		t.Line("Their outcomes: %s.", countsByName(out.Asks.Outcomes, ""))
	}
	t.Line("Mail: %d delivered%s.", out.DeliveryDelay.Count, timingNote("delay", out.DeliveryDelay))
	t.runFigures(out.Runs)
	t.Line("Context: agents read %s from rota.", plural(out.Context.Bytes, "byte"))
	for _, p := range out.Series {
		at := t.when(p.At)
		if out.By == "day" {
			at = p.At.Format(time.DateOnly)
		}
		t.Row(api.Quote{}, at, fmt.Sprintf("%d accepted,", p.DoneToAccepted.Count), fmt.Sprintf("%d work,", p.Next.Work), fmt.Sprintf("%d check,", p.Next.Check),
			fmt.Sprintf("%d upkeep,", p.Next.Upkeep), plural(p.Lapses, "lapse")+",", plural(p.Runs.Count, "run"))
	}
}

func (t *Text) runFigures(r api.RunFigures) {
	if r.Count == 0 {
		t.Line("Runs: none.")
		return
	}
	cost, tokens := "cost not reported", "tokens not reported"
	if r.ReportedCostUSD != nil {
		cost = fmt.Sprintf("$%.2f", *r.ReportedCostUSD) + forSomeRuns(r.Count, r.WithoutCost)
	}
	if r.ReportedTokens != nil {
		tokens = plural(*r.ReportedTokens, "token") + forSomeRuns(r.Count, r.WithoutTokens)
	}
	t.Line("Runs: %d; %s; %s.", r.Count, cost, tokens)
}

func forSomeRuns(all, without int64) string {
	if without == 0 {
		return ""
	}
	return fmt.Sprintf(" for %d, not reported for %d", all-without, without)
}

func timingNote(what string, timing api.Timing) string {
	if timing.Median == nil {
		return ""
	}
	return fmt.Sprintf("; median %s %s, longest %s", what, timing.Median, timing.Longest)
}

func countsByName(counts map[string]int64, none string) string {
	if len(counts) == 0 {
		return none
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", words(name)))
	}
	return strings.Join(parts, ", ")
}
