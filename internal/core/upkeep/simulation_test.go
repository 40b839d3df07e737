package upkeep_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rota/api"
	"rota/internal/core/tally"
	. "rota/internal/rotatest"
)

// Titles tell the scripted agents how a task goes.
const (
	plain       = "plain"
	cursed      = "crashes its holder"
	uncheckable = "every checker passes"
)

type scripted struct {
	*Member
	wakesAt, seenAt time.Time
	job             *api.NextOut // what it will finish on waking
}

type claim struct {
	holder *scripted
	at     time.Time
}

// simulation is a month in the life of 20 scripted agents, with a tally of its own.
type simulation struct {
	*testing.T
	team    *Team
	random  *rand.Rand
	agents  []*scripted
	version int64

	answers                    map[api.Job]int64
	claims                     map[int64]claim
	doneAt                     map[int64]time.Time
	toAccepted                 []time.Duration
	lapses, rejections, edits  int64
	results, resultsAtProposal int
	chores                     map[int64]bool
	lastChore                  map[string]api.Task
	reviewedVersion            int64
	named                      map[string]bool // by signal and task
	signals                    map[string]bool
}

func TestAMonthOfTwentyScriptedAgents(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		s := &simulation{
			T: t, team: team, random: rand.New(rand.NewPCG(2030, 7)), answers: map[api.Job]int64{}, claims: map[int64]claim{}, doneAt: map[int64]time.Time{},
			chores: map[int64]bool{}, lastChore: map[string]api.Task{}, named: map[string]bool{}, signals: map[string]bool{},
		}
		for i := range 20 {
			role := api.Writer
			if i < 3 {
				role = api.Coordinator
			}
			s.agents = append(s.agents, &scripted{Member: team.Agent(fmt.Sprint("agent-", i), role), wakesAt: team.Now()})
		}
		team.Agent("absent", api.Writer)

		for today := range 30 {
			if today < 20 {
				s.plan()
			}
			s.runUntil(team.Now().Add(day / 2))
			s.decideVersions()
			s.runUntil(team.Now().Add(day / 2))
			s.decideVersions()
		}
		s.compareStats()

		// Nothing was left behind, and with no new work upkeep has come to rest.
		Equal(t, Do(team.Owner, api.Status, api.None{}).Tasks.Unaccepted(), 0)
		team.Advance(60 * day)
		noChore(t, s.agents[0].Member, s.agents[19].Member)
		Equal(t, len(s.signals), 4)
		if s.lapses < 10 || s.rejections < 10 || s.edits < 10 {
			t.Fatalf("too quiet a month: %d lapses, %d rejections, %d edits", s.lapses, s.rejections, s.edits)
		}
	})
}

func (s *simulation) chance(p float64) bool { return s.random.Float64() < p }

func (s *simulation) after(least, most time.Duration) time.Time {
	return s.team.Now().Add(least + time.Duration(s.random.Int64N(int64(most-least))).Truncate(time.Minute))
}

// plan adds a day's tasks, some of them troublesome, and edits one.
func (s *simulation) plan() {
	entries := make([]api.PlanEntry, 14)
	for i := range entries {
		e := &entries[i]
		e.Key, e.Title, e.Priority = fmt.Sprint("k", i), plain, new(s.random.IntN(5))
		switch roll := s.random.IntN(60); {
		case roll == 0:
			e.Title = cursed
		case roll == 1:
			e.Title = uncheckable
		case roll == 2:
			e.Assignee = "absent"
		case i > 0 && s.chance(0.3):
			e.After = []api.TaskRef{api.TaskRef(entries[s.random.IntN(i)].Key)}
		}
	}
	added := Do(s.team.Owner, api.TaskPlan, api.TaskPlanIn{Tasks: entries}).Tasks
	n := added[s.random.IntN(len(added))].Number
	if s.edits++; s.chance(0.5) {
		Do(s.team.Owner, api.TaskChange, api.TaskChangeIn{Task: n, Revision: 1, Reason: "Learned more", Body: new("Better words")})
	} else {
		s.replace(s.team.Owner, n)
	}
}

func (s *simulation) replace(by *Member, n int64) {
	Do(by, api.TaskRetire, api.TaskRetireIn{Task: n, Reason: "Try another way", Replacements: []api.PlanEntry{{NewTask: api.NewTask{Title: plain}}}})
	delete(s.claims, n)
}

