package dispatch

import (
	"context"
	"log/slog"
	"time"

	"rota/internal/core"
	"rota/internal/service"
	"rota/internal/store"
)

const (
	heartbeatEvery = 10 * time.Second
	// asleepAfter this long without a heartbeat, the machine was suspended.
	asleepAfter = 3 * heartbeatEvery
)

// RunTimers sweeps spaces as their timers end, until ctx does. Calls sweep a
// space that is due by themselves; this is for when nobody calls.
func (d *Dispatcher) RunTimers(ctx context.Context) {
	moved, stop := d.store.Watch(store.Topic{Space: store.ServerWide, Name: core.TimersTopic})
	defer stop()
	for ctx.Err() == nil {
		pause, err := d.tick(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Error("timers failed", "error", err)
			pause = time.Second
		}
		select {
		case <-moved:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	// The last heartbeat marks where downtime starts.
	if err := d.beat(context.WithoutCancel(ctx), asleepAfter); err != nil {
		slog.Error("last heartbeat failed", "error", err)
	}
}

func (d *Dispatcher) tick(ctx context.Context) (pause time.Duration, err error) {
	if d.sinceBeat() >= heartbeatEvery {
		if err := d.beat(ctx, asleepAfter); err != nil {
			return 0, err
		}
		err = d.ExpireReplays(ctx)
	}
	var due []int64
	if err == nil {
		err = d.store.Read(ctx, store.ServerWide, func(tx *store.Tx) error { due, pause = service.DueSpaces(tx); return nil })
	}
	for _, space := range due {
		if failure := d.store.Write(ctx, space, func(tx *store.Tx) error { service.Sweep(tx); return nil }); failure != nil {
			err = failure // and go on: one space must not hold up the others
		}
	}
	if len(due) > 0 {
		return 0, err
	}
	if untilBeat := heartbeatEvery - d.sinceBeat(); pause == 0 || pause > untilBeat {
		pause = untilBeat
	}
	return pause, err
}

// ExpireReplays forgets the idempotency keys that are due. RunTimers calls it.
func (d *Dispatcher) ExpireReplays(ctx context.Context) error {
	var cutoff time.Time
	var more bool
	err := d.store.Read(ctx, store.ServerWide, func(tx *store.Tx) error { cutoff, more = core.ReplayCutoff(tx); return nil })
	for more && err == nil {
		err = d.store.Write(ctx, store.ServerWide, func(tx *store.Tx) error { more = core.ExpireReplays(tx, cutoff); return nil })
	}
	return err
}

// sinceBeat uses the wall clock, which unlike the monotonic one runs during a suspension.
func (d *Dispatcher) sinceBeat() time.Duration {
	return time.Since(time.Unix(0, d.lastBeat.Load())).Abs()
}

func (d *Dispatcher) beat(ctx context.Context, tolerance time.Duration) error {
	if d.steppedClock && tolerance > 0 {
		tolerance = 1<<63 - 1
	}
	err := d.store.Write(ctx, store.ServerWide, func(tx *store.Tx) error { service.Heartbeat(tx, tolerance); return nil })
	if err == nil {
		d.lastBeat.Store(time.Now().UnixNano())
	}
	return err
}

// beatIfAsleep accounts for a suspension before a call can sweep claims away.
func (d *Dispatcher) beatIfAsleep(ctx context.Context) error {
	if d.sinceBeat() < asleepAfter {
		return nil
	}
	return d.beat(ctx, asleepAfter)
}
