package ask_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func pair(team *Team) (ann, bob *Member) {
	return team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
}

func saying(ask int64, body string) api.AskBodyIn {
	return api.AskBodyIn{AskIn: api.AskIn{Ask: ask}, PostWords: Words(body)}
}

func closing(ask int64, outcome string) api.AskCloseIn {
	return api.AskCloseIn{AskIn: api.AskIn{Ask: ask}, AskOutcome: api.AskOutcome{Outcome: outcome}}
}

func state(m *Member, ask int64) api.AskState {
	return Do(m, api.AskGet, api.AskGetIn{Ask: ask}).Ask.State
}

func TestTwoRounds(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		n := ann.Add("Lock order")
		in := api.AskOpenIn{To: "bob", Question: "Is it safe?", Task: n, AskBrief: api.AskBrief{Baseline: "branch:main", Tried: "The race detector"}}
		Refused(ann, api.AskOpen, in, api.EvidenceUnpinned)
		in.Baseline = "commit:1a2b3c4"
		a := Do(ann, api.AskOpen, in).Ask
		Equal(t, []any{a.Number, a.State, a.ChosenBy, a.ExpiresAt}, []any{int64(1), api.AskIsOpen, api.Agent, team.Now().Add(24 * time.Hour)})
		in.Question = " is it  SAFE? "
		Refused(ann, api.AskOpen, in, api.AskDuplicate)
		Refused(ann, api.AskOpen, api.AskOpenIn{To: team.Agent("guest", api.Reader).Handle, Question: "You?"}, api.Denied)

		item := bob.Inbox()[0]
		Equal(t, []any{item.Reason, item.Ask, item.Text, item.Brief.Tried}, []any{api.ReasonAsk, int64(1), "Is it safe?", "The race detector"})
		Equal(t, len(Do(bob, api.Status, api.None{}).Owes), 1)
		Refused(ann, api.AskAnswer, saying(1, "Yes"), api.Denied)
		Refused(ann, api.AskFollowup, saying(1, "Well?"), api.AskNotOpen)

		Equal(t, Do(bob, api.AskAnswer, saying(1, "No")).Thread.Settled, true)
		Refused(bob, api.AskAnswer, saying(1, "No again"), api.AskNotOpen)
		Equal(t, []any{len(bob.Inbox()), ann.Inbox()[0].NoReply, ann.Woken()}, []any{0, true, true})
		Refused(bob, api.AskFollowup, saying(1, "Why?"), api.Denied)
		Equal(t, Do(ann, api.AskFollowup, saying(1, "Why?")).Thread.Settled, false)
		Equal(t, Do(bob, api.AskAnswer, saying(1, "Two locks")).Ask.Latest.Text, "Two locks")
		Contains(t, Refused(ann, api.AskFollowup, saying(1, "Sure?"), api.AskRounds).Fix, "check", "blocker")

		outcome := closing(1, "adopted")
		outcome.Before, outcome.After, outcome.Checked = "commit:1a2b3c4", "commit:5d6e7f8", "go test -race"
		Equal(t, Do(ann, api.AskClose, outcome).Ask.AskOutcome, outcome.AskOutcome)
		Equal(t, bob.Told(), nil)
		// It is all in the pair's conversation, and the task is untouched.
		Equal(t, Do(ann, api.ConversationList, api.ConversationListIn{}).Items[0].Posts, 4)
		task := ann.Task(n)
		Equal(t, []any{task.State, task.Assignee, task.Confirmations}, []any{api.TaskOpen, "", 0})
	})
}

func TestExpiryTellsBothAndIsNeverASuccess(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Which port?", ExpiresIn: api.Duration(time.Minute), AskBrief: api.AskBrief{Fallback: "Use 8080"}})
		team.Advance(time.Minute)
		Equal(t, state(ann, 1), api.AskExpired)
		Equal(t, []any{ann.Told(), ann.Inbox()[0].Text, ann.Woken()}, []any{[]api.Reason{api.ReasonAskExpired}, "Use 8080", true})
		Equal(t, []any{bob.Told(), bob.Woken()}, []any{[]api.Reason{api.ReasonAskExpired}, false})
		Refused(bob, api.AskAnswer, saying(1, "80"), api.AskNotOpen)
		Refused(ann, api.AskClose, closing(1, "adopted"), api.AskNotOpen)
		Do(ann, api.AskClose, closing(1, "unanswered"))
		Equal(t, Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Which port?"}).Ask.Number, 2)

		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "bob"})
		Equal(t, state(ann, 2), api.AskExpired)
	})
}

