package service

import (
	"rota/api"
	"rota/internal/core/task"
)

func init() {
	handle(api.TaskBoard, task.Board)
	handle(api.TaskGraph, task.Neighbourhood)
}
