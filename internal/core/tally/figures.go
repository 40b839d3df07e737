package tally

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
)

// Read sums the whole hours from one time up to another. With a step, it also
// sums each stretch of that length.
func Read(c *core.Call, from, to time.Time, step time.Duration) (total api.Figures, series []api.FiguresAt) {
	all := sums{}
	var stretches []sums
	for at := from; step > 0 && at.Before(to); at = at.Add(step) {
		stretches = append(stretches, sums{})
	}
	for _, row := range c.Query(`SELECT name, value FROM counters WHERE space = ? AND name >= ? AND name < ?`, c.Space, hourName(from), hourName(to)) {
		var name string
		var n int64
		row.Scan(&name, &n)
		hour, rest, _ := strings.Cut(strings.TrimPrefix(name, prefix), "/")
		measure, label, _ := strings.Cut(rest, "/")
		all.add(measure, label, n)
		if step > 0 {
			at, _ := time.Parse(hourLayout, hour) // as hourName wrote it
			stretches[at.Sub(from)/step].add(measure, label, n)
		}
	}
	for i, s := range stretches {
		series = append(series, api.FiguresAt{At: from.Add(time.Duration(i) * step), Figures: s.figures()})
	}
	return all.figures(), series
}

// sums holds counts by measure, then by label.
type sums map[string]map[string]int64

func (s sums) add(measure, label string, n int64) {
	if s[measure] == nil {
		s[measure] = map[string]int64{}
	}
	s[measure][label] += n
}

func (s sums) total(measure string) (n int64) {
	for _, count := range s[measure] {
		n += count
	}
	return n
}

func (s sums) figures() api.Figures {
	jobs, ended := s[answers], s[chores]
	retired := ended[string(api.TaskRetired)]
	return api.Figures{
		DoneToAccepted: s.timing(acceptances),
		Next: api.NextFigures{
			Work: jobs[string(api.JobWork)], Check: jobs[string(api.JobCheck)], Upkeep: jobs[string(api.JobUpkeep)], Stop: jobs[string(api.JobStop)],
			UpkeepShare: share(jobs[string(api.JobUpkeep)], s.total(answers)),
		},
		Chores:        api.ChoreFigures{Accepted: ended[string(api.TaskAccepted)], Retired: retired, RetiredShare: share(retired, s.total(chores))},
		Lapses:        s.total(lapses),
		Asks:          api.AskFigures{States: s[asks], Outcomes: s[outcomes], Wait: s.timing(askWaits)},
		DeliveryDelay: s.timing(deliveries),
		Runs:          s.runs(),
		Context:       s.context(),
	}
}

// timing finds the median of a histogram; of an even count, the lower middle value.
func (s sums) timing(measure string) api.Timing {
	counts := map[int64]int64{}
	for label, n := range s[measure] {
		millis, _ := strconv.ParseInt(label, 10, 64) // as addTime wrote it
		counts[millis] = n
	}
	t, seen := api.Timing{Count: s.total(measure)}, int64(0)
	for _, millis := range slices.Sorted(maps.Keys(counts)) {
		t.Longest = new(api.Duration(time.Duration(millis) * time.Millisecond))
		if seen += counts[millis]; t.Median == nil && 2*seen >= t.Count {
			t.Median = t.Longest
		}
	}
	return t
}

func (s sums) runs() api.RunFigures {
	count := s[runs][""]
	r := api.RunFigures{Count: count, WithoutCost: count - s[runs][withCost], WithoutTokens: count - s[runs][withTokens]}
	if r.WithoutCost < count {
		r.ReportedCostUSD = new(float64(s.total(microUSD)) / 1e6)
	}
	if r.WithoutCost == 0 {
		r.CostUSD = r.ReportedCostUSD
	}
	if r.WithoutTokens < count {
		r.ReportedTokens = new(s.total(tokens))
	}
	return r
}

// context compares like with like: only agents whose runs reported tokens enter the share.
func (s sums) context() api.ContextFigures {
	f := api.ContextFigures{Bytes: s.total(context)}
	for agent := range s[tokens] {
		f.BytesInRuns += s[context][agent]
	}
	f.Share = share(f.BytesInRuns, s.total(tokens)*api.BytesPerToken)
	return f
}

func share(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
