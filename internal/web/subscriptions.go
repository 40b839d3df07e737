package web

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	pages[inSpace+"/subscriptions"] = subscriptionsPage
	pages[inSpace+"/subscriptions/{subscription}"] = subscriptionPage
	after(api.WebhookCreate, func(_ *visit, out api.NewWebhookOut) outcome {
		return outcome{Secret: &secret{"The receiver's signing secret", "It is shown only now. Give it to your receiver, then verify that it answers.", out.Secret}}
	})
	after(api.WebhookRotate, func(_ *visit, out api.NewWebhookOut) outcome {
		return outcome{Secret: &secret{"The receiver's new signing secret", "It is shown only now. Give it to your receiver within a day.", out.Secret}}
	})
	after(api.SubscriptionDelete, func(v *visit, _ api.SubscriptionOut) outcome { return outcome{Location: v.at("subscriptions")} })
}

type subscriptions struct {
	Subscriptions api.List[api.Subscription]
	Webhooks      api.List[api.Webhook]
	// What a new subscription can follow, and the scope that it starts with.
	Conversations, Channels []option
	Scope                   api.Scope
}

func subscriptionsPage(v *visit) page {
	d := subscriptions{
		Subscriptions: ask(v, api.SubscriptionList, v.page()), Webhooks: ask(v, api.WebhookList, all),
		Conversations: choices("", "None"), Channels: choices("", "None"), Scope: api.ScopeInbox,
	}
	conversations := peek(v, api.ConversationList, api.ConversationListIn{}).Items
	if number := v.number("conversation"); number != 0 {
		d.Scope, conversations = api.ScopeConversation, []api.Conversation{peek(v, api.ConversationGet, api.ConversationGetIn{Conversation: number}).Conversation}
	}
	for _, c := range conversations {
		d.Conversations = append(d.Conversations, option{fmt.Sprint(c.Number), strings.Join(c.Participants, " and ")})
	}
	channels := peek(v, api.ChannelList, api.ChannelListIn{}).Items
	if name := v.query("channel"); name != "" {
		d.Scope, channels = api.ScopeChannel, []api.Channel{{Name: name}}
	}
	for _, c := range channels {
		d.Channels = append(d.Channels, option{c.Name, "#" + c.Name})
	}
	return page{Template: "subscriptions", Title: "Subscriptions", Section: "subscriptions", Data: d}
}

func subscriptionPage(v *visit) page {
	in := api.SubscriptionIn{Subscription: v.number("subscription")}
	return page{Template: "subscription", Title: "Subscription", Section: "subscriptions", Data: struct {
		api.Subscription
		Attempts api.List[api.Attempt]
	}{ask(v, api.SubscriptionGet, in).Subscription, ask(v, api.SubscriptionAttempts, api.AttemptsIn{SubscriptionIn: in, Page: v.page()})}}
}
