package webhook

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core/subscription"
	"rota/internal/version"
)

// maxAnswer bounds what is read of a receiver's headers, and of its body.
const maxAnswer = 32 << 10

// Poster makes signed requests to receivers.
type Poster struct {
	issuer string
	key    ed25519.PrivateKey
	// A bare transport follows no redirect. It has no proxy either, which would dial past the guard.
	transport *http.Transport
}

// NewPoster returns a Poster for the server at the address issuer.
func NewPoster(issuer string, key ed25519.PrivateKey, guard *Guard) *Poster {
	return &Poster{issuer, key, &http.Transport{
		DialContext: (&net.Dialer{Control: guard.control, Timeout: subscription.Timeout}).DialContext,
		// A reused connection that the receiver has just closed would fail an attempt.
		DisableKeepAlives: true, DisableCompression: true,
		TLSHandshakeTimeout: subscription.Timeout, MaxResponseHeaderBytes: maxAnswer,
	}}
}

// PublicKey is the key of the v1a signatures, in the specification's form.
func (p *Poster) PublicKey() string {
	return "whpk_" + base64.StdEncoding.EncodeToString(p.key.Public().(ed25519.PublicKey))
}

// answer is what came of a request.
type answer struct {
	subscription.Outcome
	header http.Header
	body   []byte
}

// post sends one request. Only a challenge's answer has a body worth reading.
func (p *Poster) post(ctx context.Context, to subscription.Receiver, id string, body []byte, challenge string) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, subscription.Timeout)
	defer cancel()
	started := time.Now()
	defer func() { a.Took = time.Since(started) }()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		a.Error = explain(err)
		return a
	}
	timestamp := strconv.FormatInt(started.Unix(), 10)
	content := api.SignedContent(id, timestamp, body)
	signatures := to.Key.Sign(content)
	if to.OldKey != nil {
		signatures += " " + to.OldKey.Sign(content)
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"rota/" + version.String()},
		api.HeaderWebhookID: {id}, api.HeaderWebhookTimestamp: {timestamp},
		api.HeaderWebhookSignature: {signatures + " v1a," + base64.StdEncoding.EncodeToString(ed25519.Sign(p.key, content))},
	}
	if challenge != "" {
		request.Header.Set(api.HeaderWebhookChallenge, challenge)
	}
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		a.Error = explain(err)
		return a
	}
	defer func() { _ = response.Body.Close() }()
	a.Status, a.header, a.RetryAfter = response.StatusCode, response.Header, retryAfter(response.Header.Get("Retry-After"))
	switch status := strings.TrimSpace(fmt.Sprint(a.Status, " ", http.StatusText(a.Status))); {
	case a.Status/100 == 3:
		a.Error = "the receiver answered " + status + ", and redirects are not followed"
	case a.Status/100 != 2:
		a.Error = "the receiver answered " + status
	case challenge != "":
		a.body, _ = io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // one that breaks off is no echo
	}
	return a
}

// explain keeps to fixed words. An error's own text can hold what the receiver
// sent, and addresses inside the server's network.
func explain(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errNotAllowed):
		return errNotAllowed.Error()
	case errors.Is(err, context.Canceled):
		return "the server stopped before the receiver answered"
	case unresolved:
		return "the receiver's name could not be resolved"
	case untrusted:
		return "the receiver's TLS certificate is not valid"
	case notTLS:
		return "the receiver does not speak TLS"
	case timeout != nil && timeout.Timeout():
		return fmt.Sprintf("the receiver did not answer within %s", subscription.Timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	}
	return "the connection failed, or the answer was not HTTP"
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// Challenge returns a refusal unless the receiver shows that it wants deliveries.
func (p *Poster) Challenge(ctx context.Context, to subscription.Receiver) error {
	random := make([]byte, 32)
	_, _ = rand.Read(random)
	challenge := base64.StdEncoding.EncodeToString(random)
	body, err := json.Marshal(api.Challenge{Type: api.DeliveryChallenge, Issuer: p.issuer, Challenge: challenge})
	if err != nil {
		return err
	}
	a := p.post(ctx, to, "msg_"+rand.Text(), body, challenge)
	fix := "Have the receiver answer 2xx with the request's challenge as its body, then call `webhook.verify` again."
	switch {
	case a.Error == errNotAllowed.Error():
		fix = "Use a public address, or have the server started with --webhook-allow CIDR, or ROTA_WEBHOOK_ALLOW."
	case a.Status == 0:
		fix = "Check the address and start the receiver, then call `webhook.verify` again."
	case a.Error != "":
	case a.meets(challenge, to.Key):
		return nil
	default:
		a.Error = "the receiver's answer does not match the challenge"
	}
	return api.Errorf(api.WebhookUnverified, "webhook %d failed its challenge: %s", to.Number, a.Error).WithFix("%s", fix)
}

// meets takes the specification's signed response, or else a plain echo.
func (a answer) meets(challenge string, key api.WebhookKey) bool {
	if response := a.header.Get(api.HeaderWebhookChallengeResponse); response != "" {
		return hmac.Equal([]byte(response), []byte(key.Answer(challenge)))
	}
	var echo api.Challenge
	return string(bytes.TrimSpace(a.body)) == challenge || json.Unmarshal(a.body, &echo) == nil && echo.Challenge == challenge
}
