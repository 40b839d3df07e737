package task

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
)

// Advanced is called when a task has become done or accepted, with the unclosed
// tasks that come after it. Notices, which rank above tasks, set it.
var Advanced = func(_ *core.Call, _ *Task, _ []*Task) {}

// Worker is the member who holds the task or is to take it, or "".
func (t *Task) Worker() string { return cmp.Or(string(t.Holder), t.Assignee) }

// Dependants loads the unclosed tasks that come after the task.
func (t *Task) Dependants(c *core.Call) []*Task { return linkedTo(c, linkAfter, t.Number) }

// Rejecters lists the members who sent an earlier result back, and so wait for this one.
func (t *Task) Rejecters(c *core.Call) (handles []string) {
	if t.Rejections == 0 {
		return nil
	}
	for _, e := range t.entries(c, 1) {
		if e.Kind == api.EntryRejected {
			handles = append(handles, e.Author)
		}
	}
	return handles
}
