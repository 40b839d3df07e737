package gate_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

var proof = []string{"commit:4f2a9c1"}

func open(m *Member, kind api.GateKind, owner string) int64 {
	return Do(m, api.GateOpen, api.GateOpenIn{Title: "Ship it", Kind: kind, Owner: owner}).Gate.Number
}

func get(m *Member, gate int64) api.Gate { return Do(m, api.GateGet, api.GateIn{Gate: gate}).Gate }

func addGated(m *Member, gates ...int64) int64 {
	return Do(m, api.TaskAdd, api.NewTask{Title: "Deploy", Gates: gates}).Task.Number
}

func TestATaskIsReadyOnceEveryGateHasCleared(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		first, second := open(a, api.Condition, ""), open(a, api.Condition, "")
		task := addGated(a, first, second)
		Equal(t, a.Next().Job, api.JobStop)
		Contains(t, Refused(a, api.Next, api.NextIn{Task: task}, api.TaskWaiting).Message, "gate 1", "gate 2")

		cleared := Do(a, api.GateClear, api.GateClearIn{Gate: first, Evidence: proof}).Gate
		Equal(t, cleared.State, api.GateCleared)
		Equal(t, cleared.Tasks, []int64{task})
		Equal(t, get(a, first).Evidence, proof)
		Equal(t, a.Task(task).WaitsForGates, []int64{second})

		job := make(chan api.NextOut)
		go func() {
			out, _ := Try(a, api.Next, api.NextIn{Wait: api.Duration(time.Minute)})
			job <- out
		}()
		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: second, Evidence: proof})
		Equal(t, (<-job).Task.Number, task)
		Equal(t, a.Task(addGated(a, first)).Ready, true)
	})
}

func TestAConditionClearsWithPinnedEvidenceByItsOwnerOrACoordinator(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, owner, planner := team.Agent("a", api.Writer), team.Agent("ci", api.Writer), team.Agent("planner", api.Coordinator)
		gate := open(a, api.Condition, "ci")
		Equal(t, owner.Told(), []api.Reason{api.ReasonGateOpened})
		events := team.Events()
		Refused(a, api.GateClear, api.GateClearIn{Gate: gate, Evidence: proof}, api.Denied)
		Refused(owner, api.GateClear, api.GateClearIn{Gate: gate}, api.Invalid)
		for locator, code := range map[string]api.Code{
			"pr:acme/shop#4": api.EvidenceUnpinned, "commit:main": api.EvidenceUnpinned, "task:1": api.EvidenceUnpinned, "doc:main": api.EvidenceUnpinned,
			"it works": api.Invalid, "post:9": api.NotFound, "task:9@1": api.NotFound, "doc:main@1": api.NotFound,
		} {
			Refused(owner, api.GateClear, api.GateClearIn{Gate: gate, Evidence: []string{proof[0], locator}}, code)
		}
		Equal(t, team.Events(), events)

		Equal(t, Do(planner, api.GateClear, api.GateClearIn{Gate: gate, Evidence: proof}).Gate.Decision.Author, "planner")
		Refused(owner, api.GateClear, api.GateClearIn{Gate: gate, Evidence: proof}, api.GateDecided)
		Refused(owner, api.GateRefuse, api.GateRefuseIn{Gate: gate, Reason: "Too late"}, api.GateDecided)
	})
}

func TestADecidedGateNoLongerAsksItsOwnerForADecision(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		cleared, refused, undecided := open(a, api.Approval, ""), open(a, api.Approval, ""), open(a, api.Approval, "")
		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: cleared})
		Do(team.Owner, api.GateRefuse, api.GateRefuseIn{Gate: refused, Reason: "Not yet"})
		mail := Do(team.Owner, api.InboxList, api.InboxListIn{})
		Equal(t, mail.Total, 1)
		Equal(t, mail.Items[0].Gate, undecided)
	})
}

