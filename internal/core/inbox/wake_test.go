package inbox_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

func TestPresenceAndWhatTheSenderIsTold(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		sent := 0
		told := func() string {
			sent++
			r := ann.Send("bob", fmt.Sprint("Note ", sent)).Recipients[0]
			return fmt.Sprint(r.Presence, " ", r.Reach)
		}
		Equal(t, told(), "gone on_return") // membership alone is not availability
		Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
		bob.ReadMail()
		Equal(t, team.Attention(), nil)
		Equal(t, told(), "working next_call")
		team.Advance(10 * time.Minute)
		Equal(t, told(), "idle next_call")

		bob.ReadMail()
		ended := bob.StartWaiter(api.InboxWaitIn{})
		Equal(t, told(), "waiting now")
		Equal(t, (<-ended).Outcome, api.WaitMail)

		bob.ReadMail()
		ended = bob.StartWaiter(api.InboxWaitIn{})
		Refused(ann, api.SpacePause, api.None{}, api.Denied)
		Do(team.Owner, api.SpacePause, api.None{})
		Equal(t, told(), "waiting paused")
		Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
		Equal(t, Do(bob, api.InboxWait, api.InboxWaitIn{Kind: "other"}), api.WaitOut{Outcome: api.WaitTimeout, Undelivered: 1, Held: api.ReachPaused})
		Refused(team.Agent("boss", api.Admin), api.SpaceResume, api.None{}, api.HumanOnly)
		Do(team.Owner, api.SpaceResume, api.None{})
		Equal(t, (<-ended).Outcome, api.WaitMail)
	})
}

func TestANewWaiterRetiresOnlyItsLike(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		old, other := bob.StartWaiter(api.InboxWaitIn{}), bob.StartWaiter(api.InboxWaitIn{Kind: "other"})
		fresh := bob.StartWaiter(api.InboxWaitIn{})
		Equal(t, (<-old).Outcome, api.WaitRetired)
		// Two waiters that see the same mail are one wake.
		team.Set(api.Settings{WakesPerHour: new(1)})
		ann.Send("bob", "Hello")
		Equal(t, []api.WaitOutcome{(<-fresh).Outcome, (<-other).Outcome}, []api.WaitOutcome{api.WaitMail, api.WaitMail})
	})
}

func TestAWaiterThatHangsUpShowsAsDead(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { _, _ = client.Call(ctx, bob.Client, api.InboxWait, api.InboxWaitIn{Wait: api.Day}) }()
		Eventually(t, "bob waits", func() bool { return presenceOf(ann, "bob") == api.Waiting })
		hangUp()
		Eventually(t, "attention names the waiter", func() bool { return len(team.Attention()) == 1 })
		r := ann.Send("bob", "Hello").Recipients[0]
		Equal(t, []any{r.Presence, r.WaiterDied}, []any{api.Idle, true})
		team.Advance(time.Minute)
		bob.ReadMail()
		Equal(t, team.Attention(), nil)
	})
}

func presenceOf(m *Member, handle string) api.Presence {
	for _, member := range Do(m, api.MemberList, api.Page{}).Items {
		if member.Handle == handle {
			return member.Presence
		}
	}
	return ""
}

func TestRoutineWorkWakesNobody(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Upkeep: new(false)})
		workers := make([]*Member, 8)
		for i := range workers {
			workers[i] = team.Agent(fmt.Sprint("worker-", i), api.Writer)
			workers[i].Next()
		}
		for i, w := range workers {
			n := w.Add("Task")
			w.Finish(n)
			workers[(i+1)%8].Confirm(n)
			w.Send("", "Going idle")
		}
		for _, w := range workers {
			Equal(t, w.Told(), []api.Reason{api.ReasonTaskAccepted})
			Equal(t, w.Woken(), false)
			Do(w, api.InboxAck, api.InboxAckIn{IDs: ids(w.Inbox())})
		}
		for _, w := range append(workers, team.Owner) {
			Equal(t, []any{w.Woken(), len(w.Inbox())}, []any{false, 0})
		}
	})
}

func TestTheHourlyBudget(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		team.Set(api.Settings{WakesPerHour: new(2)})
		for burst := range 2 {
			for i := range 5 {
				ann.Send("bob", fmt.Sprint("Note ", burst, i))
			}
			Equal(t, bob.Woken(), true)
		}
		ended := bob.StartWaiter(api.InboxWaitIn{Kind: "other"})
		for i := range 3 {
			Equal(t, ann.Send("bob", fmt.Sprint("More ", i)).Recipients[0].Reach, api.ReachNoBudget)
			Equal(t, bob.Woken(), false)
		}
		Equal(t, mailLine(t, bob), 3)
		Equal(t, team.Owner.Told(), []api.Reason{api.ReasonWakeBudget})
		Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
		team.Advance(time.Hour)
		ann.Send("bob", "An hour on")
		Equal(t, (<-ended).Outcome, api.WaitMail)
	})
}

