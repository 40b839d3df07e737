package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	for _, op := range []*api.Spec{api.TaskAdd.Spec, api.TaskChange.Spec, api.TaskDelete.Spec, api.TaskDefer.Spec, api.TaskResume.Spec, api.TaskHandoff.Spec} {
		show(api.Op[any, api.TaskOut]{Spec: op}, func(t *Text, out api.TaskOut) { t.taskState(&out.Task) })
	}
	for _, op := range []*api.Spec{api.TaskDone.Spec, api.TaskConfirm.Spec, api.TaskPass.Spec, api.TaskRelease.Spec} {
		show(api.Op[any, api.TaskOut]{Spec: op}, func(t *Text, out api.TaskOut) {
			t.taskState(&out.Task)
			t.callNext()
		})
	}
	show(api.TaskProgress, func(t *Text, out api.TaskOut) { t.Line("Noted on task %d.", out.Task.Number) })
	show(api.TaskReject, func(t *Text, out api.TaskRejectOut) {
		t.Heading("Task %d, revision %d: rejected, so it is again %s.", out.Task.Number, out.Task.Revision, t.standing(&out.Task))
		if len(out.Voided) > 0 {
			t.Line("The confirmations of %s are void.", strings.Join(out.Voided, ", "))
		}
		t.callNext()
	})
	show(api.TaskRetire, func(t *Text, out api.TaskRetireOut) {
		t.taskState(&out.Task)
		t.planned("Added as its successors:", out.Replacements)
	})
	show(api.TaskPlan, func(t *Text, out api.TaskPlanOut) {
		if out.DryRun {
			t.planned("The plan is sound. Nothing was written; it would add", out.Tasks)
		} else {
			t.planned("Added", out.Tasks)
		}
	})
	show(api.TaskGet, func(t *Text, out api.TaskOut) {
		t.taskState(&out.Task)
		t.task(&out.Task)
	})
	show(api.TaskList, func(t *Text, page api.List[api.Task]) { list(t, page, "tasks", t.taskRow) })
}

func (t *Text) callNext() {
	if !t.Person {
		t.Then("Call `next`.")
	}
}

func (t *Text) planned(lead string, tasks []api.PlannedTask) {
	switch len(tasks) {
	case 0:
	case 1:
		t.Line("%s task %d.", lead, tasks[0].Number)
	default:
		t.Line("%s tasks %d to %d, in the order given.", lead, tasks[0].Number, tasks[len(tasks)-1].Number)
	}
}

func (t *Text) taskState(task *api.Task) {
	t.Heading("Task %d, revision %d: %s.", task.Number, task.Revision, t.standing(task))
}

