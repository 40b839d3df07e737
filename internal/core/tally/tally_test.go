package tally_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func stats(team *Team, in api.StatsIn) api.StatsOut { return Do(team.Owner, api.SpaceStats, in) }

func duration(d time.Duration) *api.Duration { return new(api.Duration(d)) }

func TestWhatWasNotMeasuredIsNullAndNeitherHealthyNorNot(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		out := stats(team, api.StatsIn{})
		Equal(t, out.Figures, api.Figures{})
		Equal(t, len(out.Marks), 5)
		for _, m := range out.Marks {
			Equal(t, m, api.HealthMark{Name: m.Name, Unit: m.Unit, Limit: m.Limit})
		}
	})
}

func TestFiguresFallInTheirHoursAndMeetTheirMarks(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Upkeep: new(false)})
		ann, start := team.Agent("ann", api.Writer), team.Now()
		Do(ann, api.DocPropose, api.DocProposeIn{Name: "notes", Body: "Text"})
		for _, wait := range []time.Duration{10 * time.Minute, time.Hour + 30*time.Second, 2 * time.Hour} {
			n := ann.Finish(ann.Add("Work")).Number
			team.Advance(wait)
			team.Owner.Confirm(n)
		}
		ann.Take(ann.Add("Lapses"))
		ann.Add("Waits", ann.Add("Never taken"))
		team.Advance(22 * time.Hour)

		out := stats(team, api.StatsIn{Period: 2 * api.Day})
		Equal(t, out.DoneToAccepted, api.Timing{Count: 3, Median: duration(time.Hour), Longest: duration(2 * time.Hour)})
		Equal(t, []int64{out.Next.Work, out.Lapses, out.NeverTaken, out.OldestPending.Number}, []int64{4, 1, 1, 1})
		healthy := map[string]bool{}
		for _, m := range out.Marks {
			if m.Healthy != nil {
				healthy[m.Name] = *m.Healthy
			}
		}
		Equal(t, healthy, map[string]bool{api.MarkDoneToAccepted: false, api.MarkUpkeepShare: true, api.MarkOldestPending: false})

		early := stats(team, api.StatsIn{Period: *duration(3 * time.Hour), Until: start.Add(3 * time.Hour).Format(time.RFC3339), By: "hour"})
		Equal(t, []time.Time{early.From, early.To}, []time.Time{start, start.Add(3 * time.Hour)})
		var accepted []int64
		for i, point := range early.Series {
			Equal(t, point.At, start.Add(time.Duration(i)*time.Hour))
			accepted = append(accepted, point.DoneToAccepted.Count)
		}
		Equal(t, accepted, []int64{1, 1, 0})
		Equal(t, early.DoneToAccepted.Median, duration(10*time.Minute))
		Equal(t, stats(team, api.StatsIn{Period: *duration(time.Hour)}).DoneToAccepted.Count, 0)

		Refused(ann, api.SpaceStats, api.StatsIn{Period: 40 * api.Day, By: "hour"}, api.Invalid)
		for _, until := range []string{"2d", "soon", "0000-01-01", "9999-12-31T23:59:59Z"} {
			Refused(ann, api.SpaceStats, api.StatsIn{Until: until}, api.Invalid)
		}
	})
}

func TestAWaitingNextIsOneAnswer(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Do(team.Owner, api.Next, api.NextIn{Wait: *duration(50 * time.Millisecond)})
		Equal(t, stats(team, api.StatsIn{}).Next.Stop, 1)
	})
}

func TestOnlyAgentsContextCountsAndItOutlivesARestart(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Reader)
		for _, m := range []*Member{ann, ann, team.Owner} {
			Do(m, api.ContextAdd, api.ContextAddIn{Bytes: 600})
		}
		team.Server.Close()
		team.Start()
		Equal(t, stats(team, api.StatsIn{}).Context, api.ContextFigures{Bytes: 1200})
	})
}

func TestAsksAndDeliveriesAreTimed(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		answered := api.AskIn{Ask: Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Which port?"}).Ask.Number}
		Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Which host?", ExpiresIn: *duration(20 * time.Minute)})
		team.Advance(5 * time.Minute)
		first := Do(bob, api.InboxList, api.InboxListIn{}).Items[0].ID
		for range 2 {
			Do(bob, api.InboxConfirm, api.InboxConfirmIn{IDs: []int64{first}, Route: "hook"})
		}
		team.Advance(2 * time.Minute)
		Do(bob, api.AskAnswer, api.AskBodyIn{AskIn: answered, PostWords: api.PostWords{Body: "80"}})
		Do(ann, api.AskClose, api.AskCloseIn{AskIn: answered, AskOutcome: api.AskOutcome{Outcome: "adopted"}})
		team.Advance(13 * time.Minute)

		out := stats(team, api.StatsIn{})
		Equal(t, out.Asks, api.AskFigures{
			States: map[string]int64{"open": 2, "answered": 1, "closed": 1, "expired": 1}, Outcomes: map[string]int64{"adopted": 1},
			Wait: api.Timing{Count: 2, Median: duration(7 * time.Minute), Longest: duration(20 * time.Minute)},
		})
		Equal(t, out.DeliveryDelay, api.Timing{Count: 1, Median: duration(5 * time.Minute), Longest: duration(5 * time.Minute)})
	})
}

func TestAMissingCostStaysMissing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		run := func(handle string, shown int, usage api.Usage) {
			m, terms := team.Agent(handle, api.Writer), api.DefaultRunnerTerms()
			terms.Runtime = "command"
			runner := Do(m, api.RunnerStart, api.RunnerStartIn{RunnerTerms: terms}).Runner
			Do(team.Owner, api.PostSend, api.PostSendIn{To: handle, PostWords: api.PostWords{Body: "Start"}})
			started := Do(m, api.RunStart, api.RunStartIn{RunnerIn: api.RunnerIn{Runner: runner.ID}}).Run
			Do(m, api.ContextAdd, api.ContextAddIn{Bytes: shown})
			Do(m, api.RunFinish, api.RunFinishIn{RunIn: api.RunIn{Run: started.Number}, Outcome: api.RunOK, Usage: usage})
		}
		run("silent", 5000, api.Usage{})
		Equal(t, stats(team, api.StatsIn{}).Runs, api.RunFigures{Count: 1, WithoutCost: 1, WithoutTokens: 1})

		team.Advance(2 * time.Hour)
		run("priced", 300, api.Usage{InputTokens: new(9000), OutputTokens: new(1000), CostUSD: new(0.25)})
		run("free", 600, api.Usage{OutputTokens: new(5000), CostUSD: new(0.0)})
		all := stats(team, api.StatsIn{})
		Equal(t, all.Runs, api.RunFigures{Count: 3, ReportedCostUSD: new(0.25), WithoutCost: 1, ReportedTokens: new(int64(15000)), WithoutTokens: 1})
		Equal(t, all.Context, api.ContextFigures{Bytes: 5900, BytesInRuns: 900, Share: new(0.02)})
		Equal(t, stats(team, api.StatsIn{Period: *duration(time.Hour)}).Runs.CostUSD, new(0.25))
	})
}
