package service

import "rota/internal/core/upkeep"

func init() { onSweep(upkeep.Sweep) }