func (s *simulation) runUntil(end time.Time) {
	for {
		a := slices.MinFunc(s.agents, func(a, b *scripted) int { return a.wakesAt.Compare(b.wakesAt) })
		if !a.wakesAt.Before(end) {
			s.advanceTo(end)
			return
		}
		s.advanceTo(a.wakesAt)
		a.seenAt = s.team.Now()
		if a.job != nil {
			s.finish(a, *a.job)
		}
		s.ask(a)
	}
}

// advanceTo moves the clock, and counts the claims that must lapse meanwhile.
func (s *simulation) advanceTo(at time.Time) {
	s.team.Advance(at.Sub(s.team.Now()))
	for n, c := range s.claims {
		if min(at.Sub(c.at), at.Sub(c.holder.seenAt)) >= claimTTL {
			s.lapses++
			delete(s.claims, n)
		}
	}
}

func (s *simulation) ask(a *scripted) {
	job := a.Next()
	s.answers[job.Job]++
	switch a.job = &job; job.Job {
	case api.JobStop:
		s.nothingStarves(a)
		a.job, a.wakesAt = nil, s.after(4*time.Hour, 2*day)
		return
	case api.JobCheck:
		a.wakesAt = s.after(time.Minute, 20*time.Minute)
		return
	case api.JobUpkeep:
		s.choreHasACause(*job.Task)
	}
	s.claims[job.Task.Number] = claim{a, s.team.Now()}
	if a.wakesAt = s.after(10*time.Minute, 2*time.Hour); job.Task.Title == cursed || s.chance(0.05) {
		a.job, a.wakesAt = nil, s.after(claimTTL, day) // it crashes
	}
}

// nothingStarves holds that an agent is told to stop only when no task is ready for it.
func (s *simulation) nothingStarves(a *scripted) {
	for _, task := range Do(a.Member, api.TaskList, api.TaskListIn{Ready: new(true)}).Items {
		if task.Assignee == "" && task.Upkeep == "" {
			s.Fatalf("%s was told to stop while task %d was ready", a.Handle, task.Number)
		}
	}
}

var namedTask = regexp.MustCompile(`#(\d+)`)

// choreHasACause holds that a new chore runs alone, keeps its distance, and answers to news.
func (s *simulation) choreHasACause(chore api.Task) {
	if s.chores[chore.Number] {
		return
	}
	last, gap := s.lastChore[chore.Upkeep], map[string]time.Duration{"document": documentGap, "tasks": reviewGap}[chore.Upkeep]
	s.chores[chore.Number], s.lastChore[chore.Upkeep] = true, chore
	if last.Number != 0 {
		if state := s.team.Owner.Task(last.Number).State; state != api.TaskAccepted && state != api.TaskRetired || chore.CreatedAt.Sub(last.CreatedAt) < gap {
			s.Fatalf("chore %d came %s after chore %d, which is %s", chore.Number, chore.CreatedAt.Sub(last.CreatedAt), last.Number, state)
		}
	}
	if chore.Upkeep == "document" {
		if news := s.results - s.resultsAtProposal; news < 3 {
			s.Fatalf("chore %d came after only %d results", chore.Number, news)
		}
		return
	}
	causes, _, _ := strings.Cut(chore.Body, "1. Read")
	Equal(s, causes != "", true)
	for line := range strings.Lines(causes) {
		signal, _, _ := strings.Cut(line, ":")
		if s.signals[signal] = true; strings.HasPrefix(signal, "main") {
			Equal(s, s.version > s.reviewedVersion, true)
			s.reviewedVersion = s.version
		}
		for _, task := range namedTask.FindAllString(line, -1) {
			Equal(s, s.named[signal+task], false)
			s.named[signal+task] = true
		}
	}
}

