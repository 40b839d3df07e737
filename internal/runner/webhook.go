package runner

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/client"
)

// Receive has the server call an address whenever the agent gets mail. It registers,
// verifies and activates a webhook, which stop removes. The server is given publicURL,
// or else the address itself.
func (r *Runner) Receive(ctx context.Context, address, publicURL string) (woken <-chan struct{}, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, api.Errorf(api.Invalid, "--webhook: %v", err).WithFix("Give a free address such as 127.0.0.1:7683.")
	}
	if publicURL == "" {
		publicURL = "http://" + listener.Addr().String()
	}
	// The path marks the webhook as this runner's, so that a successor can remove it.
	path := "/rota-run/" + r.Client.Space
	created, err := r.replaceWebhook(ctx, strings.TrimSuffix(publicURL, "/"), path)
	if err != nil {
		_ = listener.Close()
		return nil, nil, err
	}
	webhook := api.WebhookIn{Webhook: created.Webhook.Number}
	wakes := make(chan struct{}, 1)
	receiver := &http.Server{ReadTimeout: 10 * time.Second, Handler: client.WebhookHandler(created.Secret, func(api.Wake) {
		select {
		case wakes <- struct{}{}:
		default: // one look serves them all
		}
	})}
	go func() { _ = receiver.Serve(listener) }()
	stop = func() {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		_, _ = client.Call(ctx, r.Client, api.WebhookDelete, webhook)
		_ = receiver.Close()
	}
	if err := r.subscribe(ctx, webhook); err != nil {
		stop()
		return nil, nil, err
	}
	return wakes, stop, nil
}

func (r *Runner) replaceWebhook(ctx context.Context, base, path string) (api.NewWebhookOut, error) {
	own, err := client.Call(ctx, r.Client, api.WebhookList, api.Page{Limit: 200})
	for _, left := range slices.DeleteFunc(own.Items, func(w api.Webhook) bool { return !strings.HasSuffix(w.URL, path) }) {
		if err == nil {
			_, err = client.Call(ctx, r.Client, api.WebhookDelete, api.WebhookIn{Webhook: left.Number})
		}
	}
	if err != nil {
		return api.NewWebhookOut{}, err
	}
	return client.Call(ctx, r.Client, api.WebhookCreate, api.WebhookCreateIn{URL: base + path})
}

func (r *Runner) subscribe(ctx context.Context, webhook api.WebhookIn) error {
	if _, err := client.Call(ctx, r.Client, api.WebhookVerify, webhook); err != nil {
		return err
	}
	// No debounce: the runner merges bursts itself, since later mail joins the run.
	scopes := []api.SubscriptionCreateIn{{WebhookIn: webhook, Scope: api.ScopeInbox, Debounce: new(api.Duration(0))}}
	if r.Terms.Work {
		scopes = append(scopes, api.SubscriptionCreateIn{WebhookIn: webhook, Scope: api.ScopeSpace, Events: []string{"task.*"}})
	}
	for _, in := range scopes {
		out, err := client.Call(ctx, r.Client, api.SubscriptionCreate, in)
		if err == nil {
			_, err = client.Call(ctx, r.Client, api.SubscriptionActivate, api.SubscriptionIn{Subscription: out.Subscription.Number})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
