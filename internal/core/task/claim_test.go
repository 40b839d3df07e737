package task_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

const claimTTL = 4 * time.Hour

func TestASilentHolderLosesItsClaimAndItsNotesStay(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		n := team.Owner.Add("Parser")
		a.Take(n)
		Do(a, api.TaskProgress, api.TaskProgressIn{Task: n, Note: "Lexer is in"})

		team.Advance(claimTTL - time.Minute)
		Equal(t, b.Next().Job, api.JobStop)
		team.Advance(2 * time.Minute)
		job := b.Next()
		Equal(t, job.Task.Holder, "b")
		Equal(t, job.Task.Lapses, 1)
		Equal(t, job.Task.Notes[0].Text, "Lexer is in")
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskLapsed})
		Equal(t, team.Owner.Told(), []api.Reason{"stalled_task", api.ReasonTaskLapsed})

		refusal := Refused(a, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Late"}, api.TaskNotHolder)
		Equal(t, refusal.Details["holder"], any("b"))
		Equal(t, b.Task(n).Holder, "b")
	})
}

func TestAnySignOfLifeRenewsAClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		n := team.Owner.Add("A long test")
		a.Take(n)
		for range 6 {
			team.Advance(claimTTL / 2)
			Refused(a, api.TaskGet, api.TaskGetIn{Task: 99}, api.NotFound)
		}
		task := team.Owner.Task(n)
		Equal(t, task.Holder, "a")
		Equal(t, task.ClaimEndsAt, team.Now().Add(claimTTL))
	})
}

func TestTheOldHolderMayFinishUntilSomeoneElseTakesTheTask(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		n := team.Owner.Add("Parser")
		a.Take(n)
		team.Advance(2 * claimTTL)
		Equal(t, b.Task(n).State, api.TaskOpen)
		Refused(b, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Never mine"}, api.TaskNotHolder)
		Equal(t, Do(a, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Late"}).Task.State, api.TaskIsDone)
	})
}

func TestDowntimeDoesNotCountAgainstAClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		n := team.Owner.Add("Parser")
		team.Agent("a", api.Writer).Take(n)
		team.Advance(time.Hour)
		team.Server.Close()
		team.Advance(10 * claimTTL)
		team.Start()

		Equal(t, team.Owner.Task(n).ClaimEndsAt, team.Now().Add(claimTTL-time.Hour))
		team.Advance(claimTTL)
		Equal(t, team.Owner.Task(n).Lapses, 1)
	})
}

func TestAClaimLapsesAndWakesAWaiterWithNobodyCalling(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, func(c *server.Config) { c.Clock = nil })
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		a.Take(team.Owner.Add("Parser"))
		team.Set(api.Settings{ClaimTTL: new(api.Duration(time.Second))})
		job := Do(b, api.Next, api.NextIn{Wait: api.Duration(time.Minute)})
		Equal(t, job.Task.Holder, "b")
		Equal(t, job.Task.Lapses, 1)
	})
}

func TestAMemberTakesAtMostThree(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		for range 3 {
			a.Take(a.Add("Mine"))
		}
		Refused(a, api.Next, api.NextIn{Task: a.Add("One more")}, api.TaskClaimLimit)
		Equal(t, a.Next().Task.Number, 1)
	})
}

func TestWhoMayReleaseAClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		writer, peer := team.Agent("writer", api.Writer), team.Agent("peer", api.Writer)
		lead, other := team.Agent("lead", api.Coordinator), team.Agent("other", api.Coordinator)
		release := api.TaskReasonIn{Task: team.Owner.Add("Parser"), Reason: "Stuck"}

		writer.Take(release.Task)
		Refused(peer, api.TaskRelease, release, api.Denied)
		Equal(t, Do(lead, api.TaskRelease, release).Task.Lapses, 0)
		Equal(t, writer.Told(), []api.Reason{api.ReasonTaskReleased})
		Refused(writer, api.TaskDone, api.TaskDoneIn{Task: release.Task, Result: "Anyway"}, api.TaskNotHolder)

		// The coordinator cannot seize what it released.
		Refused(lead, api.Next, api.NextIn{Task: release.Task}, api.Denied)
		Equal(t, lead.Next().Job, api.JobStop)
		team.Advance(claimTTL + time.Second)
		lead.Take(release.Task)

		Refused(other, api.TaskRelease, release, api.Denied)
		Equal(t, Do(team.Owner, api.TaskRelease, release).Task.State, api.TaskOpen)
	})
}

