package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.WebhookCreate, func(t *Text, out api.NewWebhookOut) {
		t.Line("Webhook %d calls %s. Its signing secret is shown only now:", out.Webhook.Number, out.Webhook.Domain)
		t.Line("%s", out.Secret)
		t.Then("Start the receiver with it, then: %s", t.Call(api.WebhookVerify.Spec, "webhook", out.Webhook.Number))
	})
	show(api.WebhookRotate, func(t *Text, out api.NewWebhookOut) {
		t.Line("The new signing secret of webhook %d is shown only now:", out.Webhook.Number)
		t.Line("%s", out.Secret)
		t.Then("Give it to the receiver before %s. Until then, the old one signs too.", t.when(out.OldSecretUntil))
	})
	show(api.WebhookVerify, func(t *Text, out api.WebhookOut) {
		t.Line("Webhook %d is verified.", out.Webhook.Number)
		t.Then("Subscribe it, as in: %s", t.Call(api.SubscriptionCreate.Spec, "webhook", out.Webhook.Number, "scope", api.ScopeInbox))
	})
	show(api.WebhookDelete, func(t *Text, out api.WebhookOut) {
		t.Line("Webhook %d is deleted, and its subscriptions stop.", out.Webhook.Number)
	})
	show(api.WebhookList, func(t *Text, page api.List[api.Webhook]) {
		list(t, page, "webhooks", func(w api.Webhook) {
			state := "verified"
			if w.VerifiedAt.IsZero() {
				state = "unverified"
			}
			t.Row(api.Quote{Text: w.URL}, fmt.Sprint(w.Number), state)
		})
	})
	show(api.WebhookKeys, func(t *Text, out api.WebhookKeysOut) {
		for _, key := range out.Keys {
			t.Line("%s", key)
		}
	})
	show(api.SubscriptionCreate, (*Text).subscription)
	show(api.SubscriptionActivate, (*Text).subscription)
	show(api.SubscriptionPause, (*Text).subscription)
	show(api.SubscriptionResume, (*Text).subscription)
	show(api.SubscriptionGet, (*Text).subscription)
	show(api.SubscriptionDelete, func(t *Text, out api.SubscriptionOut) { t.Line("Subscription %d is deleted.", out.Subscription.Number) })
	show(api.SubscriptionList, func(t *Text, page api.List[api.Subscription]) {
		list(t, page, "subscriptions", func(s api.Subscription) {
			t.Row(api.Quote{}, fmt.Sprint(s.Number), string(s.State), followed(s), "to "+s.Domain, s.Error)
		})
	})
	show(api.SubscriptionAttempts, func(t *Text, page api.List[api.Attempt]) {
		list(t, page, "attempts", func(a api.Attempt) {
			t.Row(api.Quote{}, fmt.Sprint(a.Number), t.when(a.At), a.Delivery, a.Outcome, a.Took.String(), a.Error)
		})
	})
}

func (t *Text) subscription(out api.SubscriptionOut) {
	s := out.Subscription
	t.Heading("Subscription %d is %s: %s, to webhook %d at %s, with a debounce of %s.", s.Number, s.State, followed(s), s.Webhook, s.Domain, s.Debounce)
	if !s.DeliveredAt.IsZero() {
		t.Line("The receiver last took a delivery at %s.", t.when(s.DeliveredAt))
	}
	if s.Error != "" {
		t.Line("Error: %s.", s.Error)
	}
	if !s.NextAttemptAt.IsZero() {
		t.Line("The next attempt is at %s.", t.when(s.NextAttemptAt))
	}
	switch s.State {
	case api.SubscriptionInactive:
		t.Then("Start it with: %s", t.Call(api.SubscriptionActivate.Spec, "subscription", s.Number))
	case api.SubscriptionPaused, api.SubscriptionStopped:
		t.Then("Go on with: %s", t.Call(api.SubscriptionResume.Spec, "subscription", s.Number))
	}
}

func followed(s api.Subscription) string {
	switch {
	case s.Scope == api.ScopeInbox:
		return "your inbox"
	case s.Scope == api.ScopeConversation:
		return fmt.Sprint("conversation ", s.Conversation)
	case s.Scope == api.ScopeChannel:
		return "channel " + s.Channel
	case len(s.Events) > 0:
		return "events " + strings.Join(s.Events, " ")
	}
	return "every event"
}
