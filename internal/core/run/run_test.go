package run_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

// resident calls the server as a runner does, for the agent bot.
type resident struct {
	*Member
	team *Team
	id   api.RunnerIn
	sent *int
}

func newResident(team *Team, change func(*api.RunnerTerms)) resident {
	return resident{Member: team.Agent("bot", api.Writer), team: team, sent: new(0)}.again(change)
}

func (r resident) again(change func(*api.RunnerTerms)) resident {
	in := api.RunnerStartIn{RunnerTerms: api.DefaultRunnerTerms(), Place: "here"}
	if in.Runtime = "command"; change != nil {
		change(&in.RunnerTerms)
	}
	r.id.Runner = Do(r.Member, api.RunnerStart, in).Runner.ID
	return r
}

func (r resident) send(to string) {
	*r.sent++
	Do(r.team.Owner, api.PostSend, api.PostSendIn{To: to, PostWords: api.PostWords{Body: fmt.Sprint("@bot message ", *r.sent)}})
}

func (r resident) look() api.RunStartOut {
	return Do(r.Member, api.RunStart, api.RunStartIn{RunnerIn: r.id})
}

// start needs a run to start, and reads its mail.
func (r resident) start(reason api.RunReason) api.Run {
	r.team.Helper()
	out := r.look()
	if out.Run == nil || out.Run.Reason != reason {
		r.team.Fatalf("want a run for %s, got %+v", reason, out)
	}
	Do(r.Member, api.InboxRead, api.InboxReadIn{})
	return *out.Run
}

func (r resident) finish(run api.Run, outcome api.RunOutcome, usage api.Usage) api.RunFinishOut {
	return Do(r.Member, api.RunFinish, api.RunFinishIn{RunIn: api.RunIn{Run: run.Number}, Outcome: outcome, Usage: usage})
}

func (r resident) answer(usage api.Usage) {
	r.team.Helper()
	r.send("bot")
	r.finish(r.start(api.RunDirect), api.RunOK, usage)
}

func (r resident) held(state api.RunnerState, dueIn time.Duration) {
	r.team.Helper()
	out := r.look()
	Equal(r.team, []any{out.Run == nil, out.Runner.State, out.DueIn.Std()}, []any{true, state, dueIn})
}

// pass lets time go by without the runner being taken for dead.
func (r resident) pass(d time.Duration) {
	for ; d > 0; d -= time.Minute {
		Do(r.Member, api.RunnerBeat, api.RunnerBeatIn{RunnerIn: r.id, Run: 1})
		r.team.Advance(min(d, time.Minute))
	}
}

func TestDirectMailRunsAtOnceAndOtherMailInABatch(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r := newResident(team, nil)
		r.held(api.RunnerWaiting, 0)
		r.send("")
		r.pass(time.Minute)
		r.send("")
		r.held(api.RunnerWaiting, 4*time.Minute)
		r.pass(4 * time.Minute)
		run := r.start(api.RunActivity)
		r.send("bot")
		Refused(r.Member, api.RunStart, api.RunStartIn{RunnerIn: r.id}, api.RunnerActive)
		team.Advance(7 * time.Second)
		run = r.finish(run, api.RunOK, api.Usage{}).Run
		Equal(t, []time.Duration{run.SchedulerDelay.Std(), run.WorkingTime.Std()}, []time.Duration{5 * time.Minute, 7 * time.Second})
		Equal(t, r.start(api.RunDirect).SchedulerDelay.Std(), 7*time.Second)
	})
}

func TestAWaitingRunnerIsWokenByItsTimer(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		r := newResident(NewTeam(t, db, func(c *server.Config) { c.Clock = nil }), func(terms *api.RunnerTerms) { terms.Every = api.Duration(time.Second) })
		Equal(t, Do(r.Member, api.RunStart, api.RunStartIn{RunnerIn: r.id, Wait: api.Duration(10 * time.Second)}).Run.Reason, api.RunSchedule)
	})
}

func TestAScheduleSurvivesRestartsAndMergesWhatItMissed(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		hourly := func(terms *api.RunnerTerms) { terms.Every = api.Duration(time.Hour) }
		r := newResident(team, hourly)
		team.Advance(50 * time.Minute)
		r = r.again(hourly)
		r.held(api.RunnerWaiting, 10*time.Minute)
		team.Advance(3 * time.Hour)
		r.finish(r.start(api.RunSchedule), api.RunOK, api.Usage{})
		r.held(api.RunnerWaiting, 10*time.Minute)
	})
}

