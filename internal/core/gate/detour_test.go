package gate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestAnAgentCannotTakeAnApprovalOffATask(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin := team.Agent("admin", api.Admin)
		approval, condition := open(admin, api.Approval, ""), open(admin, api.Condition, "")
		task := addGated(admin, approval, condition)
		change := func(gates []int64, clear ...string) api.TaskChangeIn {
			return api.TaskChangeIn{Task: task, Revision: admin.Task(task).Revision, Reason: "The owner said so", Gates: gates, Clear: clear}
		}
		events := team.Events()
		Refused(admin, api.TaskChange, change([]int64{condition}), api.HumanOnly)
		Refused(admin, api.TaskChange, change([]int64{}), api.HumanOnly)
		Refused(admin, api.TaskChange, change(nil, "gates"), api.HumanOnly)
		Refused(admin, api.TaskDelete, api.TaskReasonIn{Task: task, Reason: "To add it again"}, api.HumanOnly)
		Refused(admin, api.TaskChange, change([]int64{approval, 9}), api.NotFound)
		Equal(t, team.Events(), events)

		Equal(t, Do(admin, api.TaskChange, change([]int64{approval})).Task.WaitsForGates, []int64{approval})
		Equal(t, Do(team.Owner, api.TaskChange, change(nil, "gates")).Task.Ready, true)
		Equal(t, get(admin, approval).Tasks, nil)
	})
}

func TestSuccessorsAndDependantsInheritAnApproval(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		planner := team.Agent("planner", api.Coordinator)
		approval, condition := open(planner, api.Approval, ""), open(planner, api.Condition, "")
		gated := addGated(planner, approval, condition)
		dependant := planner.Add("Announce", gated)
		middle := planner.Add("Verify", dependant)
		last := planner.Add("Celebrate", middle)
		waits := func(task int64) []int64 { return planner.Task(task).WaitsForGates }
		retire := func(task int64, successors ...api.PlanEntry) []api.PlannedTask {
			return Do(planner, api.TaskRetire, api.TaskRetireIn{Task: task, Reason: "Replanned", Replacements: successors}).Replacements
		}

		Do(planner, api.TaskChange, api.TaskChangeIn{Task: last, Revision: 1, Reason: "Not needed", Clear: []string{"after"}})
		Equal(t, waits(last), []int64{approval})
		indirect := retire(middle, api.PlanEntry{NewTask: api.NewTask{Title: "Verify again"}})[0].Number
		Equal(t, waits(indirect), []int64{approval})
		retire(gated)
		Equal(t, waits(dependant), []int64{approval})
		direct := retire(dependant, api.PlanEntry{NewTask: api.NewTask{Title: "Announce again"}})[0].Number
		Equal(t, waits(direct), []int64{approval})
		Equal(t, planner.Next().Job, api.JobStop)

		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: approval})
		Equal(t, Do(planner, api.TaskList, api.TaskListIn{Ready: new(true)}).Total, 3)
	})
}

func TestNoRunOfAnAgentsEditsFreesWorkFromAnApproval(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		admin, random := team.Agent("admin", api.Admin), rand.New(rand.NewPCG(6, 1))
		approval := open(admin, api.Approval, "")
		free := admin.Add("Unrelated")
		admin.Finish(free)
		team.Owner.Confirm(free)
		applied := map[string]int{}
		for step := range 120 {
			waiting := Do(admin, api.TaskList, api.TaskListIn{Ready: new(false)}).Items
			if len(waiting) < 2 {
				addGated(admin, approval)
				continue
			}
			pick := func() api.Task { return waiting[random.IntN(len(waiting))] }
			task, edit := pick(), []string{"add", "add", "add", "move", "clear", "delete", "replace", "retire"}[random.IntN(8)]
			change := api.TaskChangeIn{Task: task.Number, Revision: task.Revision, Reason: "Replanned"}
			retire := api.TaskRetireIn{Task: task.Number, Reason: "Replanned"}
			var err error
			switch edit {
			case "add":
				admin.Add(fmt.Sprint("Step ", step), task.Number)
			case "move":
				change.After = []api.TaskRef{api.TaskNumber([]int64{free, pick().Number}[random.IntN(2)])}
				_, err = Try(admin, api.TaskChange, change)
			case "clear":
				change.Clear = []string{"after", "gates"}
				_, err = Try(admin, api.TaskChange, change)
			case "delete":
				_, err = Try(admin, api.TaskDelete, api.TaskReasonIn{Task: task.Number, Reason: "Replanned"})
			case "replace":
				retire.Replacements = []api.PlanEntry{{NewTask: api.NewTask{Title: "Successor"}}}
				fallthrough
			case "retire":
				_, err = Try(admin, api.TaskRetire, retire)
			}
			if err == nil {
				applied[edit]++
			}
			Equal(t, Do(admin, api.TaskList, api.TaskListIn{Ready: new(true)}).Items, nil)
		}
		Equal(t, len(applied), 6)
		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: approval})
		Equal(t, Do(admin, api.TaskList, api.TaskListIn{Ready: new(true)}).Total > 0, true)
	})
}
