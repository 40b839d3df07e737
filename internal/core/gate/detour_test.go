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
		held := []int64{addGated(admin, approval), addGated(admin, approval)}
		pick := func() int64 { return held[len(held)-1-random.IntN(min(len(held), 8))] }
		applied := 0
		for step := range 150 {
			task := admin.Task(pick())
			change := api.TaskChangeIn{Task: task.Number, Revision: task.Revision, Reason: "Replanned"}
			var err error
			switch random.IntN(7) {
			case 0, 1:
				var out api.TaskOut
				if out, err = Try(admin, api.TaskAdd, api.NewTask{Title: fmt.Sprint("Step ", step), After: []api.TaskRef{api.TaskNumber(task.Number)}}); err == nil {
					held = append(held, out.Task.Number)
				}
			case 2:
				change.After = []api.TaskRef{api.TaskNumber([]int64{free, pick()}[random.IntN(2)])}
				_, err = Try(admin, api.TaskChange, change)
			case 3:
				change.Clear = []string{"after", "gates"}[:1+random.IntN(2)]
				_, err = Try(admin, api.TaskChange, change)
			case 4:
				_, err = Try(admin, api.TaskDelete, api.TaskReasonIn{Task: task.Number, Reason: "Replanned"})
			default:
				successors := []api.PlanEntry{{NewTask: api.NewTask{Title: "Successor"}}}[:min(1, random.IntN(4))]
				var out api.TaskRetireOut
				out, err = Try(admin, api.TaskRetire, api.TaskRetireIn{Task: task.Number, Reason: "Replanned", Replacements: successors})
				for _, s := range out.Replacements {
					held = append(held, s.Number)
				}
			}
			if err == nil {
				applied++
			}
			if step == 75 {
				admin.Finish(free)
				team.Owner.Confirm(free)
			}
			for _, ready := range Do(admin, api.TaskList, api.TaskListIn{Ready: new(true)}).Items {
				Equal(t, ready.Number, free)
			}
		}
		if applied < 50 {
			t.Fatalf("only %d edits were applied", applied)
		}
		Do(team.Owner, api.GateClear, api.GateClearIn{Gate: approval})
		Equal(t, Do(admin, api.TaskList, api.TaskListIn{Ready: new(true)}).Total > 0, true)
	})
}