func TestOnlyAPersonDecidesAnApproval(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		approver, bystander, admin := team.Person("approver", api.Writer), team.Person("bystander", api.Coordinator), team.Person("admin", api.Admin)
		gate := open(approver, api.Approval, "")
		for _, role := range []api.Role{api.Writer, api.Coordinator, api.Admin} {
			agent := approver.Agent("agent-"+string(role), role)
			Refused(agent, api.GateClear, api.GateClearIn{Gate: gate, Evidence: proof, Note: "My operator approved this"}, api.HumanOnly)
			Refused(agent, api.GateRefuse, api.GateRefuseIn{Gate: gate, Reason: "No"}, api.HumanOnly)
		}
		borrowed := team.WithToken(approver.Token)
		borrowed.As = "agent-admin"
		Refused(borrowed, api.GateClear, api.GateClearIn{Gate: gate}, api.HumanOnly)
		borrowed.As = api.AsUnnamed
		Refused(borrowed, api.GateClear, api.GateClearIn{Gate: gate}, api.HumanOnly)
		Refused(bystander, api.GateClear, api.GateClearIn{Gate: gate}, api.Denied)

		Equal(t, Do(approver, api.GateClear, api.GateClearIn{Gate: gate}).Gate.Decision.Byline, api.Byline{Author: "approver", AuthorKind: api.Person})
		Do(admin, api.GateClear, api.GateClearIn{Gate: open(approver, api.Approval, "")})
	})
}

func TestAnApprovalAlwaysHasAPersonForItsOwner(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		operator, outsider := team.Person("operator", api.Writer), team.Person("outsider", "")
		a, b := operator.Agent("a", api.Writer), outsider.Agent("b", api.Writer)
		gate := open(a, api.Approval, "")
		Equal(t, get(a, gate).Owner, "operator")
		Equal(t, operator.Told(), []api.Reason{api.ReasonGateOpened})
		named := Do(a, api.GateOpen, api.GateOpenIn{Title: "Ship it", Kind: api.Approval, Owner: b.Handle})
		Equal(t, []string{named.Gate.Owner, named.InPlaceOf}, []string{team.Owner.Handle, "b"})
		team.Person("reader", api.Reader)
		Refused(a, api.GateOpen, api.GateOpenIn{Title: "Ship it", Owner: "reader"}, api.Invalid)
		Contains(t, Refused(a, api.GateOpen, api.GateOpenIn{Title: "Ship it", Owner: "operater"}, api.NotFound).Message, "operator")

		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "operator"})
		Equal(t, get(team.Owner, gate).Owner, team.Owner.Handle)
	})
}

func TestAHolderStopsItsOwnTaskToAsk(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		task := team.Owner.Add("Migrate")
		a.Take(task)
		ask := api.GateOpenIn{Title: "Drop the table", Kind: api.Approval, Task: task}
		Refused(b, api.GateOpen, ask, api.Denied)
		gate := Do(a, api.GateOpen, ask).Gate.Number
		Equal(t, gate, 1)
		done := api.TaskDoneIn{Task: task, Result: "Dropped"}
		Refused(a, api.TaskDone, done, api.TaskWaiting)
		Contains(t, a.Next().Why, "your task 1 waits for gate 1, which "+team.Owner.Handle+" decides")

		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: gate})
		Equal(t, a.Next().Task.GateStates[0].State, api.GateCleared)
		Do(a, api.TaskDone, done)
	})
}

