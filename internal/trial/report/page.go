package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
)

//go:embed page.html
var page string

// HTML writes the report as one page that loads nothing and runs no script.
func (r *Report) HTML(w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{"strip": strip, "charts": charts, "rows": rows}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, r)
}

// rows keeps the primary measure first, and puts last those with nothing to show.
func rows(c Comparison) []Measure {
	flat := func(m Measure) bool { return m.Identical() || m.Difference == nil }
	others := c.Measures[1:]
	return slices.Concat(c.Measures[:1], slices.DeleteFunc(slices.Clone(others), flat), slices.DeleteFunc(slices.Clone(others), func(m Measure) bool { return !flat(m) }))
}

// percent places a value on an axis from low to high.
func percent(v, low, high float64) string { return fmt.Sprintf("%.1f%%", 100*(v-low)/(high-low)) }

type dot struct {
	X     string
	Y     int
	Title string
}

// stripPlot shows one measure's differences around zero, on a scale of its own.
type stripPlot struct {
	Dots            []dot
	Mean, Low, High string
}

func strip(m Measure) *stripPlot {
	if m.Difference == nil {
		return nil
	}
	reach := 0.0
	for _, p := range m.Pairs {
		reach = max(reach, math.Abs(p.Arm-p.Baseline))
	}
	if m.Unit == Share || reach == 0 {
		reach = 1
	}
	at := func(v float64) string { return percent(v, -reach, reach) }
	plot := &stripPlot{Mean: at(*m.Difference)}
	if m.Low != nil {
		plot.Low, plot.High = at(*m.Low), at(*m.High)
	}
	for i, p := range m.Pairs {
		// Equal differences would hide each other on one line.
		y := 4 + 24*(2*i+1)/(2*len(m.Pairs))
		plot.Dots = append(plot.Dots, dot{at(p.Arm - p.Baseline), y, p.Case + ": " + m.Change(new(p.Arm-p.Baseline))})
	}
	return plot
}

// chart shows both arms' values of one measure, a row for each case.
type chart struct {
	Label string
	Ticks [3]string
	Rows  []chartRow
}

type chartRow struct{ Case, Baseline, Arm, Title string }

// charts picks the primary measure and what it cost.
func charts(c Comparison) (all []chart) {
	for i, m := range c.Measures {
		if len(m.Pairs) == 0 || i > 0 && !slices.Contains([]string{"time_until_checked", "tokens", "cost"}, m.Name) {
			continue
		}
		low, high := 0.0, 0.0
		for _, p := range m.Pairs {
			low, high = min(low, p.Baseline, p.Arm), max(high, p.Baseline, p.Arm)
		}
		if low, high = -roundUp(-low), roundUp(high); m.Unit == Share || low == high {
			high = 1
		}
		plot := chart{Label: m.Label, Ticks: [3]string{m.Value(&low), m.Value(new((low + high) / 2)), m.Value(&high)}}
		for _, p := range m.Pairs {
			title := fmt.Sprintf("%s: %s, %s: %s", c.Baseline, m.Value(&p.Baseline), c.Arm, m.Value(&p.Arm))
			plot.Rows = append(plot.Rows, chartRow{p.Case, percent(p.Baseline, low, high), percent(p.Arm, low, high), title})
		}
		all = append(all, plot)
	}
	return all
}

// roundUp gives an axis an end of one digit.
func roundUp(v float64) float64 {
	if v <= 0 {
		return 0
	}
	step := math.Pow(10, math.Floor(math.Log10(v)))
	return math.Ceil(v/step) * step
}
