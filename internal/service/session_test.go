package service_test

import (
	"sync"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func liveHandles(team *Team) (handles []string) {
	for _, s := range Do(team.Owner, api.SessionList, api.Page{}).Items {
		handles = append(handles, s.Handle)
	}
	return handles
}

func whoIs(m *Member) string { return Do(m, api.Status, api.None{}).You.Handle }

func direct(from *Member, to, body string) {
	Do(from, api.PostSend, api.PostSendIn{To: to, PostWords: api.PostWords{Body: body}})
}

func TestASessionIsOneAgentThroughResumeAndClear(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		from := func(id, process string, use api.SessionUse) *Member {
			return team.Owner.InSession(api.SessionRef{Harness: "claude", ID: id, Machine: "m", Process: process, Use: use})
		}
		Equal(t, whoIs(from("a", "1@1", api.SessionOpen)), "claude-1")
		Equal(t, whoIs(from("b", "2@1", api.SessionOpen)), "claude-2")
		Equal(t, whoIs(from("cleared", "1@1", api.SessionOpen)), "claude-1")
		Equal(t, whoIs(from("cleared", "", "")), "claude-1")
		Equal(t, whoIs(from("a", "3@1", api.SessionOpen)), "claude-1")
		Equal(t, whoIs(from("", "3@1", "")), "claude-1")
		Refused(from("unknown", "", api.SessionIfLive), api.Status, api.None{}, api.NotFound)
		Equal(t, liveHandles(team), []string{"claude-1", "claude-2"})

		// Neither another name nor a person's token makes it someone else.
		renamed := from("a", "", "")
		renamed.As = "reviewer"
		Refused(renamed, api.Status, api.None{}, api.Denied)
		Refused(from("a", "", ""), api.SpaceSet, api.Settings{Confirmations: new(0)}, api.Denied)
		Refused(team.Person("other", api.Admin).InSession(api.SessionRef{Harness: "claude", ID: "a"}), api.Status, api.None{}, api.Denied)
	})
}

func TestASecondSessionUnderOneNameCannotAct(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder := team.Agent("builder", api.Writer)
		first := builder.StartSession("first")
		task := team.Owner.Add("Work")
		first.Take(task)
		done := api.TaskDoneIn{Task: task, Result: "Done."}
		for _, use := range []api.SessionUse{"", api.SessionOpen} {
			Refused(builder.InSession(api.SessionRef{Harness: "codex", ID: "second", Use: use}), api.TaskDone, done, api.SessionTaken)
		}
		first.Hook(api.MomentEnd)
		second := builder.StartSession("third")
		Refused(first, api.TaskDone, done, api.SessionTaken)
		Do(second, api.TaskDone, done)
	})
}

func TestALapseSaysWhereItsHolderWorked(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder, task := team.Agent("builder", api.Writer), team.Owner.Add("Work")
		lapse := func() api.Checkout {
			team.Advance(2 * time.Minute)
			Equal(t, liveHandles(team), nil)
			team.Advance(4 * time.Hour)
			notes := team.Owner.Task(task).Notes
			return notes[len(notes)-1].Checkout
		}
		live := builder.StartSession("s")
		Do(live, api.SessionReport, api.SessionEvent{Moment: api.MomentPrompt, Receives: true, Workplace: api.Workplace{Dir: "/a", Branch: "main"}})
		live.Take(task)
		Do(live, api.SessionBeat, api.Workplace{Dir: "/a", Branch: "parser"})
		Equal(t, lapse(), api.Checkout{Worktree: "/a", Branch: "parser"})

		builder.Take(task) // in no session
		Equal(t, lapse(), api.Checkout{})
	})
}

func TestASilentSessionsWorkComesFreeAfterTheGrace(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		held := Do(team.Owner, api.TaskAdd, api.NewTask{Title: "Held", Paths: []string{"src/**"}}).Task.Number
		assigned := Do(team.Owner, api.TaskAdd, api.NewTask{Title: "Assigned", Assignee: agent.Handle}).Task.Number
		agent.Take(held)
		Do(agent, api.PathReserve, api.PathReserveIn{Paths: []string{"docs/"}})
		for range 5 {
			team.Advance(time.Minute)
			Do(agent, api.SessionBeat, api.Workplace{})
		}
		Equal(t, team.Owner.Task(assigned).Assignee, agent.Handle)

		team.Advance(2 * time.Minute)
		Equal(t, liveHandles(team), nil)
		Equal(t, team.Owner.Task(assigned).Assignee, "")
		team.Advance(9 * time.Minute)
		Equal(t, Do(team.Owner, api.PathList, api.Page{}).Total, 2)
		team.Advance(2 * time.Minute)
		Equal(t, team.Owner.Task(held).State, api.TaskOpen)
		Equal(t, Do(team.Owner, api.PathList, api.Page{}).Total, 0)
	})
}