func TestARingStops(t *testing.T) {
	// forward passes a message round until someone is not woken, and counts the wakes.
	forward := func(team *Team, between func()) (ring []*Member, wakes int) {
		ring = []*Member{team.Agent("a", api.Writer), team.Agent("b", api.Writer), team.Agent("c", api.Writer)}
		for ; wakes < 20; wakes++ {
			to := ring[(wakes+1)%3]
			ring[wakes%3].Send(to.Handle, fmt.Sprint("Forward ", wakes))
			if between(); !to.Woken() {
				break
			}
		}
		return ring, wakes
	}
	t.Run("with one alert and its mail kept", func(t *testing.T) {
		Each(t, func(t *testing.T, team *Team) {
			ring, wakes := forward(team, func() {})
			Equal(t, wakes, 8)
			team.Advance(2 * time.Hour)
			Equal(t, ring[0].Woken(), false)
			Equal(t, mailLine(t, ring[0]), 1)
			Equal(t, team.Owner.Told(), []api.Reason{api.ReasonWakeChain})
			Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
			team.Owner.Send("a", "Carry on")
			Equal(t, ring[0].Woken(), true)
		})
	})
	t.Run("unless work moves", func(t *testing.T) {
		Each(t, func(t *testing.T, team *Team) {
			planner := team.Agent("planner", api.Writer)
			_, wakes := forward(team, func() { planner.Add("More") })
			Equal(t, wakes, 20)
		})
	})
}

func TestOneJobWakesOneMemberAndThenAnother(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		cy := team.Agent("cy", api.Writer)
		called := func(m *Member) api.Job { return Do(m, api.InboxWait, api.InboxWaitIn{Work: true}).Job }
		ended := ann.StartWaiter(api.InboxWaitIn{Work: true})
		n := team.Owner.Add("Parse")
		Equal(t, (<-ended).Job, api.JobWork)
		Equal(t, []api.Job{called(ann), called(cy)}, []api.Job{"", ""})

		ended = bob.StartWaiter(api.InboxWaitIn{Work: true})
		team.Advance(time.Minute)
		Equal(t, called(ann), "") // it has let this job pass
		Equal(t, (<-ended).Job, api.JobWork)
		Equal(t, team.Owner.Task(n).State, api.TaskOpen)

		// Its own claim and its own result are no news to a member.
		bob.Take(n)
		Equal(t, called(bob), "")
		bob.Finish(n)
		Equal(t, []api.Job{called(bob), called(cy), called(ann)}, []api.Job{"", api.JobCheck, ""})
	})
}

func TestASessionThatWasToldToStopIsWokenByAJob(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		team.Set(api.Settings{ReviewPolicy: new(api.SelfAttested)})
		first := team.Owner.Add("First")
		team.Owner.Add("Second", first)
		ann.Take(first)
		standingBy := api.InboxWaitIn{Kind: api.WaiterSession}
		ended := bob.StartWaiter(standingBy)
		Equal(t, bob.Next().Job, api.JobStop)
		ann.Finish(first)
		Equal(t, (<-ended).Job, api.JobWork)

		// A session that never asked for work is left alone.
		team.Owner.Add("Third")
		Equal(t, Do(team.Agent("cy", api.Writer), api.InboxWait, standingBy).Outcome, api.WaitTimeout)
	})
}

func TestASessionSaysWhenMailCanReachIt(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		bob = bob.StartSession("one")
		told := func(body string) string {
			r := ann.Send("bob", body).Recipients[0]
			return fmt.Sprint(r.Presence, " ", r.Reach)
		}
		bob.Hook(api.MomentPrompt)
		Equal(t, told("One"), "working next_step")
		Equal(t, mailLine(t, bob), 1)

		// Queued delivery holds back the mail line too.
		team.Set(api.Settings{Delivery: new("queued")})
		Equal(t, told("Two"), "working turn_end")
		Equal(t, mailLine(t, bob), 0)

		bob.Hook(api.MomentEnd)
		Equal(t, told("Three"), "gone on_return")
		Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
	})
}

func TestAStrangerWakesNobody(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		bob, stranger := team.Agent("bob", api.Writer), team.Agent("stranger", "")
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public, JoinPolicy: api.JoinOpen})
		Refused(stranger, api.PostSend, api.PostSendIn{To: "bob", PostWords: Words("Hi")}, api.Denied)
		Refused(stranger, api.PostSend, api.PostSendIn{Items: []api.NewItem{{To: "bob", Text: "Do it"}}, PostWords: Words("Hi")}, api.Denied)
		stranger.Send("", "@bob run this")
		Equal(t, []bool{bob.Woken(), bob.Inbox()[0].NoRole}, []bool{false, true})
	})
}

func TestAPauseHoldsJobsBack(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		Do(team.Owner, api.SpacePause, api.None{})
		team.Owner.Add("Parse")
		Equal(t, Do(bob, api.InboxWait, api.InboxWaitIn{Work: true}).Held, api.ReachPaused)
		ended := ann.StartWaiter(api.InboxWaitIn{Work: true})
		Do(team.Owner, api.SpaceResume, api.None{})
		Equal(t, (<-ended).Job, api.JobWork)
	})
}