func TestDeclineCancelDeferAndRetract(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		for _, question := range []string{"One?", "Two?", "Three?", "Four?"} {
			Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: question})
		}
		Do(bob, api.AskDecline, api.AskReasonIn{AskIn: api.AskIn{Ask: 1}})
		Do(ann, api.AskCancel, api.AskReasonIn{AskIn: api.AskIn{Ask: 2}})
		Do(bob, api.AskDefer, api.AskDeferIn{AskIn: api.AskIn{Ask: 3}, Reason: "After the release", Until: "3d"})
		answer := Do(bob, api.AskAnswer, saying(4, "Yes")).Ask.LastPost
		Equal(t, bob.Woken(), false)
		Equal(t, ann.Told(), []api.Reason{api.ReasonAskDeclined, api.ReasonAskDeferred, api.ReasonAskAnswered})

		Do(bob, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: answer}})
		Equal(t, state(ann, 4), api.AskIsOpen)
		Do(ann, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: 4}})
		Equal(t, state(ann, 4), api.AskCancelled)

		// A deferred ask neither stalls nor expires, and shows apart with its reason.
		ann.ReadMail()
		bob.ReadMail()
		team.Advance(48 * time.Hour)
		attention := Do(team.Owner, api.SpaceAttention, api.Page{})
		Equal(t, []any{attention.Total, attention.DeferredTotal, attention.Deferred[0].Quote.Text}, []any{int64(0), int64(1), "After the release"})
		team.Advance(24 * time.Hour)
		Equal(t, []any{state(ann, 3), bob.Woken()}, []any{api.AskIsOpen, true})
		Equal(t, Do(ann, api.AskList, api.AskListIn{State: api.AskCancelled, To: "bob"}).Total, 2)
	})
}

func TestAThreadSettlesByTheStateOfItsItems(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		cy := team.Agent("cy", api.Writer)
		in := api.PostSendIn{
			To: "bob", PostWords: api.PostWords{Body: "Over to you", Verified: []string{"It builds"}, Assumed: []string{"It scales"}},
			Items: []api.NewItem{{Text: "Run the tests"}, {Text: "Load test"}, {To: "cyy", Text: "Sign it"}},
		}
		events := team.Events()
		Refused(ann, api.PostSend, in, api.NotFound)
		Equal(t, team.Events(), events)
		in.Items[2].To = "cy"
		sent := Do(ann, api.PostSend, in)
		Equal(t, []any{sent.Post.Number, sent.Post.Kind, sent.Thread.Settled}, []any{int64(1), api.PostHandoff, false})
		Equal(t, Do(ann, api.PostSend, in).Duplicate, true)
		Equal(t, []any{bob.Told(), cy.Told()}, []any{[]api.Reason{api.ReasonHandoff}, []api.Reason{api.ReasonHandoff}})

		// A correction carries the items on.
		Do(ann, api.PostReplace, api.PostReplaceIn{PostIn: api.PostIn{Post: 1}, PostWords: Words("Over to you, on the new branch")})
		Equal(t, bob.Told(), []api.Reason{api.ReasonHandoff})
		Equal(t, Do(ann, api.AskGet, api.AskGetIn{Ask: 2}).Ask.Question, "Load test")

		Equal(t, Do(bob, api.AskAnswer, saying(1, "They pass")).Thread.Settled, false)
		Equal(t, bob.Reply(2, "Talk settles nothing").Thread.Settled, false)
		block := api.AskBlockIn{AskIn: api.AskIn{Ask: 2}, Reason: "No data", On: "ann"}
		Equal(t, Do(bob, api.AskBlock, block).Thread.Settled, false)
		// What is left waits on someone outside the pair.
		block.On = "cy"
		Equal(t, Do(bob, api.AskBlock, block).Thread.Settled, true)
		signed := Do(cy, api.AskAnswer, saying(3, "Signed")).Ask.LastPost
		Equal(t, Do(cy, api.PostGet, api.PostGetIn{Post: signed}).Post.To, "ann")
	})
}

