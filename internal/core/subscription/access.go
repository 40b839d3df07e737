package subscription

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/store"
)

// obstacle is why a subscription cannot go on.
type obstacle struct {
	why string
	// final is set when somebody meant it to end. It then keeps nothing for
	// later, and is no fault to report.
	final bool
}

// receiver returns where deliveries go, if they still may.
func (r *record) receiver(c *core.Call) (Receiver, *obstacle) {
	receiver, found := findWebhook(c.Tx, r.Owner, r.Webhook)
	switch {
	case !found:
		return receiver, &obstacle{"its webhook was deleted", true}
	case !hasAccess(c, r.Owner) || !hasToken(c, r.tokenHolder):
		return receiver, accessLost()
	case receiver.VerifiedAt.IsZero():
		return receiver, &obstacle{why: "its webhook answered 410 Gone, and must be verified again"}
	}
	return receiver, nil
}

func accessLost() *obstacle { return &obstacle{"its owner lost access", true} }

func hasAccess(c *core.Call, handle string) bool {
	m, _ := member.Find(c.Tx, handle)
	return m.Role != ""
}

// hasToken asks for any token, so that replacing one stops nothing.
func hasToken(c *core.Call, handle string) bool {
	return c.Get(`SELECT 1 FROM tokens WHERE handle = ? AND revoked_at = 0 LIMIT 1`, handle).Scan()
}

// topics are woken when the subscription or its right to deliver changes.
func (r *record) topics(c *core.Call) []store.Topic {
	return []store.Topic{
		{Space: c.Space, Name: r.subject()}, {Space: c.Space, Name: core.AccessTopic},
		webhookTopic(r.Webhook), identity.AccessTopic(r.Owner), identity.AccessTopic(r.tokenHolder),
	}
}

// Vacate stops the subscriptions of a member that has lost its access, so that
// being admitted again does not bring back what was queued.
func Vacate(c *core.Call, handle string) {
	for _, r := range query(c, ` AND owner = ? AND state <> ?`, handle, api.SubscriptionInactive) {
		if r.position != unstarted && !hasAccess(c, handle) {
			r.stop(c, accessLost())
		}
	}
}

func (r *record) stop(c *core.Call, o *obstacle) {
	if o.final {
		r.endDelivery()
		r.position, r.Error = unstarted, o.why
	} else {
		r.fail(c, o.why)
		item := api.InboxItem{Reason: api.ReasonWebhookStopped, ItemDetail: api.ItemDetail{Member: r.Owner, Subject: r.subject()}, Quote: api.Quote{Text: o.why}}
		owner, _ := identity.Find(c.Tx, r.Owner)
		for _, to := range []string{r.Owner, owner.Operator} {
			if hasAccess(c, to) {
				inbox.Tell(c, to, item)
			}
		}
	}
	r.become(c, api.SubscriptionStopped, "stopped")
}