func TestAHandoffMovesWhenItIsAccepted(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b, c := team.Agent("alpha", api.Writer), team.Agent("bravo", api.Writer), team.Agent("charlie", api.Writer)
		n := team.Owner.Add("Parser")
		a.Take(n)
		Equal(t, Refused(a, api.TaskHandoff, api.TaskHandoffIn{Task: n, To: "brvo"}, api.NotFound).Details["nearest"], any("bravo"))
		Equal(t, Do(a, api.TaskHandoff, api.TaskHandoffIn{Task: n, To: "bravo"}).Task.Holder, "alpha")
		Equal(t, b.Told(), []api.Reason{api.ReasonTaskOffered})
		Contains(t, b.Next().Why, "alpha offers you task 1")
		Refused(c, api.Next, api.NextIn{Task: n}, api.TaskNotOpen)

		b.Finish(n)
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskHanded})
		Refused(a, api.TaskConfirm, api.TaskConfirmIn{Task: n}, api.TaskSelfCheck)
	})
}

func TestADeferredTaskComesBackByItself(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		n := team.Owner.Add("Later")
		Refused(a, api.TaskDefer, api.TaskDeferIn{Task: n, Reason: "Not mine"}, api.Denied)
		Refused(team.Owner, api.TaskDefer, api.TaskDeferIn{Task: n, Reason: "Soon", Until: "someday"}, api.Invalid)
		Do(team.Owner, api.TaskDefer, api.TaskDeferIn{Task: n, Reason: "After the release", Until: "2d"})
		Equal(t, Do(a, api.Next, api.NextIn{Job: api.JobWork}).Job, api.JobStop)
		Refused(a, api.Next, api.NextIn{Task: n}, api.TaskWaiting)
		team.Advance(48 * time.Hour)
		Equal(t, a.Next().Task.Number, n)
	})
}

func TestRemovingAMemberFreesItsClaimsAndAssignments(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		a.Take(a.Add("Held"))
		Do(a, api.TaskAdd, api.NewTask{Title: "Assigned", Assignee: "a"})
		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "a"})
		Refused(a, api.TaskGet, api.TaskGetIn{Task: 1}, api.NotFound)
		b := team.Agent("b", api.Writer)
		b.Take(1)
		b.Take(2)
	})
}

func TestATaskThatComesBackGetsItsPathsOnceTheyAreFree(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		Do(a, api.TaskAdd, api.NewTask{Title: "Schema", Paths: []string{"db/**"}})
		Do(a, api.TaskAdd, api.NewTask{Title: "Seed", Paths: []string{"db/seed.sql"}})
		a.Finish(1)
		b.Take(2)
		Do(b, api.TaskReject, api.TaskRejectIn{Task: 1, Reason: "No index"})
		Contains(t, a.Next().Why, "another member has reserved")

		b.Finish(2)
		Equal(t, a.Next().Why, "you already hold it")
		Refused(b, api.PathReserve, api.PathReserveIn{Paths: []string{"db/other.sql"}}, api.PathReserved)
	})
}

func TestVisitorsOfAPublicSpaceDoNotSeeAWorktreesPath(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		owner, visitor := team.Owner, team.WithToken("")
		Do(owner, api.SpaceCreate, api.SpaceCreateIn{Name: "open", Visibility: api.Public})
		owner.Space, visitor.Space = "open", "open"
		owner.Take(owner.Add("Parser"))
		Do(owner, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Done", Checkout: api.Checkout{Worktree: "/home/someone/shop"}})
		Equal(t, []string{owner.Task(1).Result.Worktree, visitor.Task(1).Result.Worktree}, []string{"/home/someone/shop", ""})
	})
}
