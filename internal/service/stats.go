package service

import (
	"cmp"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/tally"
	"rota/internal/core/task"
)

func init() { handle(api.SpaceStats, stats) }

// longestHourly bounds a series by hour.
const longestHourly = 31 * api.Day

func stats(c *core.Call, in *api.StatsIn) (out api.StatsOut, err error) {
	period := cmp.Or(in.Period, 7*api.Day)
	if in.By == "hour" && period > longestHourly {
		return out, api.Errorf(api.Invalid, "a series by hour covers at most %s", longestHourly).WithFix("Give a shorter period, or by day.").With("field", "by")
	}
	last := c.Now
	if in.Until != "" {
		if last, err = c.When("until", in.Until); err != nil {
			return out, err
		}
		if _, notDuration := api.ParseDuration(in.Until); notDuration == nil {
			return out, api.Errorf(api.Invalid, "until cannot be a duration").WithFix("Give a date such as 2030-01-31, or a time.").With("field", "until")
		}
		last = last.Add(-time.Nanosecond)
	}
	step := map[string]time.Duration{"hour": time.Hour, "day": api.Day.Std()}[in.By]
	unit := max(step, time.Hour)
	// Both ends move outwards, so that nothing within the period is left out.
	out.From, out.To, out.By = last.Add(time.Nanosecond-period.Std()).Truncate(unit), last.Truncate(unit).Add(unit), in.By
	out.Figures, out.Series = tally.Read(c, out.From, out.To, step)
	out.NeverTaken = task.NeverTaken(c)

	var pendingFor *api.Duration
	for _, v := range doc.Pending(c, 1) {
		out.OldestPending, pendingFor = &v.Version, new(api.Duration(c.Now.Sub(v.At)))
	}
	out.Marks = []api.HealthMark{
		healthMark(api.MarkDoneToAccepted, api.UnitSeconds, inSeconds(out.DoneToAccepted.Median), time.Hour.Seconds()),
		healthMark(api.MarkUpkeepShare, api.UnitShare, out.Next.UpkeepShare, 1.0/5),
		healthMark(api.MarkUpkeepRetired, api.UnitShare, out.Chores.RetiredShare, 1.0/3),
		healthMark(api.MarkOldestPending, api.UnitSeconds, inSeconds(pendingFor), api.Day.Std().Seconds()),
		healthMark(api.MarkContextShare, api.UnitShare, out.Context.Share, 0.05),
	}
	return out, nil
}

func healthMark(name, unit string, value *float64, limit float64) api.HealthMark {
	m := api.HealthMark{Name: name, Unit: unit, Value: value, Limit: limit}
	if value != nil {
		m.Healthy = new(*value < limit)
	}
	return m
}

func inSeconds(d *api.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(d.Std().Seconds())
}
