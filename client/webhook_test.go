package client_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"rota/api"
	"rota/client"
)

func TestWebhookHandlerPassesOnOnlyFreshSignedDeliveries(t *testing.T) {
	const secret, wake = "whsec_dGhlIHJlY2VpdmVyJ3Mgb3duIHNlY3JldA==", `{"type":"subscription.wake","cursor":"7"}`
	for name, c := range map[string]struct {
		secret, signed, sent string
		age                  time.Duration
		taken                bool
	}{
		"sound":           {secret, wake, wake, 0, true},
		"another secret":  {"whsec_b3RoZXI=", wake, wake, 0, false},
		"altered":         {secret, wake, wake + " ", 0, false},
		"old":             {secret, wake, wake, 10 * time.Minute, false},
		"from the future": {secret, wake, wake, -10 * time.Minute, false},
		"not a delivery":  {secret, `{"type":"webhook.verify"}`, `{"type":"webhook.verify"}`, 0, false},
	} {
		signer, err := standardwebhooks.NewWebhook(c.secret)
		if err != nil {
			t.Fatal(err)
		}
		at := time.Now().Add(-c.age)
		signature, _ := signer.Sign("msg_1", at, []byte(c.signed))
		r, w := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(c.sent)), httptest.NewRecorder()
		r.Header.Set("webhook-id", "msg_1")
		r.Header.Set("webhook-timestamp", strconv.FormatInt(at.Unix(), 10))
		r.Header.Set("webhook-signature", "v1a,b3RoZXI= "+signature)
		var got api.Wake
		client.WebhookHandler(secret, func(wake api.Wake) { got = wake }).ServeHTTP(w, r)
		if (got.Cursor == "7") != c.taken || (w.Code == http.StatusNoContent) != c.taken {
			t.Errorf("%s: answered %d and passed on %+v", name, w.Code, got)
		}

		r, w = httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		r.Header.Set("webhook-challenge", name)
		client.WebhookHandler(secret, nil).ServeHTTP(w, r)
		if err := signer.VerifyEndpointVerificationResponse(name, w.Header().Get("webhook-challenge-response")); (err == nil) != (c.secret == secret) {
			t.Errorf("%s: the challenge's answer: %v", name, err)
		}
	}
}
