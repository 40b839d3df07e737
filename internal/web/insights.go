package web

import (
	"cmp"

	"rota/api"
	"rota/internal/render"
)

func init() { pages[inSpace+"/insights"] = insightsPage }

type insights struct {
	api.StatsOut
	Period  string
	Gauges  []gauge
	Charts  []chart
	RunList api.List[api.Run]
}

// gauge shows a health mark, with its limit at the middle of the scale.
type gauge struct {
	Title, Value, Limit string
	Measured, Healthy   bool
	Percent             float64
}

func insightsPage(v *visit) page {
	d := insights{Period: cmp.Or(v.query("period"), "24h")}
	period, err := api.ParseDuration(d.Period)
	if err != nil {
		v.fail(api.Errorf(api.Invalid, "%v", err).WithFix("Choose a period on the page."))
	}
	in := api.StatsIn{Period: period, By: "hour"}
	if period > 2*api.Day {
		in.By = "day"
	}
	d.StatsOut, d.RunList = ask(v, api.SpaceStats, in), ask(v, api.RunList, api.RunListIn{Page: api.Page{After: v.page().After, Limit: 20}})
	limits := map[string]float64{}
	for _, mark := range d.Marks {
		d.Gauges, limits[mark.Name] = append(d.Gauges, gaugeOf(mark)), mark.Limit
	}
	d.Charts = chartsOf(d.StatsOut, limits)
	return page{Template: "insights", Title: "Insights", Section: "insights", Data: d}
}

func gaugeOf(mark api.HealthMark) gauge {
	g := gauge{Title: render.MarkLabel(mark.Name), Limit: render.MarkValue(mark.Unit, &mark.Limit)}
	if mark.Value != nil {
		g.Value, g.Percent = render.MarkValue(mark.Unit, mark.Value), min(100, 50**mark.Value/mark.Limit)
		g.Measured, g.Healthy = true, mark.Healthy != nil && *mark.Healthy
	}
	return g
}

func chartsOf(stats api.StatsOut, limits map[string]float64) []chart {
	median := func(t api.Timing) []float64 {
		if t.Median == nil {
			return nil
		}
		return []float64{t.Median.Std().Seconds()}
	}
	return []chart{
		chart{Title: "Jobs handed out", Series: []string{"Work", "Checks", "Upkeep"}, format: asCount}.of(stats, func(f api.Figures) []float64 {
			return []float64{float64(f.Next.Work), float64(f.Next.Check), float64(f.Next.Upkeep)}
		}),
		chart{Title: "Done to accepted, median", limit: limits[api.MarkDoneToAccepted], format: asSpan}.of(stats, func(f api.Figures) []float64 { return median(f.DoneToAccepted) }),
		chart{Title: "Wait for an answer to an ask, median", format: asSpan}.of(stats, func(f api.Figures) []float64 { return median(f.Asks.Wait) }),
		chart{Title: "Reported cost of runs", format: dollars}.of(stats, func(f api.Figures) []float64 {
			if f.Runs.ReportedCostUSD == nil {
				return nil
			}
			return []float64{*f.Runs.ReportedCostUSD}
		}),
	}
}

func asSpan(seconds float64) string { return render.MarkValue(api.UnitSeconds, &seconds) }
func asCount(n float64) string      { return count(int64(n)) }
