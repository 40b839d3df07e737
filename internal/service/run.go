package service

import (
	"rota/api"
	"rota/internal/core/run"
)

func init() {
	handle(api.RunGet, run.Get)
	handle(api.RunList, run.List)
	handle(api.RunSum, run.Sum)
}
