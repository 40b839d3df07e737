package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/upkeep"
)

func init() {
	onSweep(upkeep.Sweep)
	onAttention(func(c *core.Call) []api.AttentionItem { return upkeep.PendingVersions(c, attentionCap) })
	onAttention(upkeep.UnattendedReview)
}
