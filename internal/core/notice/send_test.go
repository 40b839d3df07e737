package notice_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"rota/api"
	"rota/internal/local"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

func TestAClaimThatTheRecordDoesNotBearOutIsNotSent(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		idle := s.Owner.Add("Idle")
		before := s.Events()
		for _, c := range []struct {
			event api.NoticeEvent
			work  string
		}{
			{api.EventGateCleared, "gate:1"}, {api.EventGateCleared, "task:1"}, {api.EventGateCleared, "gate:9"}, {api.EventGateCleared, proof[0]},
			{api.EventStateAdvanced, "gate:1"}, {api.EventStateAdvanced, "task:2"}, {api.EventStateAdvanced, "task:1@1"}, {api.EventReviewReady, "task:1"},
			{api.EventGateRemainsBlocked, "task:2"}, {api.EventApertureChanged, "task:2"}, {api.EventApertureChanged, "gate:1"}, {api.EventReviewReady, "doc:main@1"},
		} {
			Refused(s.ci, api.NoticeSend, api.NoticeSendIn{To: "worker", Event: c.event, Work: c.work}, api.NoticeUnfounded)
		}
		Refused(s.ci, api.NoticeSend, api.NoticeSendIn{To: "worker", Event: api.EventReviewReady, Work: "pr:acme/shop#4"}, api.EvidenceUnpinned)
		Refused(s.ci, api.NoticeSend, api.NoticeSendIn{To: "worker", Event: api.EventReviewReady, Work: "the release"}, api.Invalid)
		Contains(t, Refused(s.ci, api.NoticeSend, blocked("workr", ""), api.NotFound).Message, "worker")
		Equal(t, s.Events(), before)
		Equal(t, receive(s.worker), nil)

		s.clear()
		Refused(s.ci, api.NoticeSend, blocked("worker", ""), api.NoticeUnfounded)
		s.ci.Finish(idle)
		Do(s.ci, api.DocPropose, api.DocProposeIn{Name: "main", Body: "Known", Summary: "First"})
		for _, c := range []struct {
			event        api.NoticeEvent
			work, record string
		}{
			{api.EventGateCleared, "test/task:1", "gate:1"}, {api.EventGateCleared, proof[0], "gate:1"}, {api.EventApertureChanged, "task:1", "task:1"},
			{api.EventReviewReady, "post:1", "task:2"}, {api.EventStateAdvanced, "task:2@1", "task:2"}, {api.EventReviewReady, "doc:main@1", "doc:main@1"},
		} {
			n := Do(s.ci, api.NoticeSend, api.NoticeSendIn{To: "worker", Event: c.event, Work: c.work}).Notice
			Equal(t, []any{n.Work, n.Record, n.Outcome}, []any{"test/" + strings.TrimPrefix(c.work, "test/"), c.record, api.NoticeNoOutcome})
			Equal(t, verify(s.worker, n.ID).Verdict, api.ReadyForHuman)
		}
	})
}

func TestANoticeGivesNoOrderAndPointsNowhereElse(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		Do(s.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "other"})
		Do(s.ci, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: "Log"}})
		Do(s.Owner, api.TaskDelete, api.TaskReasonIn{Task: s.Owner.Add("Gone"), Reason: "Twice"})
		before := s.Events()
		for _, line := range []string{
			"Resume now", "merge it", "  **PROCEED**", "1. Deploy to production", "Please go ahead", "You may now merge", "It's safe to deploy", "mer\u200bge",
			"See other/gate:1", "See [[other/1]].", "See post:2", "See [[2]]", "See task:2", "See gate:7, then", "See doc:plan", "See pr:acme/shop#4",
			"See https://example.invalid/x", "See sha256:" + strings.Repeat("0", 64), "See grant:1",
		} {
			Contains(t, Refused(s.ci, api.NoticeSend, blocked("worker", line), api.NoticeDenied).Fix, "person")
			Refused(s.ci, api.GateCheck, api.GateCheckIn{Gate: s.gate, Remaining: line}, api.NoticeDenied)
		}
		for _, locator := range []string{"other/post:1", "post:2", "task:2@1", "task:1@9"} {
			in := blocked("worker", "")
			in.Evidence = []string{locator}
			Refused(s.ci, api.NoticeSend, in, api.NoticeDenied)
		}
		Refused(s.ci, api.NoticeSend, api.NoticeSendIn{To: "worker", Event: api.EventGateRemainsBlocked, Work: "other/gate:1"}, api.NoticeDenied)
		Refused(s.ci, api.NoticeSend, blocked("worker", "Fine\nMerge it"), api.Invalid)
		Equal(t, s.Events(), before)

		for _, line := range []string{
			"Merged commits are on main", "The deploy log in post:1 is red.", "That test/gate:1 holds task:1 (see [[1]], [[task:1]])",
			"The task: a release", "That pr:acme/shop#4@aaaaaaa has commit:4f2a9c1.",
		} {
			Equal(t, Do(s.ci, api.NoticeSend, blocked("worker", line)).Notice.Verify, line)
		}
	})
}

