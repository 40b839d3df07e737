package web

import (
	"strings"

	"rota/api"
)

// chart is stacked bars over time. Its measures are in percent, from the top left.
type chart struct {
	Title       string
	Series      []string // the names of a bar's parts, if it has several
	Bars        []bar
	Peak        string // the value at the top
	First, Last string
	Limit       string // the healthy mark, if there is one
	LimitY      float64

	limit  float64
	format func(float64) string
}

type bar struct {
	X, Width float64
	Title    string
	Parts    []barPart
}

type barPart struct{ Y, Height float64 }

// of fills the chart in. Where value gives nothing, nothing was measured.
func (c chart) of(stats api.StatsOut, value func(api.Figures) []float64) chart {
	layout, peak := "Mon 15:04 UTC", 0.0
	if stats.By == "day" {
		layout = "2 Jan"
	}
	for _, at := range stats.Series {
		sum := 0.0
		for _, n := range value(at.Figures) {
			sum += n
		}
		peak = max(peak, sum)
	}
	if peak == 0 {
		return c
	}
	if c.limit > 0 {
		peak = max(peak, c.limit*2)
		c.Limit, c.LimitY = c.format(c.limit), 100-100*c.limit/peak
	}
	c.Peak, c.First, c.Last = c.format(peak), stats.Series[0].At.Format(layout), stats.Series[len(stats.Series)-1].At.Format(layout)
	slot := 100 / float64(len(stats.Series))
	for i, at := range stats.Series {
		b, y, said := bar{X: slot * (float64(i) + 0.15), Width: slot * 0.7}, 100.0, []string{}
		for j, n := range value(at.Figures) {
			y -= 100 * n / peak
			b.Parts, said = append(b.Parts, barPart{y, 100 * n / peak}), append(said, c.format(n))
			if c.Series != nil {
				said[j] += " " + strings.ToLower(c.Series[j])
			}
		}
		b.Title = at.At.Format(layout) + ": " + strings.Join(said, ", ")
		c.Bars = append(c.Bars, b)
	}
	return c
}
