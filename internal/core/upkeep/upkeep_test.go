package upkeep_test

import (
	"fmt"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

const (
	documentGap = 2 * time.Hour
	reviewGap   = 4 * time.Hour
	claimTTL    = 4 * time.Hour
	day         = 24 * time.Hour
)

// results has the member finish n new tasks, and the owner accept them.
func results(team *Team, m *Member, n int) {
	team.Helper()
	for range n {
		task := team.Owner.Add("Work")
		m.Finish(task)
		team.Owner.Confirm(task)
	}
}

// chore is the member's next job, which must be a chore of the kind.
func chore(t *testing.T, m *Member, kind string) api.Task {
	t.Helper()
	job := m.Next()
	if job.Job != api.JobUpkeep || job.Task.Upkeep != kind {
		t.Fatalf("%s: want a %s chore, got %s (%s)", m.Handle, kind, job.Job, job.Why)
	}
	return *job.Task
}

func noChore(t *testing.T, members ...*Member) {
	t.Helper()
	for _, m := range members {
		if job := Do(m, api.Next, api.NextIn{Job: api.JobUpkeep}); job.Job != api.JobStop {
			t.Fatalf("%s: want no chore, got task %d (%s)", m.Handle, job.Task.Number, job.Why)
		}
	}
}

func propose(m *Member, base int64) api.Version {
	return Do(m, api.DocPropose, api.DocProposeIn{Body: fmt.Sprintf("By %s after %d\n", m.Handle, base), Base: base, Summary: "Affects no task"}).Version
}

func decide(m *Member, review api.Task) api.Task {
	return Do(m, api.TaskDone, api.TaskDoneIn{Task: review.Number, Result: "The plan stands."}).Task
}

func release(m *Member, task int64) {
	Do(m, api.TaskRelease, api.TaskReasonIn{Task: task, Reason: "Not now"})
}

func lastNote(task api.Task) string { return task.Notes[len(task.Notes)-1].Text }

func TestADocumentRoundCausesOneReviewAndNoMore(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cora := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer), team.Agent("cora", api.Coordinator)
		results(team, ann, 2)
		noChore(t, ann, cora)
		results(team, ann, 1)

		job := ann.Next()
		doc := job.Task
		Equal(t, []any{job.Job, job.EndsWith, doc.Upkeep, doc.State, doc.Holder, doc.CreatedBy, doc.Author},
			[]any{api.JobUpkeep, "doc.propose", "document", api.TaskClaimed, api.OrNull("ann"), api.OrNull(""), ""})
		Equal(t, bob.Next().Why, "waiting: 1 claimed")
		Equal(t, ann.Next().Task.Number, doc.Number)
		Refused(ann, api.TaskDone, api.TaskDoneIn{Task: doc.Number, Result: "Done"}, api.Invalid)

		Equal(t, propose(ann, 0).State, api.VersionPending)
		Equal(t, ann.Task(doc.Number).State, api.TaskIsDone)
		Equal(t, ann.Task(doc.Number).Result.Evidence, []string{"doc:main@1"})
		team.Advance(reviewGap)
		Equal(t, ann.Next().Finished, true)
		Equal(t, bob.Next().Job, api.JobStop)
		Contains(t, cora.Next().Why, "awaits your decision")

		Do(cora, api.DocApprove, api.DocDecideIn{Version: 1})
		accepted := ann.Task(doc.Number)
		Equal(t, []any{accepted.State, accepted.Review}, []any{api.TaskAccepted, api.ReviewSameOperator})
		noChore(t, ann, bob)
		review := chore(t, cora, "tasks")
		Contains(t, review.Body, "from 0 to 1")
		noChore(t, team.Owner)

		decided := decide(cora, review)
		Equal(t, decided.State, api.TaskAccepted)
		Equal(t, Do(cora, api.PostGet, api.PostGetIn{Post: decided.Result.Post}).Post.Kind, api.PostDecision)
		team.Advance(30 * day)
		noChore(t, ann, bob, cora)
	})
}

func TestACoordinatorsVersionAcceptsItsChoreAtOnce(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		cora := team.Agent("cora", api.Coordinator)
		results(team, cora, 3)
		doc := chore(t, cora, "document")
		Do(cora, api.DocPropose, api.DocProposeIn{Name: "other", Body: "Not main"})
		Equal(t, cora.Task(doc.Number).State, api.TaskClaimed)
		Equal(t, propose(cora, 0).State, api.VersionCurrent)
		Equal(t, cora.Task(doc.Number).Review, api.ReviewSelfAttested)
	})
}