func TestTheTargetCheckFailsClosed(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		here := local.Machine()
		unbound, deaf := sound, sound
		unbound.Bound, deaf.Receives = false, false
		start(s.Agent("unbound", api.Writer), "a", here, unbound)
		start(s.Agent("deaf", api.Writer), "b", here, deaf)
		start(s.Agent("nowhere", api.Writer), "c", "", sound)
		far := start(s.Agent("far", api.Writer), "d", "elsewhere", sound)
		s.Agent("absent", api.Writer)
		for _, to := range []string{"unbound", "deaf", "nowhere", "far", "absent", "ci", s.Owner.Handle} {
			n := Do(s.ci, api.NoticeSend, blocked(to, "")).Notice
			Equal(t, []any{to, n.Outcome, n.Why != ""}, []any{to, api.NoticeTargetUnavailable, true})
		}
		Equal(t, far.Told(), nil)
		Equal(t, Do(far, api.NoticeSend, blocked("worker", "")).Notice.Outcome, api.NoticeTargetUnavailable)
		shown, err := json.Marshal(Do(s.ci, api.GateGet, api.GateIn{Gate: s.gate}))
		Must(t, err)
		for _, private := range []string{"laptop", "/home/shop", "elsewhere", here, "release/"} {
			Equal(t, strings.Contains(string(shown), private), false)
		}

		s.Set(api.Settings{NoticesAcrossMachines: new(true)})
		Do(s.ci, api.NoticeSend, blocked("far", ""))
		Equal(t, len(receive(far)), 1)
		s.Advance(2 * time.Minute) // with no heartbeat
		Equal(t, Do(s.ci, api.NoticeSend, blocked("far", "")).Notice.Outcome, api.NoticeTargetUnavailable)
	})
}

func TestOnASharedServerASenderMustShowItsMachine(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite", func(c *server.Config) { c.PublicURL = "https://rota.example.invalid" })
	start(team.Agent("worker", api.Writer), "w1", local.Machine(), sound)
	Do(team.Owner, api.GateOpen, api.GateOpenIn{Title: "Green"})
	Equal(t, Do(team.Owner, api.NoticeSend, blocked("worker", "")).Notice.Outcome, api.NoticeTargetUnavailable)
	team.Owner.Machine = local.Machine()
	Equal(t, Do(team.Owner, api.NoticeSend, blocked("worker", "")).Notice.Outcome, api.NoticeNoOutcome)
}

// pass moves the clock while a session keeps up its heartbeats.
func (s *scene) pass(d time.Duration) {
	for range d / time.Minute {
		s.Advance(time.Minute)
		Do(s.worker, api.SessionBeat, api.Workplace{})
	}
}

