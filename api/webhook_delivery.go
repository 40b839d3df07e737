package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"time"
)

// The headers of the Standard Webhooks specification and its endpoint verification.
const (
	HeaderWebhookID                = "Webhook-Id"
	HeaderWebhookTimestamp         = "Webhook-Timestamp"
	HeaderWebhookSignature         = "Webhook-Signature"
	HeaderWebhookChallenge         = "Webhook-Challenge"
	HeaderWebhookChallengeResponse = "Webhook-Challenge-Response"
)

// The types of what a receiver is sent.
const (
	DeliveryWake      = "subscription.wake"
	DeliveryChallenge = "webhook.verify"
)

// Wake is the body of a delivery. It says where to look, and holds no content.
type Wake struct {
	ID           string    `json:"id"` // as in the header, and the same in every retry
	Type         string    `json:"type"`
	Timestamp    time.Time `json:"timestamp"` // of the first event that it stands for
	Issuer       string    `json:"issuer"`    // the server's address
	Space        string    `json:"space"`
	Subscription int64     `json:"subscription"`
	Scope        Scope     `json:"scope"`
	// The news is past After and up to Cursor. These are cursors of inbox.list for
	// the scope inbox, and otherwise of event.list.
	After  Cursor `json:"after"`
	Cursor Cursor `json:"cursor"`
}

// Challenge is the body of the request that verifies a webhook.
type Challenge struct {
	Type      string `json:"type"`
	Issuer    string `json:"issuer"`
	Challenge string `json:"challenge"`
}

// WebhookKey is the key within a webhook's secret.
type WebhookKey []byte

const secretPrefix = "whsec_"

// ParseWebhookSecret reads the secret that webhook.create answered.
func ParseWebhookSecret(secret string) (WebhookKey, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), secretPrefix))
	if err != nil || len(key) == 0 {
		return nil, errors.New("the webhook's secret is not whsec_ and base64")
	}
	return key, nil
}

// Secret is the key as its owner is given it.
func (k WebhookKey) Secret() string { return secretPrefix + base64.StdEncoding.EncodeToString(k) }

// SignedContent is what both kinds of signature cover.
func SignedContent(id, timestamp string, body []byte) []byte {
	return append([]byte(id+"."+timestamp+"."), body...)
}

// Sign returns the v1 signature of some content.
func (k WebhookKey) Sign(content []byte) string {
	return "v1," + base64.StdEncoding.EncodeToString(k.mac(content))
}

// Answer is the response to a challenge. It uses a key of its own, so that a
// receiver which answers any challenge cannot be made to sign a delivery.
func (k WebhookKey) Answer(challenge string) string {
	return WebhookKey(k.mac([]byte("wev-v1"))).Sign([]byte(challenge))
}

func (k WebhookKey) mac(content []byte) []byte {
	h := hmac.New(sha256.New, k)
	h.Write(content)
	return h.Sum(nil)
}