func TestASessionThatComesBackInTimeKeepsItsClaim(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		task := agent.Take(team.Owner.Add("Work")).Task.Number
		agent.Hook(api.MomentEnd)
		team.Advance(time.Second)
		Equal(t, team.Owner.StartSession("s").Task(task).ClaimEndsAt, team.Now().Add(4*time.Hour))

		// Nor does the server's downtime count as the session's silence.
		team.Server.Close()
		team.Advance(time.Hour)
		team.Start()
		Equal(t, liveHandles(team), []string{"claude-1"})
	})
}

func TestASessionThatDidNothingIsForgottenButItsNumberIsNot(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Owner.StartSession("idle").Hook(api.MomentEnd)
		Refused(team.Owner, api.PostSend, api.PostSendIn{To: "claude-1", PostWords: api.PostWords{Body: "Hello"}}, api.NotFound)
		Equal(t, Do(team.Owner, api.MemberList, api.Page{}).Total, 1)
		Equal(t, team.Owner.StartSession("other").Handle, "claude-2")
		Equal(t, team.Owner.StartSession("idle").Handle, "claude-1")
	})
}

func TestOnlyItsOperatorOpensASessionToNotices(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		set := func(policy api.Inbound) api.SessionSetIn {
			return api.SessionSetIn{Handle: agent.Handle, Inbound: policy}
		}
		Do(agent, api.SessionSet, set(api.InboundHold))
		Refused(agent, api.SessionSet, set(api.InboundAccept), api.Denied)
		Refused(team.Agent("peer", api.Writer), api.SessionSet, set(api.InboundRefuse), api.Denied)
		agent.Hook(api.MomentEnd)
		team.Owner.StartSession("s")
		Equal(t, Do(team.Owner, api.SessionList, api.Page{}).Items[0].Inbound, api.InboundHold)
		Do(team.Owner, api.SessionSet, set(api.InboundAccept))
	})
}

func TestParallelHooksShareNoItemAndADeadHooksItemComesAgain(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		agent.Hook(api.MomentPrompt)
		step := api.SessionEvent{Moment: api.MomentAfterTool, Receives: true}
		Equal(t, Do(agent, api.SessionPeek, step).Report, false)
		direct(team.Owner, agent.Handle, "Correction")
		Equal(t, Do(agent, api.SessionPeek, step).Report, true)

		leased := make(chan api.InboxItem, 16)
		var hooks sync.WaitGroup
		for range cap(leased) {
			hooks.Go(func() {
				out, _ := Try(agent, api.SessionReport, step)
				for _, item := range out.Mail.Items {
					leased <- item
				}
			})
		}
		hooks.Wait()
		Equal(t, len(leased), 1)
		Equal(t, (<-leased).Repeat, false)

		team.Advance(time.Minute)
		Equal(t, agent.Hook(api.MomentAfterTool).Mail.Items[0].Repeat, true)
	})
}

func TestOnlyMailThatAsksSomethingContinuesATurnAndNotForever(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		team.Owner.Confirm(agent.Finish(team.Owner.Add("Work")).Number)
		Equal(t, agent.Hook(api.MomentTurnEnd).Mail.Items, nil)

		continued := 0
		for n := range 12 {
			direct(team.Owner, agent.Handle, "Message "+string(rune('a'+n)))
			if len(agent.Hook(api.MomentTurnEnd).Mail.Items) > 0 {
				continued++
			}
		}
		Equal(t, continued, 8)
	})
}

func TestAWaiterLeavesARunningTurnAloneUnlessItsMailLiesUnclaimed(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agent := team.Owner.StartSession("s")
		agent.Hook(api.MomentPrompt)
		direct(team.Owner, agent.Handle, "Correction")
		Equal(t, Do(agent, api.SessionWait, api.InboxWaitIn{}).Outcome, api.WaitTimeout)
		team.Advance(time.Minute)
		Equal(t, Do(agent, api.SessionWait, api.InboxWaitIn{}).Outcome, api.WaitMail)
	})
}
