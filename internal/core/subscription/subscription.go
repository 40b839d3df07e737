package subscription

import (
	"math"
	"time"

	"rota/api"
	"rota/internal/core"
)

const (
	defaultDebounce  = api.Duration(time.Second)
	maxSubscriptions = 50 // of one member in a space
)

// Create adds an inactive subscription.
func Create(c *core.Call, in *api.SubscriptionCreateIn) (api.SubscriptionOut, error) {
	receiver, err := ownWebhook(c, in.Webhook)
	if err == nil {
		err = checkScope(c, in)
	}
	if err != nil {
		return api.SubscriptionOut{}, err
	}
	if count(c) >= maxSubscriptions {
		return api.SubscriptionOut{}, api.Errorf(api.TooLarge, "you have %d subscriptions in this space, which is the limit", maxSubscriptions).
			WithFix("Remove one with `subscription.delete`.")
	}
	r := &record{Subscription: api.Subscription{
		Number: c.NextNumber("subscriptions"), Owner: c.Me(), Webhook: in.Webhook, Domain: receiver.Domain,
		Scope: in.Scope, Conversation: in.Conversation, Channel: in.Channel, Events: in.Events,
		Debounce: defaultDebounce, State: api.SubscriptionInactive, CreatedAt: c.Now,
	}}
	if in.Debounce != nil {
		r.Debounce = *in.Debounce
	}
	r.insert(c)
	r.journal(c, "created")
	return r.out(), nil
}

func count(c *core.Call) (n int64) {
	c.Get(`SELECT COUNT(*) FROM subscriptions WHERE space = ? AND owner = ?`, c.Space, c.Me()).Scan(&n)
	return n
}

func own(c *core.Call, number int64) (*record, error) {
	if r := find(c, number); r != nil && r.Owner == c.Me() {
		return r, nil
	}
	return nil, api.Errorf(api.NotFound, "you have no subscription %d in this space", number).WithFix("See yours with `subscription.list`.")
}

// onOwn makes an operation of a step on one of the caller's subscriptions.
func onOwn(c *core.Call, in *api.SubscriptionIn, step func(*record) error) (api.SubscriptionOut, error) {
	r, err := own(c, in.Subscription)
	if err == nil {
		err = step(r)
	}
	if err != nil {
		return api.SubscriptionOut{}, err
	}
	return r.out(), nil
}

// Get shows one of the caller's subscriptions.
func Get(c *core.Call, in *api.SubscriptionIn) (api.SubscriptionOut, error) {
	return onOwn(c, in, func(*record) error { return nil })
}

// Activate starts a subscription from now, dropping whatever it held.
func Activate(c *core.Call, in *api.SubscriptionIn) (api.SubscriptionOut, error) {
	return onOwn(c, in, func(r *record) error {
		if r.State == api.SubscriptionActive {
			return nil
		}
		r.endDelivery()
		r.position = unstarted
		return r.start(c, "activated")
	})
}

// unstarted is the position of a subscription that has no claim on anything so far.
const unstarted = -1

// Resume starts a subscription where it left off, and retries at once.
func Resume(c *core.Call, in *api.SubscriptionIn) (api.SubscriptionOut, error) {
	return onOwn(c, in, func(r *record) error {
		if r.State == api.SubscriptionInactive {
			return neverActivated(r)
		}
		if r.tries = 0; !r.sending {
			r.dueAt = time.Time{}
		}
		if r.State == api.SubscriptionStopped {
			r.Error, r.FailingSince = "", time.Time{}
		}
		return r.start(c, "resumed")
	})
}

func (r *record) start(c *core.Call, change string) error {
	switch receiver, found := findWebhook(c.Tx, r.Owner, r.Webhook); {
	case !found:
		return api.Errorf(api.NotFound, "webhook %d was deleted", r.Webhook).WithFix("Subscribe another with `subscription.create`.")
	case receiver.VerifiedAt.IsZero():
		return api.Errorf(api.WebhookUnverified, "webhook %d is not verified", r.Webhook).WithFix("Start its receiver, then call `webhook.verify`.")
	}
	r.tokenHolder = c.Caller.Token.Handle
	r.become(c, api.SubscriptionActive, change)
	if r.position == unstarted {
		r.position = r.newest(c) // after the event of its own start
		r.save(c)
	}
	return nil
}

// Pause holds a subscription's deliveries.
func Pause(c *core.Call, in *api.SubscriptionIn) (api.SubscriptionOut, error) {
	return onOwn(c, in, func(r *record) error {
		switch r.State {
		case api.SubscriptionInactive:
			return neverActivated(r)
		case api.SubscriptionActive, api.SubscriptionStopped:
			r.Error, r.FailingSince = "", time.Time{} // its owner has seen to it
			r.become(c, api.SubscriptionPaused, "paused")
		}
		return nil
	})
}

func neverActivated(r *record) error {
	return api.Errorf(api.Invalid, "subscription %d was never activated", r.Number).WithFix("Start it with `subscription.activate`.")
}

// Delete removes a subscription and its attempts.
func Delete(c *core.Call, in *api.SubscriptionIn) (api.SubscriptionOut, error) {
	return onOwn(c, in, func(r *record) error {
		c.Exec(`DELETE FROM subscriptions WHERE space = ? AND number = ?`, c.Space, r.Number)
		c.Exec(`DELETE FROM webhook_attempts WHERE space = ? AND subscription = ?`, c.Space, r.Number)
		c.Wake(r.subject())
		r.journal(c, "deleted")
		return nil
	})
}

// List lists the caller's subscriptions.
func List(c *core.Call, in *api.Page) (api.List[api.Subscription], error) {
	after, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Subscription]{}, err
	}
	page := views(query(c, ` AND owner = ? AND number > ? ORDER BY number LIMIT ?`, c.Me(), after, in.Size()+1))
	return core.PageOf(*in, page, count(c), func(s api.Subscription) string { return core.NumberCursor(s.Number) }), nil
}

// Failing lists the subscriptions whose receivers do not take their deliveries.
func Failing(c *core.Call, limit int) []api.Subscription {
	return views(query(c, ` AND failing_since > 0 ORDER BY failing_since LIMIT ?`, limit))
}

func views(records []*record) []api.Subscription {
	all := make([]api.Subscription, len(records))
	for i, r := range records {
		all[i] = r.view()
	}
	return all
}

// Attempts lists those that are kept, newest first.
func Attempts(c *core.Call, in *api.AttemptsIn) (api.List[api.Attempt], error) {
	r, err := own(c, in.Subscription)
	if err != nil {
		return api.List[api.Attempt]{}, err
	}
	before, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Attempt]{}, err
	}
	if before == 0 {
		before = math.MaxInt64
	}
	rows := c.Query(`
		SELECT number, delivery, position, at, took, outcome, status, error FROM webhook_attempts
		WHERE space = ? AND subscription = ? AND number < ? ORDER BY number DESC LIMIT ?`, c.Space, r.Number, before, in.Size()+1)
	attempts := make([]api.Attempt, len(rows))
	for i, row := range rows {
		a := &attempts[i]
		row.Scan(&a.Number, &a.Delivery, &a.Cursor, &a.At, &a.Took, &a.Outcome, &a.Status, &a.Error)
	}
	return core.PageOf(in.Page, attempts, min(r.attempt, keptAttempts), func(a api.Attempt) string { return core.NumberCursor(a.Number) }), nil
}