// standing says where a task is and, if it is not ready, what it waits for.
func (t *Text) standing(task *api.Task) string {
	facts := []string{string(task.State)}
	add := func(applies bool, format string, args ...any) {
		if applies {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	switch {
	case task.Ready:
		facts[0] = "ready"
	case task.Holder != "":
		facts[0] = "claimed by " + string(task.Holder)
	case task.State == api.TaskIsDone:
		facts[0] = "done by " + task.Doer
		add(task.Upkeep == "", "awaits a check")
		add(task.Confirmations > 0, "has %s", plural(task.Confirmations, "confirmation"))
	case task.Review == api.ReviewImported:
		facts[0] += " (imported, not checked here)"
	case task.Review != "":
		facts[0] += " (" + strings.Replace(words(task.Review), "self ", "self-", 1) + ")"
	}
	add(len(task.Drift) > 0, "evidence drifted")
	add(task.Upkeep != "", "upkeep")
	add(task.Assignee != "" && task.State == api.TaskOpen, "for %s", task.Assignee)
	add(task.OfferedTo != "", "offered to %s", task.OfferedTo)
	add(len(task.WaitsFor) > 0, "waits for %s", numbers(task.WaitsFor))
	add(len(task.WaitsForGates) > 0, "waits for gate %s", numbers(task.WaitsForGates))
	add(task.Deferred && task.DeferredUntil.IsZero(), "deferred")
	add(!task.DeferredUntil.IsZero(), "deferred until %s", t.when(task.DeferredUntil))
	return strings.Join(facts, ", ")
}

func (t *Text) taskRow(task api.Task) {
	t.Row(api.Quote{Byline: task.Byline, Text: task.Title}, number(task.Number), fmt.Sprint("p", task.Priority), t.cell(t.standing(&task)))
	if task.Body != "" {
		t.Fenced(task.Body)
	}
	t.Items("Criteria", task.Criteria)
}

// task writes all that is known of a task but its state.
func (t *Text) task(task *api.Task) {
	if task.Upkeep != "" {
		// A chore's words are rota's own template.
		for line := range strings.SplitSeq(task.Title+"\n"+task.Body, "\n") {
			t.Line("%s", line)
		}
	} else {
		t.taskWords(&task.TaskWords)
	}
	if task.Source != "" {
		t.Quote("Imported from", api.Quote{Text: task.Source})
	}
	if task.Lapses > 0 {
		t.Line("Its claim has lapsed %s.", plural(task.Lapses, "time"))
	}
	if task.History != nil || task.Revisions != nil {
		t.history(task)
	} else {
		t.latest(task)
	}
	t.drift(task.Drift)
	t.taskGates(task.GateStates)
	t.noticeReceipts(task.Notices)
	if task.Shortened {
		t.Line("Text was cut to fit the budget.")
	}
}

func (t *Text) taskWords(w *api.TaskWords) {
	t.Quote(fmt.Sprintf("Priority %d task", w.Priority), api.Quote{Byline: w.Byline, Text: strings.TrimSpace(w.Title + "\n" + w.Body)})
	t.Items("Criteria", w.Criteria)
	t.Items("Paths", w.Paths)
	t.Quote("Tags", api.Quote{Text: strings.Join(w.Tags, ", ")})
	if len(w.After) > 0 {
		t.Line("After: %s", numbers(w.After))
	}
	if len(w.IndependentOf) > 0 {
		t.Line("Independent of: %s", numbers(w.IndependentOf))
	}
}

func (t *Text) latest(task *api.Task) {
	if task.NotesOmitted > 0 {
		t.Line("%d earlier notes: %s", task.NotesOmitted, t.Call(api.TaskGet.Spec, "task", task.Number, "history", true))
	}
	newest := len(task.Notes)
	for i, e := range task.Notes {
		if e.Kind == api.EntryResult && task.Result == nil {
			newest = i
		}
	}
	for i, e := range task.Notes {
		if e.Kind == api.EntryResult && i < newest {
			e.Checkout = api.Checkout{} // where the work is has been said since
		}
		t.entry(&e, "Earlier result")
	}
	if task.Result != nil {
		t.entry(task.Result, "Result")
	}
	for _, e := range task.Checks {
		t.entry(&e, "")
	}
}

func (t *Text) history(task *api.Task) {
	for _, e := range task.History {
		t.entry(&e, "Result")
	}
	for _, r := range task.Revisions {
		if r.Revision != task.Revision {
			t.Heading("Revision %d, of %s:", r.Revision, t.when(r.At))
			t.taskWords(&r.TaskWords)
		}
	}
}

func (t *Text) entry(e *api.TaskEntry, resultLabel string) {
	label := strings.ToUpper(string(e.Kind[:1])) + string(e.Kind[1:])
	switch {
	case e.Kind == api.EntryResult:
		label = resultLabel
	case e.Kind == api.EntryChanged:
		label += fmt.Sprint(" to revision ", e.Revision)
	case e.Kind == api.EntryHandoff:
		label += " to " + e.Member
	case e.Kind == api.EntryLapsed:
		label = "The claim of " + e.Member + " lapsed"
	case e.Member != "":
		label += " from " + e.Member
	case e.Method != "":
		label += " (" + e.Method + " it)"
	case len(e.Replacements) > 0:
		label += " in favour of " + numbers(e.Replacements)
	}
	if label = t.when(e.At) + " " + label; e.Text == "" {
		t.Line("%s%s.", label, by(e.Byline))
	}
	t.Quote(label, e.Quote)
	t.Items("Verified", e.Verified)
	t.Items("Assumed", e.Assumed)
	where := e.Evidence
	for _, part := range [][2]string{{"commit:", e.Commit}, {"branch ", e.Branch}, {"worktree ", e.Worktree}} {
		if part[1] != "" {
			where = append(where, part[0]+part[1])
		}
	}
	if e.Kind == api.EntryLapsed {
		t.Items("Look for its work so far in", where)
	} else {
		t.Items("Evidence", where)
	}
	if e.Diff != "" {
		t.Line("Uncommitted changes: %s", t.Call(api.AttachmentGet.Spec, "sha256", e.Diff))
	}
}