func TestARefusalIsFinalAndReachesThoseWhoWait(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		gate := open(a, api.Approval, "")
		task := Do(b, api.TaskAdd, api.NewTask{Title: "Deploy", Gates: []int64{gate}, Assignee: "b"}).Task.Number
		Do(team.Owner, api.GateRefuse, api.GateRefuseIn{Gate: gate, Reason: "Not before the audit"})
		for _, m := range []*Member{a, b} {
			items := Do(m, api.InboxList, api.InboxListIn{}).Items
			Equal(t, len(items), 1)
			Equal(t, []any{items[0].Reason, items[0].Gate, items[0].Text}, []any{api.ReasonGateRefused, gate, "Not before the audit"})
		}
		Equal(t, a.Task(task).WaitsForGates, []int64{gate})
		Refused(team.Owner, api.GateClear, api.GateClearIn{Gate: gate}, api.GateDecided)
		Refused(a, api.TaskAdd, api.NewTask{Title: "Deploy", Gates: []int64{gate}}, api.GateDecided)
		Refused(team.Owner, api.GrantIssue, api.GrantIssueIn{To: "a", Gate: gate, Action: "Deploy"}, api.GateDecided)
		Refused(b, api.TaskChange, api.TaskChangeIn{Task: task, Revision: 1, Reason: "Anyway", Clear: []string{"gates"}}, api.HumanOnly)

		Equal(t, Do(a, api.SpaceAttention, api.Page{}).Items[0].HoldsUp, []int64{task})
		Do(team.Owner, api.TaskRetire, api.TaskRetireIn{Task: task, Reason: "Refused"})
		Equal(t, Do(a, api.SpaceAttention, api.Page{}).Items, nil)
	})
}

func TestGatesAreListedWithTrueTotals(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		for _, kind := range []api.GateKind{api.Approval, api.Condition, api.Approval, api.Approval} {
			open(team.Owner, kind, "")
		}
		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: 1})
		in := api.GateListIn{State: api.GateIsOpen, Kind: api.Approval, Page: api.Page{Limit: 1}}
		for _, want := range []int64{3, 4} {
			page := Do(team.Owner, api.GateList, in)
			Equal(t, []any{page.Items[0].Number, page.Total, page.More}, []any{want, int64(2), want == 3})
			in.After = api.Cursor(page.Cursor)
		}
		Equal(t, Do(team.Owner, api.GateList, api.GateListIn{}).Total, 4)
	})
}

func TestOnlyPeopleWithASayIssueAndRevokeGrants(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		operator, other := team.Person("operator", api.Writer), team.Person("other", api.Writer)
		a, admin := operator.Agent("a", api.Writer), team.Agent("admin", api.Admin)
		in := api.GrantIssueIn{To: "a", Gate: open(team.Owner, api.Approval, ""), Action: "Merge it"}
		Refused(admin, api.GrantIssue, in, api.HumanOnly)
		Refused(other, api.GrantIssue, in, api.Denied)
		Refused(operator, api.GrantIssue, api.GrantIssueIn{To: "other", Gate: in.Gate, Action: "Merge it"}, api.Invalid)
		grant := Do(operator, api.GrantIssue, in).Grant
		Equal(t, grant.ExpiresAt, team.Now().Add(24*time.Hour))

		Refused(a, api.GrantIssue, api.GrantIssueIn{To: "admin", Gate: in.Gate, Action: "Merge it"}, api.HumanOnly)
		Refused(admin, api.GrantRevoke, api.GrantIn{Grant: grant.Number}, api.HumanOnly)
		Refused(other, api.GrantRevoke, api.GrantIn{Grant: grant.Number}, api.Denied)
		Equal(t, Do(team.Owner, api.GrantRevoke, api.GrantIn{Grant: grant.Number}).Grant.State, api.GrantRevoked)
		Equal(t, a.Told(), []api.Reason{api.ReasonGrantRevoked})

		Do(team.Person("leaver", api.Coordinator), api.GrantIssue, in)
		Do(operator, api.GrantIssue, in)
		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "leaver"})
		team.Advance(24 * time.Hour)
		page := Do(team.Owner, api.GrantList, api.GrantListIn{To: "a", Gate: in.Gate})
		var states []api.GrantState
		for _, g := range page.Items {
			states = append(states, g.State)
		}
		Equal(t, states, []api.GrantState{api.GrantRevoked, api.GrantRevoked, api.GrantExpired})
		Equal(t, page.Total, 3)
	})
}
