package service

import (
	"rota/api"
	"rota/internal/core/journal"
)

func init() {
	handle(api.EventList, journal.List)
	handle(api.CheckpointGet, journal.GetCheckpoint)
	handle(api.CheckpointList, journal.ListCheckpoints)
}
