package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/next"
	"rota/internal/core/task"
)

func init() {
	handle(api.Next, next.Pick)
	handle(api.TaskDone, finish)
}

func finish(c *core.Call, in *api.TaskDoneIn) (api.TaskOut, error) {
	t, err := task.Finish(c, in)
	if err != nil {
		return api.TaskOut{}, err
	}
	c.About = core.Subject("task", t.Number)
	return api.TaskOut{Task: t.View(c)}, nil
}
