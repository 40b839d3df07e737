package notice_test

import (
	"testing"

	"rota/api"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

var proof = []string{"commit:4f2a9c1"}

// scene is an agent with a live session, whose task waits on a gate that ci owns.
type scene struct {
	*Team
	worker, ci *Member
	task, gate int64
}

func each(t *testing.T, test func(t *testing.T, s *scene)) {
	t.Helper()
	Each(t, func(t *testing.T, team *Team) {
		s := &scene{Team: team, worker: start(team.Agent("worker", api.Writer), "w1", local.Machine(), sound), ci: team.Agent("ci", api.Writer)}
		s.task = Do(team.Owner, api.TaskAdd, api.NewTask{Title: "Release", Paths: []string{"release/**"}}).Task.Number
		s.worker.Take(s.task)
		s.gate = Do(s.worker, api.GateOpen, api.GateOpenIn{Title: "Staging is green", Owner: "ci", Task: s.task}).Gate.Number
		test(t, s)
	})
}

var sound = api.SessionEvent{Moment: api.MomentStart, Receives: true, Workplace: api.Workplace{Bound: true, Host: "laptop", Dir: "/home/shop"}}

func start(m *Member, id, machine string, event api.SessionEvent) *Member {
	m = m.InSession(api.SessionRef{Harness: "claude", ID: id, Machine: machine, Use: api.SessionOpen})
	Do(m, api.SessionReport, event)
	return m
}

func (s *scene) clear(evidence ...string) api.Gate {
	if evidence == nil {
		evidence = proof
	}
	return Do(s.ci, api.GateClear, api.GateClearIn{Gate: s.gate, Evidence: evidence}).Gate
}

func (s *scene) grant(to string, gate int64, lasts api.Duration) api.Grant {
	return Do(s.Owner, api.GrantIssue, api.GrantIssueIn{To: to, Gate: gate, Action: "Tag the release", ExpiresIn: lasts}).Grant
}

// blocked is a true claim about the open gate.
func blocked(to, verify string) api.NoticeSendIn {
	return api.NoticeSendIn{To: to, Event: api.EventGateRemainsBlocked, Work: "gate:1", Verify: verify}
}

func outcome(m *Member, id int64) api.NoticeOutcome {
	return Do(m, api.NoticeGet, api.NoticeIn{Notice: id}).Notice.Outcome
}

func verify(m *Member, id int64) api.VerifyOut {
	return Do(m, api.NoticeVerify, api.NoticeVerifyIn{Notice: id})
}

// receive takes a session's mail as its hook does, and returns the notices among it.
func receive(m *Member) (notices []api.Notice) {
	for _, item := range m.Hook(api.MomentAfterTool).Mail.Items {
		Do(m, api.InboxConfirm, api.InboxConfirmIn{IDs: []int64{item.ID}, Route: api.RouteHook})
		if item.Envelope != nil {
			notices = append(notices, *item.Envelope)
		}
	}
	return notices
}

func events(notices []api.Notice) (all []api.NoticeEvent) {
	for _, n := range notices {
		all = append(all, n.Event)
	}
	return all
}
