package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

var (
	first, second = strings.Repeat("a", 40), strings.Repeat("b", 40)
	cited         = []string{"pr:Acme/Shop#4@aaaaaaa"}
)

func finish(m *Member, task int64, evidence []string) api.Task {
	m.Take(task)
	return Do(m, api.TaskDone, api.TaskDoneIn{Task: task, Result: "In the pull request", Evidence: evidence}).Task
}

func TestAMovedHeadVoidsConfirmationsAndTellsTheCheckers(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Confirmations: new(2)})
		doer, a, b := team.Agent("doer", api.Writer), team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		task := doer.Add("Fix it")
		finish(doer, task, cited)
		a.Confirm(task)
		team.MoveHead("acme/shop", 4, first)
		team.MoveHead("acme/shop", 5, second)
		team.MoveHead("acme/other", 4, second)
		Equal(t, a.Task(task).Confirmations, 1)

		team.MoveHead("acme/shop", 4, second)
		team.MoveHead("acme/shop", 4, second)
		got := a.Task(task)
		Equal(t, []any{got.State, got.Confirmations, len(got.Checks)}, []any{api.TaskIsDone, 0, 0})
		Equal(t, got.Drift, []api.Drift{{Evidence: cited[0], Head: second, At: team.Now()}})
		Equal(t, a.Told(), []api.Reason{api.ReasonCheckVoided})
		Equal(t, doer.Told(), []api.Reason{api.ReasonEvidenceDrifted})
		Equal(t, b.Confirm(task).State, api.TaskIsDone)

		Do(a, api.TaskReject, api.TaskRejectIn{Task: task, Reason: "Cite the new head"})
		Equal(t, finish(doer, task, []string{"pr:acme/shop#4@" + second}).Drift, nil)
		a.Confirm(task)
		team.MoveHead("acme/shop", 4, second)
		Equal(t, b.Confirm(task).State, api.TaskAccepted)
	})
}

func TestDriftShowsOnAnAcceptedTaskAndAClearedGate(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		doer, checker, ci := team.Agent("doer", api.Writer), team.Agent("checker", api.Writer), team.Agent("ci", api.Writer)
		task := doer.Add("Fix it")
		finish(doer, task, cited)
		checker.Confirm(task)
		gate := Do(ci, api.GateOpen, api.GateOpenIn{Title: "Green"}).Gate.Number
		Do(ci, api.GateClear, api.GateClearIn{Gate: gate, Evidence: cited})

		team.MoveHead("acme/shop", 4, second)
		drift := []api.Drift{{Evidence: cited[0], Head: second, At: team.Now()}}
		accepted, cleared := doer.Task(task), Do(ci, api.GateGet, api.GateIn{Gate: gate}).Gate
		Equal(t, []any{accepted.State, len(accepted.Checks), accepted.Drift}, []any{api.TaskAccepted, 1, drift})
		Equal(t, []any{cleared.State, cleared.Drift}, []any{api.GateCleared, drift})
		Equal(t, Do(doer, api.TaskList, api.TaskListIn{}).Items[0].Drift, drift)
		for _, m := range []*Member{doer, checker, ci} {
			Equal(t, slices.Contains(m.Told(), api.ReasonEvidenceDrifted), true)
		}

		team.MoveHead("acme/shop", 4, first)
		Equal(t, doer.Task(task).Drift, nil)
		Equal(t, Do(ci, api.GateList, api.GateListIn{}).Items[0].Drift, nil)
	})
}

func TestAResultThatCitesAFormerHeadHasDriftedFromTheStart(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		doer := team.Agent("doer", api.Writer)
		team.MoveHead("acme/shop", 4, first)
		team.MoveHead("acme/shop", 4, second)
		Equal(t, finish(doer, doer.Add("Old"), cited).Drift[0].Head, second)
		Equal(t, finish(doer, doer.Add("Newer than the forge's report"), []string{"pr:acme/shop#4@ccccccc"}).Drift, nil)
	})
}
