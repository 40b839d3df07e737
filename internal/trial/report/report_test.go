package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/render"
	. "rota/internal/rotatest"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

// trial has the arms a and b, and records in which b is accepted and a is not.
func trial(cases, repeats int) (*manifest.Manifest, []report.Record) {
	playbook := &manifest.Playbook{Version: "1"}
	m := &manifest.Manifest{Name: "t", Repeats: repeats, Primary: "accepted", Arms: []manifest.Arm{{Name: "a", Playbook: playbook}, {Name: "b", Playbook: playbook}}}
	for i := range cases {
		m.Cases = append(m.Cases, manifest.Case{Name: fmt.Sprint("case", i)})
	}
	var records []report.Record
	for _, slot := range m.Order(true) {
		records = append(records, report.Record{
			Slot: slot, Ending: report.Finished, Grade: &report.Grade{Accepted: new(slot.Arm == "b")},
			Runs: api.RunTotals{Tokens: new(int64(100)), CostUSD: new(0.5)},
		})
	}
	return m, records
}

func measure(c report.Comparison, name string) report.Measure {
	return c.Measures[slices.IndexFunc(c.Measures, func(m report.Measure) bool { return m.Name == name })]
}

func text(r *report.Report) string {
	var t render.Text
	r.Text(&t)
	return t.String()
}

func TestRepeatsOfFewCasesStayInconclusive(t *testing.T) {
	m, records := trial(5, 20)
	r := report.Build(m, len(records), records)
	Equal(t, r.Comparisons[0].Pairs, 5)
	Equal(t, r.Comparisons[0].Verdict, report.Inconclusive)
	Contains(t, text(r), "Inconclusive: it takes at least 6 pairs")

	m, records = trial(6, 1)
	Equal(t, report.Build(m, len(records), records).Comparisons[0].Verdict, report.Higher)
}

func TestAMissingCostIsNeitherZeroNorDropped(t *testing.T) {
	m, records := trial(10, 1)
	records[slices.IndexFunc(records, func(r report.Record) bool { return r.Arm == "b" })].Runs.CostUSD = nil
	cost := measure(report.Build(m, len(records), records).Comparisons[0], "cost")
	Equal(t, cost, report.Measure{Name: "cost", Label: "Cost", Unit: report.Dollars, Verdict: report.Missing, Baseline: new(0.5)})
}

func TestControlsAndHeldOutCasesAreNotPooled(t *testing.T) {
	m, records := trial(10, 1)
	m.Cases[0].Control, m.Cases[1].HeldOut, m.Cases[2].HeldOut = true, true, true
	pairs := map[report.Group]int{}
	for _, c := range report.Build(m, len(records), records).Comparisons {
		pairs[c.Group] = c.Pairs
	}
	Equal(t, pairs, map[report.Group]int{report.Main: 7, report.HeldOut: 2, report.Controls: 1})
}

func TestManyMeasuresShareOneChanceOfError(t *testing.T) {
	m, records := trial(6, 1)
	for i, r := range records {
		if r.Grade.Counts = map[string]float64{"stale_handoffs": 0}; r.Arm == "a" {
			records[i].Loops, r.Grade.Counts["stale_handoffs"] = 1, 2
		}
	}
	c := report.Build(m, len(records), records).Comparisons[0]
	own := measure(c, "counts.stale_handoffs")
	Equal(t, []any{c.Verdict, own.Verdict, *own.Difference, *own.P}, []any{report.Higher, report.NoneFound, -2.0, 2 * 2.0 / 64})
}

func TestTheReportSaysWhatItCannotShow(t *testing.T) {
	m, records := trial(10, 1)
	m.Arms[1].Settings = api.Settings{Delivery: new("queued"), DirectMessages: new("off")}
	records[0].Grade.Category = "<script>\x1b"
	for _, done := range []int{0, 15} {
		r := report.Build(m, len(records), records[:done])
		var page strings.Builder
		Must(t, r.HTML(&page))
		for _, written := range []string{text(r), page.String()} {
			Contains(t, written, fmt.Sprintf("Incomplete: %d of 20", done), "A workflow comparison: the arms differ in direct_messages, delivery")
		}
		Equal(t, strings.Contains(page.String(), "<script>") || strings.Contains(text(r), "\x1b") || strings.Contains(page.String(), "NaN"), false)
		Equal(t, r.Comparisons[0].Pairs, done/2)
	}
}