func TestAJobThatIsLeftAloneIsNotRunInALoop(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r := newResident(team, func(terms *api.RunnerTerms) { terms.Work = true })
		n := team.Owner.Add("Work")
		run := r.start(api.RunJob)
		Equal(t, []any{run.Task, r.Task(n).Holder}, []any{n, api.OrNull("bot")})
		Equal(t, r.finish(run, api.RunOK, api.Usage{}).Run.Outcome, api.RunNoProgress)
		r.held(api.RunnerBackingOff, 10*time.Second)

		team.Advance(10 * time.Second)
		run = r.start(api.RunJob)
		ask := Do(r.Member, api.AskOpen, api.AskOpenIn{To: team.Owner.Handle, Question: "Which?"}).Ask.Number
		Equal(t, r.finish(run, api.RunOK, api.Usage{}).Run.Outcome, api.RunOK)
		r.held(api.RunnerWaiting, 0)
		Do(team.Owner, api.AskAnswer, api.AskBodyIn{AskIn: api.AskIn{Ask: ask}, PostWords: api.PostWords{Body: "That."}})
		r.finish(r.start(api.RunDirect), api.RunOK, api.Usage{})
		r.start(api.RunJob)
	})
}

func TestFailuresBackOffKeepTheMailAndStopTheRunner(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r := newResident(team, func(terms *api.RunnerTerms) { terms.MaxFailures = 4 })
		r.send("bot")
		Equal(t, r.finish(*r.look().Run, api.RunOK, api.Usage{}).Run.Outcome, api.RunNoProgress) // it read nothing
		for _, pause := range []time.Duration{10 * time.Second, 20 * time.Second, 40 * time.Second} {
			r.held(api.RunnerBackingOff, pause)
			team.Advance(pause)
			r.finish(r.start(api.RunDirect), api.RunFailed, api.Usage{})
		}
		r.held(api.RunnerFailed, 0)
		Equal(t, team.Owner.Told(), []api.Reason{api.ReasonRunnerFailed})
		Equal(t, Do(r.Member, api.InboxRead, api.InboxReadIn{}).Items[0].Repeat, true)
	})
}

func TestCapsHoldAcrossRestartsUntilRunsAgeOut(t *testing.T) {
	for name, c := range map[string]struct {
		cap    func(*api.RunnerTerms)
		state  api.RunnerState
		window time.Duration
		told   int
	}{
		"runs":   {func(terms *api.RunnerTerms) { terms.MaxRuns = 2 }, api.RunnerRunsCapped, time.Hour, 0},
		"tokens": {func(terms *api.RunnerTerms) { terms.MaxTokens = 200 }, api.RunnerTokenCapped, 24 * time.Hour, 1},
		"cost":   {func(terms *api.RunnerTerms) { terms.MaxCost = 0.2 }, api.RunnerCostCapped, 24 * time.Hour, 1},
	} {
		t.Run(name, func(t *testing.T) {
			Each(t, func(t *testing.T, team *Team) {
				usage := api.Usage{InputTokens: new(60), CachedTokens: new(30), OutputTokens: new(10), CostUSD: new(0.1)}
				r := newResident(team, c.cap)
				r.answer(usage)
				team.Advance(time.Minute)
				r.answer(usage)
				r.send("bot")
				r.held(c.state, c.window-time.Minute)
				r.held(c.state, c.window-time.Minute)
				Equal(t, len(team.Owner.Told()), c.told)

				r = r.again(c.cap)
				r.held(c.state, c.window-time.Minute)
				team.Advance(c.window - time.Minute)
				r.start(api.RunDirect)
			})
		})
	}
}

func TestTheWakeBudgetAndAPauseHoldRuns(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{WakesPerHour: new(1)})
		r := newResident(team, nil)
		r.answer(api.Usage{})
		r.send("bot")
		r.held(api.RunnerOutOfWakes, time.Hour)
		Do(team.Owner, api.SpacePause, api.None{})
		team.Advance(time.Hour)
		r.held(api.RunnerPaused, 0)
		Do(team.Owner, api.SpaceResume, api.None{})
		r.start(api.RunDirect)
	})
}

func TestAMissingCostStaysMissing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r := newResident(team, nil)
		totals := func() api.RunTotals { return Do(team.Owner, api.RunSum, api.RunTotalsIn{}).Totals }
		r.answer(api.Usage{InputTokens: new(5), CostUSD: new(0.25)})
		r.answer(api.Usage{InputTokens: new(0), CostUSD: new(0.0)})
		Equal(t, totals().CostUSD, new(0.25))
		r.answer(api.Usage{OutputTokens: new(7)})
		Equal(t, totals(), api.RunTotals{Runs: 3, Tokens: new(int64(12)), KnownTokens: 12, KnownCostUSD: 0.25, RunsWithoutCost: 1})

		page := Do(team.Owner, api.RunList, api.RunListIn{Agent: "bot", Page: api.Page{Limit: 2}})
		Equal(t, []any{page.Total, page.Items[0].CostUSD, page.Items[1].CostUSD}, []any{int64(3), (*float64)(nil), new(0.0)})
		Equal(t, Do(team.Owner, api.RunList, api.RunListIn{Page: api.Page{After: api.Cursor(page.Cursor)}}).Items[0].Number, 1)
	})
}

