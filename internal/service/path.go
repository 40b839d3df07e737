package service

import (
	"context"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/reservation"
	"rota/internal/core/task"
	"rota/internal/store"
)

func init() {
	handle(api.PathReserve, reservePaths)
	handle(api.PathRelease, releasePaths)
	handle(api.PathList, reservation.List)
	handle(api.PathCheck, reservation.Check)
	onSweep(func(c *core.Call) {
		if reservation.Sweep(c) {
			c.Wake(task.JobsTopic)
		}
	})
	onVacate(func(c *core.Call, handle string) {
		reservation.Vacate(c, handle)
		c.Wake(task.JobsTopic)
	})
}

func reservePaths(c *core.Call, in *api.PathReserveIn) (api.ReservationsOut, error) {
	if in.Task != 0 {
		t, err := task.Load(c, in.Task)
		if err != nil {
			return api.ReservationsOut{}, err
		}
		if string(t.Holder) != c.Me() {
			return api.ReservationsOut{}, api.Errorf(api.TaskNotHolder, "you do not hold task %d", t.Number).WithFix("Take it first, or leave out task.")
		}
	}
	return reservation.Reserve(c, in)
}

// RememberRefused has a caller whom a rule refuses a path told when it is free.
// A refusal rolls its own write back, so that takes a write apart.
func RememberRefused(s *store.Store, rule Handler) Handler {
	return func(c *core.Call, in any) (any, error) {
		out, err := rule(c, in)
		id := reservation.InTheWay(err)
		if id == 0 || c.ErrandDone {
			return out, err
		}
		space, me := c.Space, c.Me()
		return out, core.Errand(func(ctx context.Context) error {
			return s.Write(ctx, space, func(tx *store.Tx) error {
				reservation.Remember(&core.Call{Tx: tx}, id, me)
				return nil
			})
		})
	}
}

func releasePaths(c *core.Call, in *api.PathReleaseIn) (api.ReservationsOut, error) {
	out, err := reservation.Release(c, in)
	if len(out.Reservations) > 0 {
		c.Wake(task.JobsTopic) // a task may have waited for them
	}
	return out, err
}
