package service

import (
	"rota/api"
	"rota/internal/core/task"
)

func init() { handle(api.TaskResults, task.Results) }
