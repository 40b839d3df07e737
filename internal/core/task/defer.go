package task

import (
	"time"

	"rota/api"
	"rota/internal/core"
)

// Defer parks a task. A claimed one stays with its holder.
func Defer(c *core.Call, in *api.TaskDeferIn) (api.TaskOut, error) {
	t, err := loadToPark(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	t.Deferred, t.DeferredUntil = true, time.Time{}
	if in.Until != "" {
		if t.DeferredUntil, err = c.When("until", in.Until); err != nil {
			return api.TaskOut{}, err
		}
		if !t.DeferredUntil.After(c.Now) {
			return api.TaskOut{}, api.Errorf(api.Invalid, "until is in the past").WithFix("Give a later time, or end a deferral with `task.resume`.").With("field", "until")
		}
	}
	t.note(c, api.EntryDeferred, in.Reason)
	Save(c, t)
	t.tell(c, api.ReasonTaskDeferred, in.Reason, string(t.Holder), t.Assignee)
	return t.answer(c), nil
}

// Resume ends a deferral early.
func Resume(c *core.Call, in *api.TaskIn) (api.TaskOut, error) {
	t, err := loadToPark(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	if t.Deferred {
		t.resume(c)
	}
	return t.answer(c), nil
}

func (t *Task) resume(c *core.Call) {
	t.Deferred, t.DeferredUntil = false, time.Time{}
	t.note(c, api.EntryResumed, "")
	Save(c, t)
}

// loadToPark admits the task's holder, and whoever may edit it.
func loadToPark(c *core.Call, number int64) (*Task, error) {
	t, err := Load(c, number)
	if err == nil {
		err = t.unfinished()
	}
	if err == nil && string(t.Holder) != c.Me() {
		err = t.mayEdit(c)
	}
	return t, err
}