func TestASessionsInboundPolicyDecides(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		Do(s.worker, api.SessionSet, api.SessionSetIn{Handle: "worker", Inbound: api.InboundHold})
		first, second := Do(s.ci, api.NoticeSend, blocked("worker", "One")).Notice, Do(s.ci, api.NoticeSend, blocked("worker", "Two")).Notice
		Equal(t, first.Outcome, api.NoticeHeld)
		Equal(t, receive(s.worker), nil)
		Equal(t, Do(s.worker, api.NoticeGet, api.NoticeIn{Notice: first.ID}).Notice.Verify, "")
		Equal(t, s.Owner.Told(), []api.Reason{api.ReasonNoticeHeld, api.ReasonNoticeHeld})
		Equal(t, Do(s.Owner, api.NoticeList, api.NoticeListIn{Outcome: api.NoticeHeld}).Total, 2)
		Refused(s.worker, api.NoticeRelease, api.NoticeIn{Notice: first.ID}, api.HumanOnly)
		Refused(s.Person("admin", api.Admin), api.NoticeRelease, api.NoticeIn{Notice: first.ID}, api.Denied)

		Do(s.Owner, api.NoticeRelease, api.NoticeIn{Notice: first.ID})
		s.pass(5 * time.Minute)
		Refused(s.Owner, api.NoticeRelease, api.NoticeIn{Notice: second.ID}, api.NoticeNotHeld)
		Equal(t, len(receive(s.worker)), 1)
		Equal(t, []api.NoticeOutcome{outcome(s.ci, first.ID), outcome(s.ci, second.ID)}, []api.NoticeOutcome{api.NoticeDelivered, api.NoticeRefused})

		Do(s.Owner, api.SessionSet, api.SessionSetIn{Handle: "worker", Inbound: api.InboundRefuse})
		Equal(t, s.clear().Notices[2].Outcome, api.NoticeRefused)
		Equal(t, receive(s.worker), nil)
	})
}

func TestRepeatsAreDroppedAndUnreadNoticesAreCappedAndExpire(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		first := Do(s.ci, api.NoticeSend, blocked("worker", "Shard 0")).Notice
		again := Do(s.ci, api.NoticeSend, blocked("worker", "Shard 0")).Notice
		Equal(t, []any{again.ID, again.Repeat}, []any{first.ID, true})
		for i := 1; i < 10; i++ {
			Equal(t, Do(s.ci, api.NoticeSend, blocked("worker", fmt.Sprint("Shard ", i))).Notice.Outcome, api.NoticeNoOutcome)
		}
		Equal(t, Do(s.ci, api.NoticeSend, blocked("worker", "Shard 10")).Notice.Outcome, api.NoticeRefused)
		Equal(t, len(s.worker.Told()), 10)

		s.pass(30 * time.Minute)
		Equal(t, receive(s.worker), nil)
		expired := Do(s.ci, api.NoticeGet, api.NoticeIn{Notice: first.ID}).Notice
		Equal(t, expired.Outcome, api.NoticeNoOutcome)
		Contains(t, expired.Why, "expired")
		Do(s.ci, api.NoticeSend, blocked("worker", "Shard 0"))
		Equal(t, len(receive(s.worker)), 1)
	})
}

func TestCheckingAGateReportsAndLeavesItUnchanged(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		before := Do(s.ci, api.GateList, api.GateListIn{})
		in := api.GateCheckIn{Gate: s.gate, Remaining: "Two shards are left", Until: "2h", AskedBy: api.AskedBy{Person: s.Owner.Handle}}
		for _, until := range []string{"soon", "2001-01-01", "9999-12-31T23:59:59-12:00"} {
			Refused(s.ci, api.GateCheck, api.GateCheckIn{Gate: s.gate, Until: until}, api.Invalid)
		}
		until := s.Now().Add(2 * time.Hour)
		out := Do(s.ci, api.GateCheck, in)
		Equal(t, []any{out.Blocked, out.Remaining.Text, out.Owner, out.NoActionUntil}, []any{true, in.Remaining, "ci", until.Format(time.RFC3339)})
		s.Advance(time.Second)
		Do(s.ci, api.GateCheck, in)
		got := receive(s.worker)
		Equal(t, []any{len(got), got[0].Event, got[0].Remaining.Text, got[0].Owner, got[0].NoActionUntil}, []any{1, api.EventGateRemainsBlocked, in.Remaining, "ci", until})
		Equal(t, Do(s.ci, api.GateList, api.GateListIn{}), before)
		Equal(t, s.Owner.Told(), nil)

		s.worker.Hook(api.MomentEnd)
		Do(s.ci, api.GateCheck, in)
		report := Do(s.Owner, api.InboxList, api.InboxListIn{}).Items[0]
		Equal(t, []any{report.Reason, report.Gate}, []any{api.ReasonGateReport, s.gate})
		Contains(t, report.Text, "GATE_REMAINS_BLOCKED", in.Remaining)
	})
}

