package service

import (
	"fmt"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/subscription"
)

func init() {
	handle(api.WebhookCreate, subscription.CreateWebhook)
	handle(api.WebhookRotate, subscription.RotateWebhook)
	handle(api.WebhookList, subscription.ListWebhooks)
	handle(api.WebhookDelete, subscription.DeleteWebhook)
	handle(api.SubscriptionCreate, subscription.Create)
	handle(api.SubscriptionActivate, subscription.Activate)
	handle(api.SubscriptionPause, subscription.Pause)
	handle(api.SubscriptionResume, subscription.Resume)
	handle(api.SubscriptionDelete, subscription.Delete)
	handle(api.SubscriptionGet, subscription.Get)
	handle(api.SubscriptionList, subscription.List)
	handle(api.SubscriptionAttempts, subscription.Attempts)
	onVacate(subscription.Vacate)
	onAttention(failingWebhooks)
}

// failingAfter keeps a receiver's restart out of a person's attention.
const failingAfter = time.Minute

// failingWebhooks leaves out the receiver and its error, which are the owner's to see.
func failingWebhooks(c *core.Call) (items []api.AttentionItem) {
	for _, s := range subscription.Failing(c, attentionCap) {
		state := "keeps failing"
		if s.State == api.SubscriptionStopped {
			state = "has stopped"
		} else if c.Now.Sub(s.FailingSince) < failingAfter {
			continue
		}
		items = append(items, api.AttentionItem{
			Kind: api.Undelivered, Member: s.Owner, Subject: core.Subject("subscription", s.Number), Since: s.FailingSince,
			What:        fmt.Sprintf("the webhook of %s's subscription %d %s", s.Owner, s.Number, state),
			Alternative: "Its owner reads why with `subscription.attempts`, then resumes, pauses or deletes it.",
		})
	}
	return items
}