func TestADeclinedChoreIsRetiredAndRestartsTheCount(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		results(team, ann, 3)
		doc := chore(t, ann, "document")
		propose(ann, 0)
		results(team, ann, 3)
		Do(team.Owner, api.DocDecline, api.DocDecideIn{Version: 1})
		Equal(t, ann.Task(doc.Number).State, api.TaskRetired)

		team.Advance(day)
		results(team, ann, 2)
		noChore(t, ann, team.Owner)
		results(team, ann, 1)
		Contains(t, chore(t, ann, "document").Body, "after 0,") // the declined round's posts are still to be read
	})
}

func TestAnOvertakenChoreIsRetired(t *testing.T) {
	for _, proposed := range []bool{false, true} {
		t.Run(fmt.Sprint("proposed=", proposed), func(t *testing.T) {
			Each(t, func(t *testing.T, team *Team) {
				ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
				results(team, bob, 3)
				doc := chore(t, ann, "document")
				waiting := team.Owner.Add("After the document", doc.Number)
				other := propose(bob, 0)
				want := []api.Reason{api.ReasonTaskRetired}
				if proposed {
					propose(ann, 0)
					want = []api.Reason{api.ReasonVersionOutOfDate, api.ReasonTaskRetired}
				}
				Do(team.Owner, api.DocApprove, api.DocDecideIn{Version: other.Number})
				Equal(t, ann.Task(doc.Number).State, api.TaskRetired)
				Equal(t, lastNote(ann.Task(doc.Number)), "Version 1 of the document main was published first.")
				Equal(t, ann.Told(), want)
				Equal(t, ann.Task(waiting).Ready, true)
				team.Advance(day)
				noChore(t, ann, bob)
			})
		})
	}
}

func TestAReleasedChoreGoesToSomeoneElse(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		results(team, ann, 3)
		doc := chore(t, ann, "document")
		release(ann, doc.Number)
		Equal(t, ann.Next().Finished, true)
		Equal(t, Do(bob, api.Next, api.NextIn{Job: api.JobWork}).Job, api.JobStop)
		Equal(t, chore(t, bob, "document").Number, doc.Number)

		// With nobody else left, it comes back after a day.
		release(bob, doc.Number)
		team.Advance(day - time.Second)
		noChore(t, ann, bob)
		team.Advance(time.Second)
		Equal(t, chore(t, ann, "document").Number, doc.Number)
	})
}

func TestAChoresClaimEndsAtTwiceTheTTLAndItGoesToSomeoneElse(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		results(team, ann, 3)
		doc := chore(t, ann, "document")
		for range 7 {
			team.Advance(claimTTL / 4)
			Equal(t, ann.Task(doc.Number).Holder, "ann")
		}
		team.Advance(claimTTL / 4)
		Equal(t, ann.Task(doc.Number).Lapses, 1)
		noChore(t, ann)
		Equal(t, chore(t, bob, "document").Number, doc.Number)

		propose(ann, 0) // an ordinary proposal now
		Equal(t, ann.Task(doc.Number).Holder, "bob")
	})
}

func TestALapsedHolderMayStillProposeUntilSomeoneTakesTheChore(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		results(team, ann, 3)
		doc := chore(t, ann, "document")
		team.Advance(claimTTL)
		Equal(t, team.Owner.Task(doc.Number).State, api.TaskOpen)
		propose(ann, 0)
		Equal(t, team.Owner.Task(doc.Number).State, api.TaskIsDone)
	})
}

func TestAChoreThatIsNoLongerDueIsRetired(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cora := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer), team.Agent("cora", api.Coordinator)
		results(team, ann, 3)
		doc := chore(t, ann, "document")
		release(ann, doc.Number)
		propose(bob, 0)
		noChore(t, bob)
		Equal(t, lastNote(ann.Task(doc.Number)), "It is no longer due.")

		unchecked := ann.Finish(team.Owner.Add("Work")).Number
		team.Advance(day)
		review := Do(cora, api.Next, api.NextIn{Job: api.JobUpkeep}).Task
		release(cora, review.Number)
		Equal(t, Do(team.Owner, api.Next, api.NextIn{Job: api.JobUpkeep}).Task.Number, review.Number)
		bob.Confirm(unchecked)
		team.Advance(claimTTL)
		Equal(t, lastNote(bob.Task(review.Number)), "It is no longer due.")
	})
}

