package task

import (
	"slices"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// Delete erases a task that was never taken, everywhere that its text is kept.
func Delete(c *core.Call, in *api.TaskReasonIn) (api.TaskOut, error) {
	t, err := Load(c, in.Task)
	if err == nil {
		err = t.mayDelete(c)
	}
	if err != nil {
		return api.TaskOut{}, err
	}
	assignee := t.Assignee
	t.relink(c, api.TaskWords{})
	t.State, t.TaskWords = api.TaskDeleted, api.TaskWords{Priority: t.Priority}
	for _, table := range []string{"task_revisions", "task_entries"} {
		journal.Erase(c, store.Column[int64](c.Tx, `SELECT event FROM `+table+` WHERE space = ? AND task = ?`, c.Space, t.Number)...)
	}
	c.Exec(`UPDATE task_revisions SET words = ?, body = '' WHERE space = ? AND task = ?`, store.JSON(t.TaskWords), c.Space, t.Number)
	c.Exec(`DELETE FROM task_entries WHERE space = ? AND task = ?`, c.Space, t.Number)
	search.Remove(c, search.Tasks, t.Number)
	inbox.EraseTask(c, t.Number)
	t.note(c, api.EntryDeleted, in.Reason)
	Save(c, t)
	t.tell(c, api.ReasonTaskDeleted, in.Reason, assignee)

	out := t.answer(c)
	erased, err := json.Marshal(out)
	c.EraseReplays(t.subject(), erased)
	return out, err
}

func (t *Task) mayDelete(c *core.Call) error {
	byAnother := func(e api.TaskEntry) bool { return e.Author != c.Me() }
	switch {
	case t.State == api.TaskDeleted:
		return api.Errorf(api.TaskNotOpen, "task %d is already deleted", t.Number).WithFix("Nothing is left to erase.").With("state", t.State)
	case !c.Caller.Role.AtLeast(api.Admin) && (string(t.CreatedBy) != c.Me() || slices.ContainsFunc(t.entries(c, 1), byAnother)):
		return api.Errorf(api.Denied, "task %d can be deleted only by an admin, or by its adder if nobody else has edited it", t.Number).
			WithFix("Ask an admin or the owner, %s.", c.Info.Owner)
	case t.LastHolder != "":
		return api.Errorf(api.TaskTaken, "task %d has been taken, so its record stays", t.Number).WithFix("Close it with `task.retire`.")
	}
	var dependants []int64
	for _, d := range linkedTo(c, linkAfter, t.Number) {
		dependants = append(dependants, d.Number)
	}
	if len(dependants) > 0 {
		return api.Errorf(api.TaskWaitedOn, "task %d is a prerequisite of %s", t.Number, numbered(dependants)).
			WithFix("Change those first, or close this one with `task.retire`.").With("dependants", dependants)
	}
	return newGraph(c).keepApprovals(t, t.WaitsForGates)
}
