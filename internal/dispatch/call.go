package dispatch

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/identity"
	"rota/internal/core/inbox"
	"rota/internal/service"
	"rota/internal/store"
)

// call is one request on its way.
type call struct {
	*Dispatcher
	op       *api.Spec
	req      api.Request
	in       any
	deadline time.Time // until when it may wait
	// Faults in the input are reported only to a caller who is let in.
	unreadable, invalid error

	space      int64
	visitor    *visitor
	caughtUp   bool
	errandDone bool
	inputHash  []byte // set if the answer is to be stored
	sealKey    []byte // and this if it holds a secret

	// What the last attempt came to.
	out         any // until it is encoded
	reply       api.Reply
	awaited     []string
	recheck     time.Duration
	ifAbandoned func(*core.Call) // of the last attempt that waited
}

// errBehind means that timers or the caller's sign of life must be written first.
var errBehind = errors.New("the space must catch up")

func (c *call) run(ctx context.Context) (api.Reply, error) {
	if err := c.admit(ctx); err != nil {
		return api.Reply{}, err
	}
	if err := c.limits.enter(c.visitor.caller.Handle, c.op.Write); err != nil {
		return api.Reply{}, err
	}
	defer c.limits.leave(c.visitor.caller.Handle)
	c.expectOnce()
	defer c.abandon(ctx)
	var woken <-chan struct{}
	var watched []string
	stop := func() {}
	defer func() { stop() }()
	for {
		if err := c.attempt(ctx); err != nil {
			return api.Reply{}, err
		}
		if c.awaited == nil {
			err := c.encode()
			if err == nil {
				c.countShown()
			}
			return c.reply, err
		}
		c.out, c.caughtUp = nil, false
		if woken == nil {
			c.waiting.Add(1)
			defer c.waiting.Add(-1)
		}
		if !slices.Equal(watched, c.awaited) {
			// Look once more after subscribing, or a change in between would be missed.
			stop()
			watched = c.awaited
			woken, stop = c.store.Watch(c.topics()...)
		} else if err := c.sleep(ctx, woken); err != nil {
			return api.Reply{}, err
		}
	}
}

// abandon tells the rule that its caller hung up while it waited.
func (c *call) abandon(ctx context.Context) {
	if ctx.Err() == nil || c.ifAbandoned == nil {
		return
	}
	// Nobody is left to hear of a failure, and a waiter's presence runs out by itself.
	_ = c.store.Write(context.WithoutCancel(ctx), c.space, func(tx *store.Tx) error {
		c.ifAbandoned(&core.Call{Tx: tx, Caller: c.visitor.caller, Info: core.LoadSpace(tx)})
		return nil
	})
}

// attempt runs the rule once, after any write that must come before it.
func (c *call) attempt(ctx context.Context) error {
	for {
		var err error
		if c.op.Write {
			err = c.store.WriteKeyed(ctx, c.space, c.req.IdempotencyKey, c.within)
		} else {
			err = c.store.Read(ctx, c.space, c.within)
		}
		switch errand, isErrand := errors.AsType[core.Errand](err); {
		case isErrand:
			err, c.errandDone = errand(ctx), true
		case errors.Is(err, errBehind):
			err = c.catchUp(ctx)
		case errors.Is(err, access.ErrFirstUse):
			err = c.enrol(ctx)
		default:
			return err
		}
		if err != nil {
			return err
		}
	}
}

func (c *call) within(tx *store.Tx) error {
	c.out, c.reply, c.awaited = nil, api.Reply{}, nil
	rc, err := c.authorize(tx)
	switch {
	case err != nil:
		return err
	case rc.Info != nil && !c.caughtUp && (service.Due(rc) || c.visitor.owesSignOfLife(rc)):
		return errBehind
	case c.invalid != nil:
		return c.invalid
	}
	rc.MayWait, rc.ErrandDone = time.Now().Before(c.deadline), c.errandDone
	rc.Machine = cmp.Or(c.req.Machine, c.machine)
	if c.inputHash != nil {
		err = c.once(rc)
	} else {
		c.out, err = c.handlers[c.op](rc, c.in)
	}
	c.awaited, c.recheck, c.ifAbandoned = rc.Awaited, recheckAfter(rc), rc.IfAbandoned
	if c.req.CountMail && rc.Caller.Role != "" && c.awaited == nil {
		c.reply.Mail = inbox.Undelivered(rc)
	}
	return err
}

// encode is put off until after the transaction, unless the answer is stored.
func (c *call) encode() (err error) {
	if c.out != nil {
		c.reply.Output, err = json.Marshal(c.out, json.Deterministic(true))
		c.out = nil
	}
	return err
}

// recheckAfter is how long a waiter trusts its wakes. Looking again makes up for
// a lost notification, and is the sign of life that keeps the waiter's claims.
func recheckAfter(rc *core.Call) time.Duration {
	d := 30 * time.Second
	if rc.Info != nil {
		d = min(d, 3*service.SignOfLifeEvery(rc))
	}
	return d/2 + rand.N(d/2)
}

// topics adds those that end a wait when the caller loses access.
func (c *call) topics() []store.Topic {
	caller := c.visitor.caller
	topics := []store.Topic{identity.AccessTopic(caller.Handle), identity.AccessTopic(caller.Token.Handle), {Space: c.space, Name: core.AccessTopic}}
	for _, name := range c.awaited {
		topics = append(topics, store.Topic{Space: c.space, Name: name})
	}
	return topics
}

func (c *call) sleep(ctx context.Context, woken <-chan struct{}) error {
	timer := time.NewTimer(min(time.Until(c.deadline), c.recheck))
	defer timer.Stop()
	select {
	case <-woken:
	case <-timer.C:
	case <-ctx.Done():
		return ctx.Err()
	case <-c.closing:
		return errClosing
	}
	return nil
}
