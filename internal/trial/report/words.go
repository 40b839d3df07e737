package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"rota/api"
	"rota/internal/render"
	"rota/internal/trial/paired"
)

// Value writes one of the measure's figures.
func (m Measure) Value(v *float64) string {
	if v == nil {
		return "unknown"
	}
	switch size := math.Abs(*v); {
	case m.Unit == Share:
		return significant(*v*100) + "%"
	case m.Unit == Dollars:
		return strings.Replace("$"+significant(*v), "$-", "-$", 1)
	case m.Unit == Seconds && size > 0 && size < 1:
		return significant(*v*1000) + " ms"
	case m.Unit == Seconds && size >= 120:
		return significant(*v/60) + " min"
	case m.Unit == Seconds:
		return significant(*v) + " s"
	}
	return significant(*v)
}

// significant keeps three digits, and every digit before the point.
func significant(v float64) string {
	if math.Abs(v) < 1e-9 {
		return "0"
	}
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Change writes a difference, with its sign. Shares differ by points.
func (m Measure) Change(v *float64) string {
	text := strings.Replace(m.Value(v), "%", " pts", 1)
	if v != nil && *v >= 1e-9 {
		return "+" + text
	}
	return text
}

// Interval writes the 95% interval, if there is one worth reading.
func (m Measure) Interval() string {
	if m.Low == nil || m.Identical() && m.Unit != Share {
		return ""
	}
	return m.Change(m.Low) + " to " + m.Change(m.High)
}

// Found reports whether the arms were shown to differ.
func (m Measure) Found() bool { return m.Verdict == Higher || m.Verdict == Lower }

// Reading is the verdict in words.
func (m Measure) Reading() string {
	switch {
	case m.Found():
		return fmt.Sprintf("%s (p %s)", m.Verdict, probability(*m.P))
	case m.Verdict == Missing:
		return "not reported"
	case m.Verdict == Inconclusive:
		return "inconclusive"
	case m.Identical():
		return "same in every pair"
	}
	return "none found"
}

func probability(p float64) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("= %.3f", p)
}

// Title names a comparison.
func (c Comparison) Title() string {
	cases := map[Group]string{HeldOut: "held-out cases, ", Controls: "control cases, "}[c.Group]
	pairs := "pairs"
	if c.Pairs == 1 {
		pairs = "pair"
	}
	return fmt.Sprintf("%s against %s: %s%d %s", c.Arm, c.Baseline, cases, c.Pairs, pairs)
}

// Design says what a difference could be put down to.
func (c Comparison) Design() string {
	switch {
	case len(c.Differs) == 0:
		return "The arms are identical."
	case c.Workflow:
		return "A workflow comparison: the arms differ in " + strings.Join(c.Differs, ", ") + ", so no one of these explains a difference."
	}
	return "The arms differ only in " + c.Differs[0] + "."
}

// Conclusion is what the primary measure shows.
func (c Comparison) Conclusion() string {
	m := c.Measures[0]
	switch m.Verdict {
	case Inconclusive:
		return fmt.Sprintf("Inconclusive: it takes at least %d pairs to show a difference.", paired.MinPairs)
	case Missing:
		return fmt.Sprintf("Inconclusive: some runs did not report the primary measure, %s.", m.Name)
	case NoneFound:
		return fmt.Sprintf("%s: no difference found. The 95%% interval is %s to %s.", m.Label, m.Change(m.Low), m.Change(m.High))
	}
	return fmt.Sprintf("%s: %s with %s, %s against %s. The 95%% interval of the difference is %s.",
		m.Label, m.Verdict, c.Arm, m.Value(m.Arm), m.Value(m.Baseline), m.Interval())
}

// Cautions are what a reader must know before the figures.
func (r *Report) Cautions() (cautions []string) {
	if r.Runs < r.Planned {
		cautions = append(cautions, fmt.Sprintf("Incomplete: %d of %d runs are done. Stopping on a good result makes it look better than it is.", r.Runs, r.Planned))
	}
	if r.Commands {
		cautions = append(cautions, "Every agent here is a command. If they are scripts, this tests the instrument and proves nothing about models.")
	}
	return cautions
}

// Tally lists counts by name.
func (Arm) Tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", strings.ReplaceAll(name, "_", " ")))
	}
	return strings.Join(parts, ", ")
}

// Text writes the report for a terminal.
func (r *Report) Text(t *render.Text) {
	t.Terminal = true // a table is of little use unless it is aligned
	t.Heading("Trial %s: %d runs", r.Name, r.Runs)
	t.Line("Manifest SHA-256 %s, seed %d.", r.Manifest, r.Seed)
	for _, caution := range r.Cautions() {
		t.Line("%s", caution)
	}
	for _, arm := range r.Arms {
		line := fmt.Sprintf("%s (playbook %s): %s.", arm.Name, arm.Playbook, arm.Tally(arm.Endings))
		if len(arm.Categories) > 0 {
			line += " Grader's categories: " + arm.Tally(arm.Categories) + "."
		}
		t.Line("%s", line)
	}
	for _, c := range r.Comparisons {
		t.Line("")
		t.Heading("%s", c.Title())
		t.Line("%s", c.Design())
		t.Line("%s", c.Conclusion())
		t.Row(api.Quote{}, "", c.Baseline, c.Arm, "difference", "95% interval", "verdict")
		var same []string
		for i, m := range c.Measures {
			if i > 0 && m.Identical() && *m.Baseline == 0 {
				same = append(same, strings.ToLower(m.Label))
				continue
			}
			t.Row(api.Quote{}, m.Label, m.Value(m.Baseline), m.Value(m.Arm), m.Change(m.Difference), m.Interval(), m.Reading())
		}
		if len(same) > 0 {
			t.Line("Zero in every run: %s.", strings.Join(same, ", "))
		}
	}
}