func (s *simulation) finish(a *scripted, job api.NextOut) {
	n := job.Task.Number
	if job.Job == api.JobCheck {
		s.check(a, *job.Task)
		return
	}
	if s.claims[n].holder != a {
		return // it was retired meanwhile
	}
	switch delete(s.claims, n); job.Task.Upkeep {
	case "document":
		v := propose(a.Member, s.version)
		if s.resultsAtProposal = s.results; v.State == api.VersionCurrent {
			s.version = v.Number
		}
	case "tasks":
		for _, match := range namedTask.FindAllStringSubmatch(job.Task.Body, -1) {
			named, _ := strconv.ParseInt(match[1], 10, 64)
			if state := a.Task(named).State; state != api.TaskAccepted && state != api.TaskRetired {
				s.edits++
				s.replace(a.Member, named)
			}
		}
		decide(a.Member, *job.Task)
	default:
		Do(a.Member, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Done", Revision: job.Task.Revision})
		s.doneAt[n] = s.team.Now()
		s.results++
	}
}

func (s *simulation) check(a *scripted, task api.Task) {
	var err error
	switch {
	case task.Title == uncheckable:
		_, err = Try(a.Member, api.TaskPass, api.TaskIn{Task: task.Number})
	case s.chance(0.12):
		var out api.TaskRejectOut
		out, err = Try(a.Member, api.TaskReject, api.TaskRejectIn{Task: task.Number, Reason: "It fails"})
		s.rejections++
		for _, doer := range s.agents {
			if doer.Handle == string(out.Task.Holder) {
				s.claims[task.Number] = claim{doer, s.team.Now()}
			}
		}
	default:
		if _, err = Try(a.Member, api.TaskConfirm, api.TaskConfirmIn{Task: task.Number}); err == nil {
			s.toAccepted = append(s.toAccepted, s.team.Now().Sub(s.doneAt[task.Number]))
		}
	}
	if api.CodeOf(err) != api.TaskNotDone { // it was retired meanwhile
		Must(s, err)
	}
}

// decideVersions is the owner's look at the document, twice a day.
func (s *simulation) decideVersions() {
	for _, v := range Do(s.team.Owner, api.DocHistory, api.DocHistoryIn{State: api.VersionPending}).Items {
		if s.chance(0.15) {
			Do(s.team.Owner, api.DocDecline, api.DocDecideIn{Version: v.Number})
			s.resultsAtProposal = s.results
		} else {
			s.version = Do(s.team.Owner, api.DocApprove, api.DocDecideIn{Version: v.Number}).Version.Number
		}
	}
}

func (s *simulation) compareStats() {
	ended := map[api.TaskState]int64{}
	for n := range s.chores {
		ended[s.team.Owner.Task(n).State]++
	}
	all := s.answers[api.JobWork] + s.answers[api.JobCheck] + s.answers[api.JobUpkeep] + s.answers[api.JobStop]
	share := float64(s.answers[api.JobUpkeep]) / float64(all)
	slices.Sort(s.toAccepted)
	rounded := func(i int) *api.Duration { return new(api.Duration(tally.Round(s.toAccepted[i]))) }

	stats := Do(s.team.Owner, api.SpaceStats, api.StatsIn{Period: 30 * api.Day, By: "day"})
	Equal(s, stats.Next, api.NextFigures{
		Work: s.answers[api.JobWork], Check: s.answers[api.JobCheck], Upkeep: s.answers[api.JobUpkeep], Stop: s.answers[api.JobStop], UpkeepShare: &share,
	})
	Equal(s, stats.DoneToAccepted, api.Timing{Count: int64(len(s.toAccepted)), Median: rounded((len(s.toAccepted) - 1) / 2), Longest: rounded(len(s.toAccepted) - 1)})
	Equal(s, stats.Chores, api.ChoreFigures{
		Accepted: ended[api.TaskAccepted], Retired: ended[api.TaskRetired], RetiredShare: new(float64(ended[api.TaskRetired]) / float64(len(s.chores))),
	})
	Equal(s, stats.Lapses, s.lapses)
	var daily int64
	for _, point := range stats.Series {
		daily += point.Next.Work
	}
	Equal(s, daily, stats.Next.Work)

	// Idle agents' stops would flatter the share, so it must hold without them too.
	ofJobs := float64(s.answers[api.JobUpkeep]) / float64(all-s.answers[api.JobStop])
	s.Logf("%v: upkeep is %.1f%% of answers and %.1f%% of jobs; chores %v; %d lapses, %d rejections, %d edits", s.answers, 100*share, 100*ofJobs, ended, s.lapses, s.rejections, s.edits)
	if ofJobs >= 1.0/5 {
		s.Fatalf("upkeep is %.2f of the jobs", ofJobs)
	}
}
