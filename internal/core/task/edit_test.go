package task_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"rota/api"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

func entry(key string, after ...api.TaskRef) api.PlanEntry {
	return api.PlanEntry{Key: key, NewTask: api.NewTask{Title: "Task " + key, After: after}}
}

func TestAPlanIsAddedWholeOrNotAtAll(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		var plan api.TaskPlanIn
		for i := range 1999 {
			plan.Tasks = append(plan.Tasks, entry(fmt.Sprint("k", i), api.TaskRef(fmt.Sprint("k", i+1))))
		}
		plan.Tasks = append(plan.Tasks, entry("k1999", "nowhere"))
		before := team.Events()
		Contains(t, Refused(team.Owner, api.TaskPlan, plan, api.TaskAfterInvalid).Message, "tasks[1999]", `"k1999"`, `"nowhere"`)

		plan.Tasks[1999] = entry("k1999", "k1997")
		Equal(t, Refused(team.Owner, api.TaskPlan, plan, api.TaskAfterInvalid).Details["path"], any([]any{"k1997", "k1998", "k1999", "k1997"}))
		plan.Tasks[1999] = api.PlanEntry{Key: "k1999"}
		Contains(t, Refused(team.Owner, api.TaskPlan, plan, api.Invalid).Message, "tasks[1999].title")
		plan.Tasks[1999] = entry("k0")
		Contains(t, Refused(team.Owner, api.TaskPlan, plan, api.Invalid).Message, "tasks[1999]", "twice")

		plan.Tasks[1999], plan.DryRun = entry("k1999"), true
		Equal(t, len(Do(team.Owner, api.TaskPlan, plan).Tasks), 2000)
		Equal(t, team.Events(), before)

		plan.DryRun = false
		Equal(t, Do(team.Owner, api.TaskPlan, plan).Tasks[0], api.PlannedTask{Key: "k0", Number: 1})
		Equal(t, team.Owner.Next().Task.Number, 2000)
	})
}

func TestTheTaskLimitCountsOnlyUnacceptedTasks(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{TaskLimit: new(1), Confirmations: new(0)})
		team.Owner.Add("First")
		Refused(team.Owner, api.TaskAdd, api.NewTask{Title: "Second"}, api.TaskLimit)
		team.Owner.Finish(1)
		Equal(t, team.Owner.Add("Second"), 2)
	})
}

func TestTheSecondEditFromOneRevisionIsRefused(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		lead := team.Agent("lead", api.Coordinator)
		n := lead.Add("Parser")
		Do(lead, api.TaskChange, api.TaskChangeIn{Task: n, Revision: 1, Reason: "Clearer", Title: "JSON parser"})
		Refused(team.Owner, api.TaskChange, api.TaskChangeIn{Task: n, Revision: 1, Reason: "Mine", Title: "YAML parser"}, api.TaskChanged)

		task := Do(lead, api.TaskGet, api.TaskGetIn{Task: n, History: true}).Task
		Equal(t, task.Title, "JSON parser")
		Equal(t, task.Revisions[0].Title, "Parser")
		Equal(t, task.History[0].Text, "Clearer")
	})
}

func TestAHolderCannotFinishARevisionThatItHasNotSeen(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a := team.Agent("a", api.Writer)
		n := a.Add("Parser")
		change := api.TaskChangeIn{Task: n, Revision: 1, Reason: "Stricter", Criteria: []string{"Rejects NUL"}}
		a.Take(n)
		Refused(a, api.TaskChange, change, api.Denied)
		Do(team.Owner, api.TaskChange, change)
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskChanged})

		done := api.TaskDoneIn{Task: n, Result: "Done"}
		Contains(t, fmt.Sprint(Refused(a, api.TaskDone, done, api.TaskChanged).Details["quote"]), "+criterion: Rejects NUL")
		Equal(t, a.Next().ChangedSinceClaim, true)
		Refused(a, api.TaskDone, done, api.TaskChanged)
		done.Revision = 2
		Do(a, api.TaskDone, done)

		change.Revision = 2
		Refused(team.Owner, api.TaskChange, change, api.TaskNotOpen)
	})
}

func TestDependantsOfARetiredTaskWaitForItsSuccessors(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		o, a := team.Owner, team.Agent("a", api.Writer)
		base := o.Add("Base")
		middle := o.Add("Middle", base)
		top := o.Add("Top", middle)
		retire := api.TaskRetireIn{Task: middle, Reason: "Split", Replacements: []api.PlanEntry{entry("x", api.TaskNumber(top))}}
		Refused(a, api.TaskRetire, retire, api.Denied)
		Refused(o, api.TaskRetire, retire, api.TaskAfterInvalid)

		retire.Replacements = []api.PlanEntry{entry("x"), entry("y", "x")}
		Do(o, api.TaskRetire, retire)
		Equal(t, o.Task(top).WaitsFor, []int64{base, 4, 5})
		Refused(o, api.TaskAdd, entry("z", api.TaskNumber(middle)).NewTask, api.TaskAfterInvalid)

		a.Finish(base)
		retired := Do(o, api.TaskRetire, api.TaskRetireIn{Task: base, Reason: "Not needed"}).Task
		Equal(t, retired.Result.Text, "Done by a")
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskRetired})
		Equal(t, Do(o, api.Status, api.None{}).Tasks, api.TaskCounts{Open: 3, Ready: 1, Retired: 2})
	})
}