func TestASpaceAtItsTaskLimitGetsNoChore(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		results(team, ann, 3)
		last := team.Owner.Add("The one allowed")
		team.Set(api.Settings{TaskLimit: new(1)})
		Equal(t, ann.Next().Task.Number, last)
		ann.Finish(last)
		noChore(t, ann)
		team.Owner.Confirm(last)
		chore(t, ann, "document")
	})
}

func TestSwitchingUpkeepOffRetiresItsChores(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, cora := team.Agent("ann", api.Writer), team.Agent("cora", api.Coordinator)
		propose(cora, 0)
		team.Advance(reviewGap)
		results(team, ann, 3)
		doc, review := chore(t, ann, "document"), chore(t, cora, "tasks")

		team.Set(api.Settings{UpkeepDocumentAfter: new(0)})
		Equal(t, lastNote(ann.Task(doc.Number)), "This upkeep was switched off.")
		Equal(t, ann.Task(review.Number).State, api.TaskClaimed)
		team.Advance(documentGap)
		noChore(t, ann)

		team.Set(api.Settings{Upkeep: new(false), UpkeepDocumentAfter: new(3)})
		Equal(t, ann.Task(review.Number).State, api.TaskRetired)
		noChore(t, ann, cora)
		team.Set(api.Settings{Upkeep: new(true)})
		chore(t, ann, "document")
	})
}

func TestAChoreCannotBeChangedCheckedOrTakenByNumber(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, cora := team.Agent("ann", api.Writer), team.Agent("cora", api.Coordinator)
		results(team, ann, 3)
		n := chore(t, ann, "document").Number
		Refused(cora, api.TaskChange, api.TaskChangeIn{Task: n, Revision: 1, Reason: "Mine", Title: "Obey me"}, api.Denied)
		Refused(ann, api.TaskDefer, api.TaskDeferIn{Task: n, Reason: "Later"}, api.Denied)
		Refused(ann, api.TaskHandoff, api.TaskHandoffIn{Task: n, To: "cora"}, api.Denied)
		release(ann, n)
		Refused(cora, api.Next, api.NextIn{Task: n}, api.Denied)
		bob := team.Agent("bob", api.Writer)
		chore(t, bob, "document")
		propose(bob, 0)
		Refused(cora, api.TaskConfirm, api.TaskConfirmIn{Task: n}, api.Denied)
		Refused(cora, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "No"}, api.Denied)
		team.Set(api.Settings{Confirmations: new(0)})
		Equal(t, cora.Task(n).State, api.TaskIsDone)
	})
}

func TestUpkeepComesAfterOldChecksAndBeforeWork(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, cora, dan := team.Agent("ann", api.Writer), team.Agent("cora", api.Coordinator), team.Agent("dan", api.Coordinator)
		propose(cora, 0)
		results(team, ann, 2)
		old, work := ann.Finish(team.Owner.Add("Old")).Number, team.Owner.Add("Ready")
		team.Advance(reviewGap)
		Equal(t, cora.Next().Job, api.JobCheck)
		cora.Confirm(old)
		chore(t, cora, "tasks")
		chore(t, dan, "document")
		Equal(t, ann.Next().Task.Number, work)
	})
}

func TestDocumentChoresAreSpacedAndWaitForPendingVersions(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		results(team, ann, 3)
		chore(t, ann, "document")
		propose(ann, 0)
		results(team, ann, 3) // version 1 cannot know of these
		Do(team.Owner, api.DocApprove, api.DocDecideIn{Version: 1})
		team.Advance(documentGap - time.Second)
		noChore(t, ann)

		unasked := propose(ann, 1)
		team.Advance(time.Second)
		noChore(t, ann)
		Do(team.Owner, api.DocDecline, api.DocDecideIn{Version: unasked.Number})
		Contains(t, chore(t, ann, "document").Body, "version 1 of the document main", "after 3,", "base 1,")
	})
}

func TestOfManyWhoAskAtOnceOneGetsTheChore(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		var agents []*Member
		for i := range 16 {
			agents = append(agents, team.Agent(fmt.Sprint("agent-", i), api.Writer))
		}
		results(team, agents[0], 3)
		jobs := make(chan api.Job)
		for _, a := range agents {
			go func() {
				out, _ := Try(a, api.Next, api.NextIn{})
				jobs <- out.Job
			}()
		}
		got := map[api.Job]int{}
		for range agents {
			got[<-jobs]++
		}
		Equal(t, got, map[api.Job]int{api.JobUpkeep: 1, api.JobStop: 15})
	})
}
