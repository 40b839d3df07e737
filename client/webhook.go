package client

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"rota/api"
)

const (
	maxDelivery = 16 << 10
	// clockTolerance bounds the replay of a recorded delivery.
	clockTolerance = 5 * time.Minute
)

// VerifyWebhook reads a delivery, and returns it if it is recent and signed
// with the secret. A retry repeats the Wake's ID.
func VerifyWebhook(r *http.Request, secret string) (api.Wake, error) {
	key, err := api.ParseWebhookSecret(secret)
	if err != nil {
		return api.Wake{}, err
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxDelivery))
	if err != nil {
		return api.Wake{}, fmt.Errorf("read the delivery: %w", err)
	}
	timestamp := r.Header.Get(api.HeaderWebhookTimestamp)
	want := []byte(key.Sign(api.SignedContent(r.Header.Get(api.HeaderWebhookID), timestamp, body)))
	signatures := strings.Fields(r.Header.Get(api.HeaderWebhookSignature))
	if !slices.ContainsFunc(signatures, func(got string) bool { return hmac.Equal([]byte(got), want) }) {
		return api.Wake{}, errors.New("the delivery is not signed with this secret")
	}
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || time.Since(time.Unix(seconds, 0)).Abs() > clockTolerance {
		return api.Wake{}, fmt.Errorf("the delivery's timestamp is not within %s of this machine's clock", api.Duration(clockTolerance))
	}
	var wake api.Wake
	if err := json.Unmarshal(body, &wake); err != nil || wake.Type != api.DeliveryWake {
		return api.Wake{}, errors.New("the request is not a subscription's delivery")
	}
	return wake, nil
}

// WebhookHandler is a whole receiver. It answers the challenge of
// webhook.verify, refuses what VerifyWebhook does, and passes on the rest.
// The server waits for woken to return, for 15 seconds at most.
func WebhookHandler(secret string, woken func(api.Wake)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, err := api.ParseWebhookSecret(secret)
		if challenge := r.Header.Get(api.HeaderWebhookChallenge); challenge != "" && err == nil {
			w.Header().Set(api.HeaderWebhookChallengeResponse, key.Answer(challenge))
		} else if wake, err := VerifyWebhook(r, secret); err == nil {
			woken(wake)
		} else {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	})
}
