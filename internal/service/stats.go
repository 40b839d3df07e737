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
	last, err := lastMoment(c, in.Until)
	if err != nil {
		return out, err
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

// lastMoment is the latest time within a period that ends at until, or now.
func lastMoment(c *core.Call, until string) (time.Time, error) {
	if until == "" {
		return c.Now, nil
	}
	end, err := c.When("until", until)
	_, notDuration := api.ParseDuration(until)
	if err != nil || notDuration == nil || end.Before(c.Info.CreatedAt) || end.After(c.Now.AddDate(1, 0, 0)) {
		return end, api.Errorf(api.Invalid, "until cannot be %q", until).With("field", "until").
			WithFix("Give a date or a time from the space's creation, %s, up to a year from now.", c.Info.CreatedAt.Format(time.RFC3339))
	}
	return end.Add(-time.Nanosecond), nil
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
