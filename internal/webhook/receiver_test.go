package webhook_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

func allowLoopback(c *server.Config) { c.WebhookAllow = []string{"127.0.0.0/8"} }
func realClock(c *server.Config)     { c.Clock = nil }

// each is Each on servers that may call loopback.
func each(t *testing.T, test func(*testing.T, *Team), options ...func(*server.Config)) {
	t.Helper()
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) { test(t, NewTeam(t, db, append(options, allowLoopback)...)) })
}

// delivery is a request that the Standard Webhooks library has verified.
type delivery struct {
	api.Wake
	header http.Header
	body   []byte
}

func (d delivery) request() *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(d.body))
	r.Header = d.header.Clone()
	return r
}

// receiver uses the specification's own library, and nothing of rota's.
type receiver struct {
	*testing.T
	owner   *Member
	webhook int64
	secret  string
	got     chan delivery
	answer  atomic.Pointer[http.HandlerFunc]
}

func newReceiver(t *testing.T, owner *Member) *receiver {
	t.Helper()
	r := &receiver{T: t, owner: owner, got: make(chan delivery, 1000)}
	r.answerWith(http.StatusNoContent)
	web := httptest.NewUnstartedServer(r)
	created := Do(owner, api.WebhookCreate, api.WebhookCreateIn{URL: "http://" + web.Listener.Addr().String() + "/rota"})
	r.webhook, r.secret = created.Webhook.Number, created.Secret
	web.Start()
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	Do(owner, api.WebhookVerify, api.WebhookIn{Webhook: r.webhook})
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	d := delivery{header: request.Header}
	verifier, err := standardwebhooks.NewWebhook(r.secret)
	if err == nil {
		d.body, err = io.ReadAll(request.Body)
	}
	if err == nil {
		err = verifier.Verify(d.body, d.header)
	}
	if err == nil {
		err = json.Unmarshal(d.body, &d.Wake)
	}
	if err != nil {
		r.Errorf("a request does not verify: %v", err)
		return
	}
	if challenge := d.header.Get(standardwebhooks.HeaderWebhookChallenge); challenge != "" {
		w.Header().Set(standardwebhooks.HeaderWebhookChallengeResponse, verifier.EndpointVerificationResponse(challenge))
		return
	}
	answer := *r.answer.Load()
	r.got <- d
	answer(w, request)
}

func (r *receiver) answerBy(h http.HandlerFunc) { r.answer.Store(&h) }

func (r *receiver) answerWith(status int, header ...string) {
	r.answerBy(func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
	})
}

func (r *receiver) hang() {
	r.answerBy(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
}

func (r *receiver) next() delivery {
	r.Helper()
	select {
	case d := <-r.got:
		return d
	case <-time.After(time.Minute):
		r.Fatal("no delivery came")
		return delivery{}
	}
}

// subscription is one of a receiver's.
type subscription struct {
	*receiver
	in api.SubscriptionIn
}

// subscribe has no debounce unless in gives one.
func (r *receiver) subscribe(in api.SubscriptionCreateIn) subscription {
	r.Helper()
	if in.Webhook = r.webhook; in.Debounce == nil {
		in.Debounce = new(api.Duration(0))
	}
	return subscription{r, api.SubscriptionIn{Subscription: Do(r.owner, api.SubscriptionCreate, in).Subscription.Number}}
}

// followTasks is an active subscription to new tasks, with a receiver of its own.
func followTasks(t *testing.T, owner *Member) subscription {
	t.Helper()
	return newReceiver(t, owner).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace, Events: []string{"task.added"}}).do(api.SubscriptionActivate)
}

func (s subscription) do(op api.Op[api.SubscriptionIn, api.SubscriptionOut]) subscription {
	s.Helper()
	Do(s.owner, op, s.in)
	return s
}

func (s subscription) get() api.Subscription {
	return Do(s.owner, api.SubscriptionGet, s.in).Subscription
}

func (s subscription) attempts() api.List[api.Attempt] {
	return Do(s.owner, api.SubscriptionAttempts, api.AttemptsIn{SubscriptionIn: s.in, Page: api.Page{Limit: 200}})
}

// settled returns the next delivery, once its outcome is recorded.
func (s subscription) settled() delivery {
	s.Helper()
	d := s.next()
	Eventually(s, "the attempt is recorded", func() bool { return s.attempts().Items[0].Outcome != api.AttemptUnknown })
	return d
}

func (s subscription) stops(why string) {
	s.Helper()
	Eventually(s, "the subscription stops", func() bool { return s.get().State == api.SubscriptionStopped })
	Contains(s, s.get().Error, why)
}

// now is the journal's cursor.
func now(team *Team) api.Cursor { return api.Cursor(strconv.FormatInt(team.Events(), 10)) }
