package webhook_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
	"rota/internal/webhook"
)

func register(m *Member, url string) api.WebhookIn {
	return api.WebhookIn{Webhook: Do(m, api.WebhookCreate, api.WebhookCreateIn{URL: url}).Webhook.Number}
}

func TestTheReceiverMustAnswerTheChallenge(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var body api.Challenge
			_ = json.NewDecoder(r.Body).Decode(&body)
			switch r.URL.Path {
			case "/text":
				_, _ = io.WriteString(w, body.Challenge+"\r\n")
			case "/json":
				_ = json.NewEncoder(w).Encode(map[string]string{"challenge": body.Challenge})
			case "/other-secret":
				client.WebhookHandler("whsec_b3RoZXI=", nil).ServeHTTP(w, r)
			case "/missing":
				http.Error(w, body.Challenge, http.StatusNotFound)
			default:
				_, _ = io.WriteString(w, "an internal page")
			}
		}))
		defer web.Close()
		for path, fault := range map[string]string{"/text": "", "/json": "", "/ok": "does not match", "/other-secret": "does not match", "/missing": "404"} {
			hook := register(team.Owner, web.URL+path)
			in := api.SubscriptionIn{Subscription: Do(team.Owner, api.SubscriptionCreate, api.SubscriptionCreateIn{WebhookIn: hook, Scope: api.ScopeInbox}).Subscription.Number}
			if fault != "" {
				refusal := Refused(team.Owner, api.WebhookVerify, hook, api.WebhookUnverified)
				Contains(t, refusal.Message, fault)
				Equal(t, strings.Contains(refusal.Message, "internal page"), false)
			}
			Refused(team.Owner, api.SubscriptionActivate, in, api.WebhookUnverified)
			if fault == "" {
				Equal(t, Do(team.Owner, api.WebhookVerify, hook).Webhook.VerifiedAt, team.Now())
				Do(team.Owner, api.SubscriptionActivate, in)
			}
		}
		Contains(t, Refused(team.Owner, api.WebhookVerify, register(team.Owner, "https"+web.URL[4:]), api.WebhookUnverified).Message, "TLS")
	})
}

func TestALoopbackReceiverIsRefusedUnlessAllowed(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		team.Server.Close()
		team.Config.WebhookAllow = nil
		team.Start()

		// Having been verified does not exempt it.
		team.Owner.Add("One")
		Eventually(t, "the attempt fails", func() bool { return s.get().Error != "" })
		Contains(t, s.attempts().Items[0].Error, "--webhook-allow")
		Equal(t, len(s.got), 0)

		var reached atomic.Bool
		web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		defer web.Close()
		for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
			hook := register(team.Owner, strings.Replace(web.URL, "127.0.0.1", host, 1))
			Contains(t, Refused(team.Owner, api.WebhookVerify, hook, api.WebhookUnverified).Message, "--webhook-allow")
		}
		Equal(t, reached.Load(), false)
	})
}

// These addresses are only compared, never dialled.
func TestTheGuardAdmitsPublicAddressesAndAllowedRanges(t *testing.T) {
	strict, err := webhook.NewGuard(nil)
	Must(t, err)
	lenient, err := webhook.NewGuard([]string{"10.1.0.0/16", " ::1"})
	Must(t, err)
	for want, addresses := range map[[2]bool]string{
		{true, true}:  "8.8.8.8 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
		{false, true}: "10.1.2.3 ::ffff:10.1.2.3 ::1",
		{false, false}: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.2.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255
			:: fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1::1 2001::1`,
	} {
		for text := range strings.FieldsSeq(addresses) {
			if a := netip.MustParseAddr(text); [2]bool{strict.Admits(a), lenient.Admits(a)} != want {
				t.Errorf("%s: want %v", text, want)
			}
		}
	}
	_, err = webhook.NewGuard([]string{"localhost"})
	Contains(t, err.Error(), "--webhook-allow", "localhost")
}

func TestWebhooksAndSubscriptionsBelongToTheirMaker(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Agent("builder", api.Reader))
		hook := api.WebhookIn{Webhook: s.webhook}
		// Not even to its operator, who also owns the space.
		Refused(team.Owner, api.WebhookVerify, hook, api.NotFound)
		Refused(team.Owner, api.WebhookDelete, hook, api.NotFound)
		Refused(team.Owner, api.SubscriptionCreate, api.SubscriptionCreateIn{WebhookIn: hook, Scope: api.ScopeInbox}, api.NotFound)
		Refused(team.Owner, api.SubscriptionAttempts, api.AttemptsIn{SubscriptionIn: s.in}, api.NotFound)
		for _, op := range []api.Op[api.SubscriptionIn, api.SubscriptionOut]{
			api.SubscriptionGet, api.SubscriptionActivate, api.SubscriptionPause, api.SubscriptionResume, api.SubscriptionDelete,
		} {
			Refused(team.Owner, op, s.in, api.NotFound)
		}
		Equal(t, Do(team.Owner, api.WebhookList, api.Page{}).Total+Do(team.Owner, api.SubscriptionList, api.Page{}).Total, 0)
		Equal(t, Do(s.owner, api.WebhookList, api.Page{}).Items[0].Domain, "127.0.0.1")
		Equal(t, Do(s.owner, api.SubscriptionList, api.Page{}).Items, []api.Subscription{s.get()})

		s.do(api.SubscriptionDelete)
		Refused(s.owner, api.SubscriptionGet, s.in, api.NotFound)
	})
}

func TestBadAddressesAndScopesAreRefused(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		for _, url := range []string{
			"example.invalid/hook", "ftp://example.invalid", "https://", "https://me:hunter2@example.invalid", "https://exämple.invalid",
			"https://example.invalid:0", "https://example.invalid:70000", "https://example.invalid/\x1b",
		} {
			refusal := Refused(team.Owner, api.WebhookCreate, api.WebhookCreateIn{URL: url}, api.Invalid)
			Equal(t, strings.Contains(refusal.Message, "hunter2"), false)
		}
		hook, events := register(team.Owner, " https://example.invalid/hook\n"), team.Events()
		for _, in := range []api.SubscriptionCreateIn{
			{Scope: api.ScopeConversation},
			{Scope: api.ScopeChannel},
			{Scope: api.ScopeInbox, Conversation: 1},
			{Scope: api.ScopeInbox, Events: []string{"task.*"}},
			{Scope: api.ScopeSpace, Events: []string{"task"}},
			{Scope: api.ScopeSpace, Events: []string{"task.done, task.added"}},
			{Scope: api.ScopeSpace, Debounce: new(api.Duration(61 * time.Second))},
		} {
			in.WebhookIn = hook
			Refused(team.Owner, api.SubscriptionCreate, in, api.Invalid)
		}
		Equal(t, team.Events(), events)
	})
}
