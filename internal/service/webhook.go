package service

import (
	"rota/api"
	"rota/internal/core/subscription"
)

func init() {
	handle(api.WebhookCreate, subscription.CreateWebhook)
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
}
