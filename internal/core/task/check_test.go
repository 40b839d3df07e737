package task_test

import (
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestWorkCountsOnlyOnceSomeoneElseHasCheckedIt(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		first := a.Add("Schema")
		second := a.Add("Handlers", first)
		a.Finish(first)

		Refused(a, api.TaskConfirm, api.TaskConfirmIn{Task: first}, api.TaskSelfCheck)
		Equal(t, Refused(b, api.Next, api.NextIn{Task: second}, api.TaskWaiting).Details["waits_for"], any([]any{1.0}))
		Equal(t, Do(b, api.Next, api.NextIn{Job: api.JobWork}).Job, api.JobStop)

		check := b.Next()
		Equal(t, check.Job, api.JobCheck)
		Equal(t, check.Task.Result.Text, "Done by a")
		accepted := Do(b, api.TaskConfirm, api.TaskConfirmIn{Task: first, Check: api.Check{Method: "ran", Evidence: []string{"post:1"}}}).Task
		Equal(t, accepted.Review, api.ReviewSameOperator)
		Equal(t, accepted.Checks[0].Method, "ran")

		work := a.Next()
		Equal(t, work.Task.Number, second)
		Equal(t, work.Prerequisites[0].Text, "Done by a")
	})
}

func TestOneRejectVoidsTheConfirmations(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b, c := team.Agent("a", api.Writer), team.Agent("b", api.Writer), team.Agent("c", api.Writer)
		team.Set(api.Settings{Confirmations: new(2)})
		n := a.Add("Parser")
		a.Finish(n)
		Equal(t, b.Confirm(n).State, api.TaskIsDone)
		Refused(b, api.TaskConfirm, api.TaskConfirmIn{Task: n}, api.TaskChecked)

		rejected := Do(c, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "Drops the last line"})
		Equal(t, rejected.Voided, []string{"b"})
		Equal(t, rejected.Task.Holder, "a")
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskRejected})
		Equal(t, b.Told(), []api.Reason{api.ReasonCheckVoided})
		Equal(t, a.Next().Task.Notes[1].Text, "Drops the last line")

		a.Finish(n)
		Refused(b, api.TaskConfirm, api.TaskConfirmIn{Task: n, Check: api.Check{Rejections: new(0)}}, api.TaskChanged)
		Equal(t, c.Confirm(n).State, api.TaskIsDone)
		Equal(t, b.Confirm(n).State, api.TaskAccepted)
	})
}

func TestARejectedTaskReopensIfItsDoerIsGone(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		a.Finish(a.Add("Parser"))
		team.Advance(2 * claimTTL)
		Equal(t, Do(b, api.TaskReject, api.TaskRejectIn{Task: 1, Reason: "Wrong"}).Task.Ready, true)
	})
}

func TestEachReviewPolicySaysWhatTheTaskReallyGot(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, sibling := team.Agent("a", api.Writer), team.Agent("sibling", api.Admin)
		stranger := team.Person("other", api.Writer).Agent("stranger", api.Writer)

		Refused(sibling, api.SpaceSet, api.Settings{ReviewPolicy: new(api.SelfAttested)}, api.HumanOnly)
		Refused(sibling, api.SpaceSet, api.Settings{Confirmations: new(0)}, api.HumanOnly)

		team.Set(api.Settings{ReviewPolicy: new(api.OtherOperator)})
		a.Finish(a.Add("First"))
		Equal(t, sibling.Next().Job, api.JobStop)
		Refused(sibling, api.TaskConfirm, api.TaskConfirmIn{Task: 1}, api.TaskSelfCheck)
		Refused(team.Owner, api.TaskConfirm, api.TaskConfirmIn{Task: 1}, api.TaskSelfCheck)
		Equal(t, stranger.Confirm(1).Review, api.ReviewIndependent)

		a.Finish(a.Add("Done before the change"))
		team.Set(api.Settings{ReviewPolicy: new(api.SelfAttested)})
		Equal(t, a.Task(2).Review, api.ReviewSelfAttested)
		Equal(t, a.Finish(a.Add("Done after it")).Review, api.ReviewSelfAttested)
	})
}

func TestIndependentTasksStayInDifferentHands(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		Do(a, api.TaskPlan, api.TaskPlanIn{Tasks: []api.PlanEntry{
			{Key: "spec", NewTask: api.NewTask{Title: "Specify"}},
			{NewTask: api.NewTask{Title: "Implement", IndependentOf: []api.TaskRef{"spec"}}},
		}})
		b.Finish(2)
		Refused(b, api.Next, api.NextIn{Task: 1}, api.TaskSelfCheck)
		Equal(t, b.Next().Job, api.JobStop)
		a.Finish(1)
		Refused(a, api.TaskConfirm, api.TaskConfirmIn{Task: 2}, api.TaskSelfCheck)
		Equal(t, a.Next().Job, api.JobStop)
	})
}

