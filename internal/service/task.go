package service

import (
	"rota/api"
	"rota/internal/core/task"
	"rota/internal/importer"
)

func init() {
	handle(api.TaskAdd, task.Add)
	handle(api.TaskPlan, task.Plan)
	handle(api.TaskGet, getTask)
	handle(api.TaskList, task.List)
	handle(api.TaskProgress, task.Progress)
	handle(api.TaskConfirm, task.Confirm)
	handle(api.TaskReject, task.Reject)
	handle(api.TaskPass, task.Pass)
	handle(api.TaskChange, task.Change)
	handle(api.TaskRetire, task.Retire)
	handle(api.TaskDelete, task.Delete)
	handle(api.TaskRelease, task.Release)
	handle(api.TaskDefer, task.Defer)
	handle(api.TaskResume, task.Resume)
	handle(api.TaskHandoff, task.Handoff)
	handle(api.Import, importer.Import)
	onSweep(task.Sweep)
	onVacate(task.Vacate)
}
