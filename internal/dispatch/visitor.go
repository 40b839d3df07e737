package dispatch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/identity"
	"rota/internal/core/space"
	"rota/internal/service"
	"rota/internal/store"
)

type visitorKey struct {
	api.Credentials
	space int64
}

// visitor is who some credentials were found to be. Each transaction checks the
// stamp, which it reads anyway, in place of three lookups.
type visitor struct {
	caller core.Caller
	stamp  core.Stamp
	seenAt *atomic.Int64 // its last recorded sign of life
}

func (v *visitor) owesSignOfLife(rc *core.Call) bool {
	return v.caller.Role != "" && rc.Now.UnixMicro()-v.seenAt.Load() >= service.SignOfLifeEvery(rc).Microseconds()
}

// admit finds the space and the caller, so that strangers never reach the writer.
func (c *call) admit(ctx context.Context) error {
	if id, known := c.spaceIDs.Load(c.req.Space); known {
		c.space = id.(int64)
	} else if core.CheckName("space", c.req.Space) == nil {
		err := c.store.Read(ctx, store.ServerWide, func(tx *store.Tx) error {
			c.space, known = space.ID(tx, c.req.Space)
			return nil
		})
		if err != nil {
			return err
		}
		if known {
			c.spaceIDs.Store(c.req.Space, c.space)
		}
	}
	if c.visitor, _ = c.visitors.Get(visitorKey{c.req.Credentials, c.space}); c.visitor != nil && c.visitor.caller.Handle != "" {
		return nil
	}
	for {
		err := c.store.Read(ctx, c.space, func(tx *store.Tx) error {
			_, err := c.authorize(tx)
			return err
		})
		if !errors.Is(err, access.ErrFirstUse) {
			return err
		}
		if err := c.enrol(ctx); err != nil {
			return err
		}
	}
}

// identify runs inside the rule's own transaction, so that a loss of access
// takes effect at once, on every node.
func (c *call) identify(tx *store.Tx) (*core.Call, error) {
	rc := &core.Call{Tx: tx}
	var stamp core.Stamp
	if c.space == store.ServerWide {
		stamp = identity.ServerStamp(tx)
	} else {
		rc.Info = core.LoadSpace(tx)
		stamp = rc.Info.Stamp
	}
	if c.visitor == nil || c.visitor.stamp != stamp || c.visitor.caller.Token.Expired(tx.Now) {
		key := visitorKey{c.req.Credentials, c.space}
		caller, err := access.Identify(tx, c.req.Credentials)
		if err != nil {
			c.visitors.Remove(key)
			return nil, err
		}
		fresh := &visitor{caller: caller, stamp: stamp, seenAt: new(atomic.Int64)}
		if c.visitor != nil && c.visitor.caller.Handle == caller.Handle {
			fresh.seenAt = c.visitor.seenAt
		}
		c.visitor = fresh
		c.visitors.Add(key, fresh)
	}
	rc.Caller = c.visitor.caller
	return rc, nil
}

func (c *call) authorize(tx *store.Tx) (*core.Call, error) {
	rc, err := c.identify(tx)
	if err != nil {
		return nil, err
	}
	err = access.Authorize(c.op, rc.Caller, c.req.Space, rc.Info)
	if c.unreadable != nil && api.CodeOf(err) != api.Unauthenticated {
		return nil, c.unreadable // the input may have named another space
	}
	return rc, err
}

// enrol creates an agent on its first use, then admits it to the space.
func (c *call) enrol(ctx context.Context) error {
	err := c.store.Write(ctx, store.ServerWide, func(tx *store.Tx) error {
		return access.Enrol(&core.Call{Tx: tx}, c.req.Credentials)
	})
	if err != nil || c.space == store.ServerWide {
		return err
	}
	return c.store.Write(ctx, c.space, func(tx *store.Tx) error {
		return access.Enrol(&core.Call{Tx: tx, Info: core.LoadSpace(tx)}, c.req.Credentials)
	})
}

// catchUp ends the space's timers and records the caller's sign of life. It is
// a write of its own, so that it stands even if the call is a read or is refused.
func (c *call) catchUp(ctx context.Context) error {
	c.caughtUp = true
	var seen time.Time
	err := c.beatIfAsleep(ctx)
	if err == nil {
		err = c.store.Write(ctx, c.space, func(tx *store.Tx) error {
			service.Sweep(tx)
			if rc, err := c.identify(tx); err == nil && c.visitor.owesSignOfLife(rc) {
				service.SignOfLife(rc)
				seen = tx.Now
			}
			return nil
		})
	}
	if err == nil && !seen.IsZero() {
		c.visitor.seenAt.Store(seen.UnixMicro())
	}
	if !c.op.Write && errors.Is(err, store.ErrFull) {
		return nil // a full disk must not stop anyone from reading
	}
	return err
}