func TestASilentRunnerIsGivenUp(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r := newResident(team, nil)
		r.Take(team.Owner.Add("Work"))
		r.send("bot")
		run := r.start(api.RunDirect)
		elsewhere := api.RunnerStartIn{RunnerTerms: api.DefaultRunnerTerms(), Place: "elsewhere"}
		elsewhere.Runtime = "command"
		Refused(r.Member, api.RunnerStart, elsewhere, api.RunnerActive)

		team.Advance(2 * time.Minute)
		Equal(t, Do(team.Owner, api.RunGet, api.RunIn{Run: run.Number}).Run.Outcome, api.RunLost)
		Equal(t, team.Owner.Told(), []api.Reason{api.ReasonRunnerDied})
		stuck := Do(team.Owner, api.SpaceAttention, api.Page{}).Items
		Equal(t, slices.ContainsFunc(stuck, func(item api.AttentionItem) bool { return item.Subject == "runner:1" }), true)
		Equal(t, team.Owner.Task(1).ClaimEndsAt, team.Now().Add(10*time.Minute))

		// Its machine had only slept.
		Equal(t, Do(r.Member, api.RunnerBeat, api.RunnerBeatIn{RunnerIn: r.id, Run: run.Number}).EndRun, true)
		late := r.finish(run, api.RunStopped, api.Usage{InputTokens: new(9)}).Run
		Equal(t, []any{late.Outcome, late.Tokens}, []any{api.RunLost, new(9)})
		r.start(api.RunDirect)

		team.Advance(2 * time.Minute)
		Do(r.Member, api.RunnerStart, elsewhere)
		Refused(r.Member, api.RunStart, api.RunStartIn{RunnerIn: r.id}, api.RunnerEnded)
	})
}

func TestALostRunCountsAgainstTheCapsAsFarAsItWasReported(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		terms := func(terms *api.RunnerTerms) { terms.MaxTokens, terms.MaxCost = 1000, 2 }
		r := newResident(team, terms)
		r.send("bot")
		run := r.start(api.RunDirect)
		Do(r.Member, api.RunnerBeat, api.RunnerBeatIn{RunnerIn: r.id, Run: run.Number, Usage: api.Usage{InputTokens: new(600), CostUSD: new(0.5)}})

		next := r.again(terms).look()
		Equal(t, []any{next.TokensLeft, next.CostLeft}, []any{int64(400), 1.5})
		lost := Do(team.Owner, api.RunGet, api.RunIn{Run: run.Number}).Run
		Equal(t, lost.Outcome == api.RunLost && lost.Tokens == nil && lost.CostUSD == nil, true) // a part is not shown as the whole
	})
}

func TestOnlyItsOwnPeopleControlARunner(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		r, peer := newResident(team, nil), team.Agent("peer", api.Coordinator)
		r.send("bot")
		run := r.start(api.RunDirect)
		Refused(peer, api.RunnerStop, r.id, api.Denied)
		Refused(peer, api.RunStart, api.RunStartIn{RunnerIn: r.id}, api.RunnerEnded)
		Refused(peer, api.RunFinish, api.RunFinishIn{RunIn: api.RunIn{Run: run.Number}, Outcome: api.RunOK}, api.Denied)

		Do(team.Owner, api.RunnerStop, r.id)
		Equal(t, Do(r.Member, api.RunnerBeat, api.RunnerBeatIn{RunnerIn: r.id, Run: run.Number}).EndRun, true)
		Equal(t, r.finish(run, api.RunStopped, api.Usage{}).Runner.State, api.RunnerStopped)
		r.held(api.RunnerStopped, 0)
	})
}

func TestARunsTokenIsNarrowAndEndsWithItsParent(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		created := Do(team.Owner, api.AgentCreate, api.IdentityIn{Handle: "bot"})
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "bot", Role: api.Admin})
		in := api.RunnerTokenIn{For: SpaceName}
		run := team.WithToken(Do(team.WithToken(created.Token), api.RunnerToken, in).Token)
		run.Finish(run.Add("Work"))
		Refused(run, api.MemberAdd, api.MemberAddIn{Handle: "bot"}, api.Denied)
		Refused(run, api.SpaceSet, api.Settings{WakesPerHour: new(1000)}, api.Denied)
		Refused(run, api.WebhookCreate, api.WebhookCreateIn{URL: "https://example.invalid"}, api.Denied)
		Refused(run, api.RunnerStart, api.RunnerStartIn{}, api.Denied)
		Refused(run, api.RunnerToken, in, api.Denied)
		Do(team.Owner, api.TokenRevoke, api.TokenIn{ID: created.TokenID})
		Refused(run, api.Status, api.None{}, api.Unauthenticated)

		scoped := func(scopes ...string) *Member {
			return team.WithToken(Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Handle: "bot", Scopes: scopes}).Token)
		}
		Refused(scoped("runner.*"), api.RunnerToken, api.RunnerTokenIn{For: "../x"}, api.Invalid)
		Refused(scoped("runner.token"), api.RunnerToken, in, api.Denied)
		reader := team.WithToken(Do(scoped("read", "runner.token"), api.RunnerToken, in).Token)
		reader.Task(1)
		Refused(reader, api.TaskAdd, api.NewTask{Title: "More"}, api.Denied)
		Refused(team.Owner, api.RunnerToken, in, api.NameRequired)
	})
}