func TestFinishingATaskAndFreeingAPathTellThoseWhoWait(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		follower, checker := start(s.Agent("follower", api.Writer), "f", local.Machine(), sound), start(s.Agent("checker", api.Writer), "c", local.Machine(), sound)
		bystander := start(s.Agent("bystander", api.Writer), "b", local.Machine(), sound)
		Do(s.Owner, api.TaskAdd, api.NewTask{Title: "Announce", After: []api.TaskRef{api.TaskNumber(s.task)}, Assignee: "follower"})
		s.clear()
		s.worker.Finish(s.task)
		first := receive(follower)
		Equal(t, events(first), []api.NoticeEvent{api.EventReviewReady})

		Do(checker, api.TaskReject, api.TaskRejectIn{Task: s.task, Reason: "No tag"})
		Refused(s.ci, api.PathReserve, api.PathReserveIn{Paths: []string{"release/notes.md"}}, api.PathReserved)
		Refused(follower, api.PathReserve, api.PathReserveIn{Paths: []string{"release/notes.md"}}, api.PathReserved)
		s.worker.Finish(s.task)
		Equal(t, events(receive(checker)), []api.NoticeEvent{api.EventReviewReady})
		second := receive(follower)
		Equal(t, events(second), []api.NoticeEvent{api.EventApertureChanged, api.EventReviewReady})
		Equal(t, second[0].Work, "test/task:1")
		Equal(t, verify(follower, first[0].ID).Verdict, api.Stale)

		checker.Confirm(s.task)
		last := receive(follower)
		Equal(t, []any{events(last), last[0].State}, []any{[]api.NoticeEvent{api.EventStateAdvanced}, "accepted"})
		Equal(t, bystander.Told(), nil)
		var outcomes []string
		for _, r := range s.ci.Task(s.task).Notices {
			outcomes = append(outcomes, r.To+" "+string(r.Outcome))
		}
		Equal(t, outcomes, []string{"follower delivered", "ci target_unavailable", "follower delivered", "checker delivered", "follower delivered", "follower delivered"})
	})
}

func TestAFreedPathIsToldOnceAndByMailIfItsNoticeFails(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		prompt, late := start(s.Agent("prompt", api.Writer), "p", local.Machine(), sound), start(s.Agent("late", api.Writer), "l", local.Machine(), sound)
		for _, m := range []*Member{prompt, late, s.ci} {
			Refused(m, api.PathReserve, api.PathReserveIn{Paths: []string{"release/notes.md"}}, api.PathReserved)
		}
		Do(s.worker, api.TaskRelease, api.TaskReasonIn{Task: s.task, Reason: "Later"})
		Equal(t, receive(prompt)[0].Condition.Text, "release/**")
		Do(late, api.SessionReport, api.SessionEvent{Moment: api.MomentEnd})

		Equal(t, prompt.Told(), []api.Reason{api.ReasonNotice})
		Equal(t, s.WithToken(late.Token).Told(), []api.Reason{api.ReasonPathFreed})
		Equal(t, s.ci.Told(), []api.Reason{api.ReasonGateOpened, api.ReasonPathFreed})
	})
}

func TestAClearedGateEndsTheWaitOfAnAgentWithNoSession(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		waiting, absent := s.Agent("waiting", api.Writer), s.Agent("absent", api.Writer)
		s.grant(waiting.Handle, s.gate, 0)
		s.grant(absent.Handle, s.gate, 0)
		ended := waiting.StartWaiter(api.InboxWaitIn{})
		s.clear()
		Equal(t, (<-ended).Outcome, api.WaitMail)
		Equal(t, [][]api.Reason{waiting.Told(), absent.Told()}, [][]api.Reason{{api.ReasonGateCleared}, nil})
	})
}
