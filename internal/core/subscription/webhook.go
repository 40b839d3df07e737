// Package subscription keeps webhooks, what they are subscribed to, and the
// state of each delivery. It makes no request itself.
package subscription

import (
	"context"
	"crypto/rand"
	"net/url"
	"strconv"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const (
	maxWebhooks = 50 // of one identity
	// For this long after a rotation, the receiver can still have the old secret.
	oldKeySigns = 24 * time.Hour
)

// Receiver is a webhook with its key.
type Receiver struct {
	api.Webhook
	Key      api.WebhookKey
	OldKey   api.WebhookKey // nil unless it still signs
	oldUntil time.Time
}

const selectWebhooks = `SELECT number, owner, url, domain, created_at, verified_at, secret, old_secret, old_until FROM webhooks`

func (r *Receiver) columns() []any {
	return []any{&r.Number, &r.Owner, &r.URL, &r.Domain, &r.CreatedAt, &r.VerifiedAt, (*[]byte)(&r.Key), (*[]byte)(&r.OldKey), &r.oldUntil}
}

func findWebhook(tx *store.Tx, owner string, number int64) (r Receiver, found bool) {
	found = tx.Get(selectWebhooks+` WHERE number = ? AND owner = ?`, number, owner).Scan(r.columns()...)
	if !tx.Now.Before(r.oldUntil) {
		r.OldKey = nil
	}
	return r, found
}

func ownWebhook(c *core.Call, number int64) (Receiver, error) {
	r, found := findWebhook(c.Tx, c.Me(), number)
	if !found {
		return r, api.Errorf(api.NotFound, "you have no webhook %d", number).WithFix("See yours with `webhook.list`, or register one with `webhook.create`.")
	}
	return r, nil
}

func countWebhooks(c *core.Call) (n int64) {
	c.Get(`SELECT COUNT(*) FROM webhooks WHERE owner = ?`, c.Me()).Scan(&n)
	return n
}

// CreateWebhook registers an address. Whether it may be reached is decided each
// time that it is dialled, since a name can change what it stands for.
func CreateWebhook(c *core.Call, in *api.WebhookCreateIn) (api.NewWebhookOut, error) {
	u, err := parseAddress(in.URL)
	if err != nil {
		return api.NewWebhookOut{}, err
	}
	if countWebhooks(c) >= maxWebhooks {
		return api.NewWebhookOut{}, api.Errorf(api.TooLarge, "you have %d webhooks, which is the limit", maxWebhooks).WithFix("Remove one with `webhook.delete`.")
	}
	w := api.Webhook{Number: c.NextNumber("webhooks"), Owner: c.Me(), URL: u.String(), Domain: strings.ToLower(u.Hostname()), CreatedAt: c.Now}
	key := newKey()
	c.Exec(`INSERT INTO webhooks (number, owner, url, domain, secret, old_secret, old_until, created_at, verified_at) VALUES (?, ?, ?, ?, ?, ?, 0, ?, 0)`,
		w.Number, w.Owner, w.URL, w.Domain, key, []byte{}, c.Now)
	return api.NewWebhookOut{Webhook: w, Secret: api.WebhookKey(key).Secret()}, nil
}

// RotateWebhook gives a webhook a new secret, with no gap in its deliveries.
func RotateWebhook(c *core.Call, in *api.WebhookIn) (api.NewWebhookOut, error) {
	r, err := ownWebhook(c, in.Webhook)
	if err != nil {
		return api.NewWebhookOut{}, err
	}
	key, until := newKey(), c.Now.Add(oldKeySigns)
	c.Exec(`UPDATE webhooks SET old_secret = secret, old_until = ?, secret = ? WHERE number = ?`, until, key, r.Number)
	return api.NewWebhookOut{Webhook: r.Webhook, Secret: api.WebhookKey(key).Secret(), OldSecretUntil: until}, nil
}

func newKey() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	return key
}

// parseAddress admits only hosts that can be shown outside a fence. Its
// refusals leave the address out, which often holds a secret.
func parseAddress(address string) (*url.URL, error) {
	const hostCharacters = "abcdefghijklmnopqrstuvwxyz0123456789.-_:"
	refuse := func(fault, fix string) (*url.URL, error) {
		return nil, api.Errorf(api.Invalid, "url %s", fault).WithFix("%s", fix).With("field", "url")
	}
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return refuse("is not an http or https address", "Give one such as https://example.com/rota.")
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	switch host := strings.ToLower(u.Hostname()); {
	case u.User != nil:
		return refuse("holds a user name or password", "Leave it out: the receiver knows rota by its signature.")
	case len(host) > 253 || strings.Trim(host, hostCharacters) != "":
		return refuse("has a host that is not a domain name or an IP address", "Write an international name in its xn-- form.")
	case u.Port() != "" && (err != nil || port == 0):
		return refuse("has a port that is not from 1 to 65535", "Correct the port.")
	}
	return u, nil
}

// VerifyWebhook marks a webhook as verified once challenge has succeeded.
func VerifyWebhook(c *core.Call, in *api.WebhookIn, challenge func(context.Context, Receiver) error) (api.WebhookOut, error) {
	r, err := ownWebhook(c, in.Webhook)
	if err != nil {
		return api.WebhookOut{}, err
	}
	if !c.ErrandDone {
		return api.WebhookOut{}, core.Errand(func(ctx context.Context) error { return challenge(ctx, r) })
	}
	r.VerifiedAt = c.Now
	setVerified(c.Tx, r.Number, c.Now)
	return api.WebhookOut{Webhook: r.Webhook}, nil
}

// Unverify records that a receiver has withdrawn its consent. It needs a
// server-wide transaction.
func Unverify(tx *store.Tx, webhook int64) { setVerified(tx, webhook, time.Time{}) }

func setVerified(tx *store.Tx, webhook int64, at time.Time) {
	tx.Exec(`UPDATE webhooks SET verified_at = ? WHERE number = ?`, at, webhook)
	tx.Wake(webhookTopic(webhook).Name)
}

// DeleteWebhook removes a webhook. Its subscriptions, in whichever space, stop
// when they next look for it.
func DeleteWebhook(c *core.Call, in *api.WebhookIn) (api.WebhookOut, error) {
	r, err := ownWebhook(c, in.Webhook)
	if err == nil {
		c.Exec(`DELETE FROM webhooks WHERE number = ?`, r.Number)
		c.Wake(webhookTopic(r.Number).Name)
	}
	return api.WebhookOut{Webhook: r.Webhook}, err
}

func webhookTopic(number int64) store.Topic {
	return store.Topic{Space: store.ServerWide, Name: core.Subject("webhook", number)}
}

// ListWebhooks lists the caller's webhooks.
func ListWebhooks(c *core.Call, in *api.Page) (api.List[api.Webhook], error) {
	after, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Webhook]{}, err
	}
	var webhooks []api.Webhook
	for _, row := range c.Query(selectWebhooks+` WHERE owner = ? AND number > ? ORDER BY number LIMIT ?`, c.Me(), after, in.Size()+1) {
		var r Receiver
		row.Scan(r.columns()...)
		webhooks = append(webhooks, r.Webhook)
	}
	return core.PageOf(*in, webhooks, countWebhooks(c), func(w api.Webhook) string { return core.NumberCursor(w.Number) }), nil
}