func TestACheckIsOfferedToNoMoreMembersThanItNeeds(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b, c := team.Agent("a", api.Writer), team.Agent("b", api.Writer), team.Agent("c", api.Writer)
		a.Finish(a.Add("Parser"))
		Equal(t, b.Next().Job, api.JobCheck)
		Equal(t, c.Next().Job, api.JobStop)

		team.Advance(31 * time.Minute)
		Equal(t, c.Next().Job, api.JobCheck)
		Equal(t, b.Next().Job, api.JobStop)

		Do(c, api.TaskPass, api.TaskIn{Task: 1})
		Equal(t, c.Next().Job, api.JobStop)
		Equal(t, b.Next().Job, api.JobCheck)
	})
}

func TestAResultNeedsWordsAndPinnedEvidence(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		a.Take(a.Add("Parser"))
		before := team.Events()
		Refused(a, api.TaskDone, api.TaskDoneIn{Task: 1}, api.Invalid)
		Refused(a, api.TaskDone, api.TaskDoneIn{Task: 1, Post: 7}, api.NotFound)
		Refused(a, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Done", Evidence: []string{"pr:acme/shop#4"}}, api.EvidenceUnpinned)
		Refused(a, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Done", Evidence: []string{"tests pass"}}, api.Invalid)
		Equal(t, team.Events(), before)

		result := Do(a, api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Done", Evidence: []string{"pr:acme/shop#4@0a1b2c3"}, Assumed: []string{"UTF-8"}}).Task.Result
		Equal(t, Do(a, api.PostGet, api.PostGetIn{Post: result.Post}).Post.Assumed, []string{"UTF-8"})

		a.Take(a.Add("Same result"))
		Equal(t, Do(a, api.TaskDone, api.TaskDoneIn{Task: 2, Post: result.Post}).Task.Result.Text, "Done")
	})
}

func TestNextFollowsItsOrder(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		team.Set(api.Settings{Upkeep: new(false), Budget: new("Ten dollars"), Deadline: new("30m")})
		for _, task := range []api.NewTask{
			{Title: "Checked late"}, {Title: "Usual"}, {Title: "Urgent", Priority: new(0)}, {Title: "Tagged", Priority: new(4), Tags: []string{"ui"}},
			{Title: "Mine", Priority: new(3), Assignee: "a"}, {Title: "Another's", Priority: new(0), Assignee: "b"},
		} {
			Do(team.Owner, api.TaskAdd, task)
		}
		b.Finish(1)
		Refused(a, api.Next, api.NextIn{Task: 6}, api.Denied)

		var order []string
		step := func(in api.NextIn) api.NextOut {
			job := Do(a, api.Next, in)
			if order = append(order, job.Task.Title); job.Job == api.JobWork {
				Equal(t, a.Next().Task.Number, job.Task.Number)
				a.Finish(job.Task.Number)
			}
			return job
		}
		Equal(t, step(api.NextIn{Tag: "ui"}).Terms.Budget, "Ten dollars")
		step(api.NextIn{})
		Equal(t, step(api.NextIn{}).Terms.DeadlinePassed, false)
		team.Advance(61 * time.Minute)
		Equal(t, step(api.NextIn{}).Terms.DeadlinePassed, true)
		a.Confirm(1)
		step(api.NextIn{})
		Equal(t, order, []string{"Tagged", "Mine", "Urgent", "Checked late", "Usual"})

		stop := a.Next()
		Equal(t, stop.Finished, false)
		Contains(t, stop.Why, "4 awaiting a check", "1 ready", "ask your operator")
	})
}

func TestAPauseKeepsAWaitingNextBlocked(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		team.Owner.Add("Ready all along")
		Do(team.Owner, api.SpacePause, api.None{})
		answered := make(chan api.Job, 1)
		go func() {
			job, _ := Try(a, api.Next, api.NextIn{Wait: api.Duration(time.Hour)})
			answered <- job.Job
		}()
		Eventually(t, "next waits", func() bool {
			return strings.Contains(Do(team.Owner, api.ServerMetrics, api.None{}).Text, "rota_waiting_calls 1\n")
		})
		Equal(t, team.Owner.Task(1).Ready, true)
		Do(team.Owner, api.SpaceResume, api.None{})
		Equal(t, <-answered, api.JobWork)
	})
}