func TestExistingTasksCanTakeARetiredOnesPlace(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		planner := team.Agent("planner", api.Coordinator)
		base := planner.Add("Base")
		old := planner.Add("Old", base)
		twin, follower, top := planner.Add("Twin"), planner.Add("Follower", old), planner.Add("Top", old)
		last, finished := planner.Add("Last", top), planner.Add("Finished")
		planner.Finish(finished)
		approval := Do(planner, api.GateOpen, api.GateOpenIn{Title: "Ship it", Kind: api.Approval, Task: old}).Gate.Number
		by := func(numbers ...int64) api.TaskRetireIn {
			in := api.TaskRetireIn{Task: old, Reason: "Added twice"}
			for _, n := range numbers {
				in.ReplacedBy = append(in.ReplacedBy, api.TaskNumber(n))
			}
			return in
		}
		Refused(planner, api.TaskRetire, by(99), api.NotFound)
		Refused(planner, api.TaskRetire, by(old), api.TaskAfterInvalid)
		Refused(planner, api.TaskRetire, by(last), api.TaskAfterInvalid)
		Refused(planner, api.TaskRetire, by(finished), api.TaskNotOpen) // it could not wait on the approval

		notes := Do(planner, api.TaskRetire, by(twin, follower)).Task.Notes
		Equal(t, notes[len(notes)-1].Replacements, []int64{twin, follower})
		for task, want := range map[int64][]int64{twin: nil, follower: {base}, top: {base, twin, follower}} {
			got := planner.Task(task)
			Equal(t, [][]int64{got.WaitsFor, got.WaitsForGates}, [][]int64{want, {approval}})
		}
	})
}

func TestWhatCannotBeDeleted(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Coordinator)
		taken, base := a.Add("Taken"), a.Add("Base")
		edited := a.Add("Edited", base)
		a.Take(taken)
		Do(a, api.TaskRelease, api.TaskReasonIn{Task: taken, Reason: "No"})
		Do(b, api.TaskChange, api.TaskChangeIn{Task: edited, Revision: 1, Reason: "Sooner", Priority: new(0)})

		Refused(a, api.TaskDelete, api.TaskReasonIn{Task: taken, Reason: "Oops"}, api.TaskTaken)
		Refused(a, api.TaskDelete, api.TaskReasonIn{Task: base, Reason: "Oops"}, api.TaskWaitedOn)
		Refused(a, api.TaskDelete, api.TaskReasonIn{Task: edited, Reason: "Oops"}, api.Denied)
		Refused(b, api.TaskDelete, api.TaskReasonIn{Task: edited, Reason: "Oops"}, api.Denied)
		Do(team.Owner, api.TaskDelete, api.TaskReasonIn{Task: edited, Reason: "Oops"})
		Do(a, api.TaskDelete, api.TaskReasonIn{Task: base, Reason: "Oops"})
		Equal(t, a.Add("The numbers stay used"), 4)
	})
}

func TestDeletingATaskErasesItsTextEverywhere(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		const secret = "zq7hunter2zq7"
		o, a := team.Owner, team.Agent("a", api.Writer)
		input, err := json.Marshal(api.NewTask{Title: secret, Body: secret, Tags: []string{secret}, Assignee: "a"})
		Must(t, err)
		add := api.Request{Operation: api.TaskAdd.Name, Input: input, IdempotencyKey: "first"}
		_, err = o.Do(t.Context(), add)
		Must(t, err)
		Do(o, api.TaskChange, api.TaskChangeIn{Task: 1, Revision: 1, Reason: secret, Criteria: []string{secret}})
		Equal(t, Do(o, api.Search, api.SearchIn{Q: secret}).Total, 1)

		Do(o, api.TaskDelete, api.TaskReasonIn{Task: 1, Reason: "It held a password"})
		replayed, err := o.Do(t.Context(), add)
		Must(t, err)
		visible, err := json.Marshal([]any{
			string(replayed.Output), Do(o, api.TaskGet, api.TaskGetIn{Task: 1, History: true}), Do(o, api.Search, api.SearchIn{Q: secret}),
			Do(a, api.InboxList, api.InboxListIn{}), Do(o, api.EventList, api.EventListIn{}), Do(o, api.TaskList, api.TaskListIn{State: api.TaskDeleted}),
		})
		Must(t, err)
		Equal(t, bytes.Contains(visible, []byte(secret)), false)
		Equal(t, Do(o, api.TaskList, api.TaskListIn{}).Total, 0)

		if team.Server.Close(); team.Config.DB == "sqlite" {
			file, err := os.ReadFile(team.Config.Home.Path(local.DatabaseFile))
			Must(t, err)
			Equal(t, bytes.Contains(file, []byte(secret)), false)
		}
	})
}

func TestEveryPageHasTheTrueTotalAndACursor(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		var plan api.TaskPlanIn
		for i := range 233 {
			plan.Tasks = append(plan.Tasks, api.PlanEntry{NewTask: api.NewTask{Title: fmt.Sprint("Task ", i), Body: "Thirty bytes of body, or so it is"}})
		}
		Do(team.Owner, api.TaskPlan, plan)
		team.Owner.Finish(60)

		var seen int64
		for in, more := (api.TaskListIn{}), true; more; {
			page := Do(team.Owner, api.TaskList, in)
			Equal(t, page.Total, 233)
			Equal(t, page.Cursor == "", false)
			for _, task := range page.Items {
				seen++
				Equal(t, task.Number, seen)
			}
			in.After, more = api.Cursor(page.Cursor), page.More
		}
		Equal(t, seen, 233)

		cheap := Do(team.Owner, api.TaskList, api.TaskListIn{Reading: api.Reading{Budget: 40, Detail: api.Full}})
		Equal(t, len(cheap.Items), 3)
		Equal(t, cheap.More, true)
		Equal(t, Do(team.Owner, api.TaskGet, api.TaskGetIn{Task: 1, Reading: api.Reading{Budget: 4}}).Task.Shortened, true)
	})
}