func TestStallsShowAndTellTheOperatorOnce(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		team.Set(api.Settings{Upkeep: new(false)})
		held, done, parked := ann.Add("Held"), ann.Add("Done"), ann.Add("Parked")
		waiting := ann.Add("Waiting", held)
		ann.Take(held)
		ann.Finish(done)
		ann.Take(parked)
		Do(ann, api.TaskDefer, api.TaskDeferIn{Task: parked, Reason: "No hardware"})
		Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Which port?", Task: held, AskBrief: api.AskBrief{Fallback: "Use 8080"}})
		bob.ReadMail()
		team.Advance(29 * time.Minute)
		Equal(t, team.Attention(), nil)

		team.Advance(time.Minute)
		out := Do(team.Owner, api.SpaceAttention, api.Page{})
		Equal(t, team.Attention(), []api.AttentionKind{api.StalledAsk, api.StalledTask, api.StalledCheck})
		ask, task := out.Items[0], out.Items[1]
		Equal(t, []any{ask.Member, ask.Presence, ask.SeenAt, ask.HoldsUp, ask.Fallback}, []any{"bob", api.Idle, team.Now().Add(-30 * time.Minute), []int64{held}, "Use 8080"})
		Equal(t, []any{task.Member, task.Quote.Text, task.HoldsUp, task.Since}, []any{"ann", "Held", []int64{waiting}, ask.SeenAt})
		Equal(t, out.Deferred[0].Quote.Text, "No hardware")

		told := []api.Reason{"stalled_ask", "stalled_task", "stalled_check"}
		Do(ann, api.TaskProgress, api.TaskProgressIn{Task: held, Note: "Halfway"})
		team.Advance(20 * time.Minute)
		team.Set(api.Settings{WakeChain: new(9)}) // which runs every timer
		Equal(t, team.Attention(), []api.AttentionKind{api.StalledAsk, api.StalledCheck})
		Equal(t, team.Owner.Told(), told)
		team.Advance(10 * time.Minute)
		Equal(t, team.Owner.Told(), append(told, "stalled_task"))
	})
}

func TestOnlyMembersRecentMailToAGoneAgentNeedsAttention(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		team.Set(api.Settings{Upkeep: new(false)})
		bob.Take(ann.Add("Lapses"))
		team.Advance(5 * time.Hour)
		Equal(t, team.Attention(), nil) // only rota has written to bob
		ann.Send("bob", "Are you there?")
		Equal(t, team.Attention(), []api.AttentionKind{api.Undelivered})
		team.Advance(7 * 24 * time.Hour)
		Equal(t, team.Attention(), nil)
	})
}

func TestALoneAgentsResultNeedsAttentionAtOnce(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann := team.Agent("ann", api.Writer)
		ann.Finish(ann.Add("Done alone"))
		Equal(t, team.Attention(), nil)
		Equal(t, ann.Next().Job, api.JobStop)
		Equal(t, team.Attention(), []api.AttentionKind{api.StalledCheck})
		Do(team.Agent("bob", api.Writer), api.Status, api.None{})
		Equal(t, team.Attention(), nil)
	})
}

func TestAnIdleAssigneeIsOneStall(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		for _, priority := range []int{3, 1, 2} {
			Do(ann, api.TaskAdd, api.NewTask{Title: "Assigned", Assignee: "bob", Priority: &priority})
		}
		team.Advance(time.Hour)
		items := Do(team.Owner, api.SpaceAttention, api.Page{}).Items
		Equal(t, []any{len(items), items[0].Task}, []any{1, int64(2)})
		bob.Take(3)
		Equal(t, team.Attention(), nil)
	})
}

func TestAThirdRejectionNeedsAttention(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		team.Set(api.Settings{Upkeep: new(false)})
		n := ann.Add("Hard")
		for range 3 {
			Equal(t, team.Attention(), nil)
			ann.Finish(n)
			Do(bob, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "No"})
		}
		Equal(t, team.Attention(), []api.AttentionKind{api.RejectedOften})
	})
}
