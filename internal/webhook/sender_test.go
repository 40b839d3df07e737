package webhook_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

func TestADeliveryIsSignedBothWaysAndHoldsNoContent(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		after := now(team)
		team.Owner.Add("The hidden title")
		d := s.settled()
		Equal(t, d.Wake, api.Wake{
			ID: d.header.Get("webhook-id"), Type: api.DeliveryWake, Timestamp: team.Now(), Issuer: team.Server.URL,
			Space: SpaceName, Subscription: 1, Scope: api.ScopeSpace, After: after, Cursor: now(team),
		})
		Equal(t, strings.Contains(string(d.body), "hidden"), false)
		Equal(t, Do(team.Owner, api.EventList, api.EventListIn{Page: api.Page{After: d.After}}).Items[0].Subject, "task:1")

		published := Do(team.WithToken(""), api.WebhookKeys, api.None{}).Keys[0]
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(published, "whpk_"))
		Must(t, err)
		_, encoded, _ := strings.Cut(d.header.Get("webhook-signature"), " v1a,")
		signature, err := base64.StdEncoding.DecodeString(encoded)
		Must(t, err)
		Equal(t, ed25519.Verify(key, []byte(d.ID+"."+d.header.Get("webhook-timestamp")+"."+string(d.body)), signature), true)

		wake, err := client.VerifyWebhook(d.request(), s.secret)
		Must(t, err)
		Equal(t, wake, d.Wake)
		a := s.attempts().Items[0]
		Equal(t, a, api.Attempt{Number: 1, Delivery: d.ID, Cursor: d.Cursor, At: team.Now(), Took: a.Took, Outcome: api.AttemptAccepted, Status: 204})
	})
}

func TestAfterARotationBothSecretsSignForADay(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		Refused(team.Agent("other", api.Admin), api.WebhookRotate, api.WebhookIn{Webhook: s.webhook}, api.NotFound)
		old, rotated := s.secret, Do(team.Owner, api.WebhookRotate, api.WebhookIn{Webhook: s.webhook})
		Equal(t, rotated.OldSecretUntil, team.Now().Add(24*time.Hour))
		signedBy := func() (secrets []string) {
			team.Owner.Add("News")
			d := s.settled()
			for _, secret := range []string{old, rotated.Secret} {
				if _, err := client.VerifyWebhook(d.request(), secret); err == nil {
					secrets = append(secrets, secret)
				}
			}
			return secrets
		}
		Equal(t, signedBy(), []string{old, rotated.Secret})
		s.secret = rotated.Secret
		team.Advance(24 * time.Hour)
		Equal(t, signedBy(), []string{rotated.Secret})
	})
}

func TestASenderIsToldThatAWebhookIsCalled(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followInbox(t, team.Agent("ann", api.Writer))
		reach := func(body string) api.Reach { return team.Owner.Send("ann", body).Recipients[0].Reach }
		team.Advance(5 * time.Hour)
		Equal(t, reach("Though it is gone"), api.ReachWebhook)
		Do(team.Owner, api.SpacePause, api.None{})
		Equal(t, reach("In a pause"), api.ReachPaused)
		Do(team.Owner, api.SpaceResume, api.None{})
		s.do(api.SubscriptionPause)
		Equal(t, reach("With its subscription paused"), api.ReachNextCall)
	})
}

func TestOnlyWhatFollowsActivationCounts(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		team.Owner.Add("Before it exists")
		s := newReceiver(t, team.Owner).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace})
		team.Owner.Add("Before it is active")
		Refused(team.Owner, api.SubscriptionResume, s.in, api.Invalid)
		s.do(api.SubscriptionActivate)
		activated := now(team)
		team.Owner.Add("After")
		d := s.settled()
		Equal(t, []api.Cursor{d.After, d.Cursor}, []api.Cursor{activated, now(team)})
		Equal(t, s.attempts().Total, 1)
	})
}

func TestAFilterSkipsAnyNumberOfOtherEvents(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := newReceiver(t, team.Owner).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace, Events: []string{"member.*"}}).do(api.SubscriptionActivate)
		var plan api.TaskPlanIn
		for range 4500 {
			plan.Tasks = append(plan.Tasks, api.PlanEntry{NewTask: api.NewTask{Title: "Noise"}})
		}
		Do(team.Owner, api.TaskPlan, plan)
		team.Agent("newcomer", api.Writer)
		Equal(t, s.next().Cursor, now(team))
	})
}

func TestEventsWithinTheDebounceMerge(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		r := newReceiver(t, team.Owner)
		created := Do(team.Owner, api.SubscriptionCreate, api.SubscriptionCreateIn{WebhookIn: api.WebhookIn{Webhook: r.webhook}, Scope: api.ScopeSpace}).Subscription
		Equal(t, created.Debounce.Std(), time.Second)
		s := subscription{r, api.SubscriptionIn{Subscription: created.Number}}.do(api.SubscriptionActivate)
		first := team.Now()
		for range 4 {
			team.Owner.Add("One of a burst")
			team.Advance(249 * time.Millisecond)
		}
		team.Advance(4 * time.Millisecond)
		d := s.settled()
		Equal(t, d.Cursor, now(team))
		Equal(t, d.Timestamp, first)
		Equal(t, s.attempts().Items[0].At, first.Add(time.Second))
	})
}

func TestResumeDeliversWhatAPauseHeldAndActivateDoesNot(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner).do(api.SubscriptionPause)
		team.Owner.Add("Held")
		team.Owner.Add("Held too")
		held := now(team)
		s.do(api.SubscriptionResume)
		Equal(t, s.settled().Cursor, held)

		s.do(api.SubscriptionPause)
		team.Owner.Add("Dropped")
		s.do(api.SubscriptionActivate)
		activated := now(team)
		team.Owner.Add("Delivered")
		Equal(t, s.settled().After, activated)
		Equal(t, s.attempts().Total, 2)
	})
}

func TestRetriesBackOffUnderOneIDAndEnd(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		builder := team.Agent("builder", api.Writer)
		s := followTasks(t, builder)
		s.answerWith(http.StatusInternalServerError)
		team.Owner.Add("Unheard")
		first := s.settled()
		team.Owner.Add("Behind it")
		behind := now(team)
		for least, tries := time.Second, 1; tries < 36; least, tries = min(2*least, time.Hour), tries+1 {
			wait := s.get().NextAttemptAt.Sub(team.Now())
			if wait < least || wait > least*5/4 {
				t.Fatalf("after %d tries the wait is %s", tries, wait)
			}
			team.Advance(wait)
			Equal(t, s.settled().body, first.body)
		}
		s.stops("36 attempts failed; the last: the receiver answered 500 Internal Server Error")
		Equal(t, slices.Contains(builder.Told(), api.ReasonWebhookStopped), true)
		Equal(t, slices.Contains(team.Owner.Told(), api.ReasonWebhookStopped), true)

		s.answerWith(http.StatusOK)
		s.do(api.SubscriptionResume)
		Equal(t, s.next().ID, first.ID)
		d := s.settled()
		Equal(t, []api.Cursor{d.After, d.Cursor}, []api.Cursor{first.Cursor, behind})
		Equal(t, s.get().Error, "")
	})
}

func TestOnlyTheLatestAttemptsAreKept(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		for range 103 {
			team.Owner.Add("One")
			s.next()
		}
		page := s.attempts()
		Equal(t, []int64{page.Total, int64(len(page.Items)), page.Items[0].Number}, []int64{100, 100, 103})
		older := Do(team.Owner, api.SubscriptionAttempts, api.AttemptsIn{SubscriptionIn: s.in, Page: api.Page{After: "5"}})
		Equal(t, len(older.Items), 1)
	})
}

func TestRetryAfterIsHonouredWithinADay(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		s.answerWith(http.StatusTooManyRequests, "Retry-After", "120")
		team.Owner.Add("One")
		s.settled()
		Equal(t, s.get().NextAttemptAt, team.Now().Add(2*time.Minute))

		s.answerWith(http.StatusServiceUnavailable, "Retry-After", time.Now().AddDate(1, 0, 0).UTC().Format(http.TimeFormat))
		team.Advance(2 * time.Minute)
		s.settled()
		Equal(t, s.get().NextAttemptAt, team.Now().Add(24*time.Hour))
	})
}

func TestGoneStopsEverySubscriptionOfTheWebhook(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		other := s.subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace, Events: []string{"gate.*"}}).do(api.SubscriptionActivate)
		s.answerWith(http.StatusGone)
		team.Owner.Add("One")
		s.stops("410 Gone")
		other.stops("410 Gone")
		Refused(team.Owner, api.SubscriptionResume, s.in, api.WebhookUnverified)
		Equal(t, s.attempts().Total, 1)

		s.answerWith(http.StatusOK)
		Do(team.Owner, api.WebhookVerify, api.WebhookIn{Webhook: s.webhook})
		s.do(api.SubscriptionResume)
		Equal(t, s.next().ID, s.next().ID)
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		var reached atomic.Bool
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		defer elsewhere.Close()
		s := followTasks(t, team.Owner)
		s.answerWith(http.StatusTemporaryRedirect, "Location", elsewhere.URL)
		team.Owner.Add("One")
		s.settled()
		Contains(t, s.attempts().Items[0].Error, "307", "not followed")
		Equal(t, reached.Load(), false)
	})
}

func TestAQueuedWakeIsDroppedWithAccess(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		removed, revoked := team.Agent("removed", api.Writer), team.Agent("revoked", api.Writer)
		retrying, deleted := followTasks(t, removed), followTasks(t, team.Owner)
		debouncing := newReceiver(t, revoked).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace, Debounce: new(api.Duration(time.Minute))}).do(api.SubscriptionActivate)
		for _, s := range []subscription{retrying, deleted} {
			s.answerWith(http.StatusBadGateway)
		}
		team.Owner.Add("Queued")
		retrying.settled()
		deleted.settled()

		Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: "removed"})
		Do(team.Owner, api.WebhookDelete, api.WebhookIn{Webhook: deleted.webhook})
		for _, token := range Do(team.Owner, api.TokenList, api.Page{}).Items {
			if token.Handle == "revoked" {
				Do(team.Owner, api.TokenRevoke, api.TokenIn{ID: token.ID})
			}
		}
		team.Advance(time.Hour)
		deleted.stops("its webhook was deleted")
		Eventually(t, "all three have stopped", func() bool {
			events := Do(team.Owner, api.EventList, api.EventListIn{}).Items
			return len(slices.DeleteFunc(events, func(e api.Event) bool { return e.Type != "subscription.stopped" })) == 3
		})
		Equal(t, []int{len(retrying.got), len(deleted.got), len(debouncing.got)}, []int{0, 0, 0})

		// Coming back brings nothing from before, or from the time outside.
		team.Owner.Add("While outside")
		Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: "removed", Role: api.Writer})
		retrying.stops("lost access")
		retrying.do(api.SubscriptionResume)
		resumed := now(team)
		team.Owner.Add("Inside again")
		Equal(t, retrying.next().After, resumed)
	})
}

func TestHangingReceiversDelayNoOther(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		hanging := newReceiver(t, team.Owner)
		hanging.hang()
		var stuck []subscription
		for range 20 {
			stuck = append(stuck, hanging.subscribe(api.SubscriptionCreateIn{Scope: api.ScopeSpace, Events: []string{"task.added"}}).do(api.SubscriptionActivate))
		}
		prompt := followTasks(t, team.Owner)
		team.Owner.Add("One")
		for range stuck {
			hanging.next()
		}
		prompt.next()
		team.Owner.Add("Two")
		Equal(t, prompt.next().Cursor, now(team))
		Equal(t, stuck[0].attempts().Items[0].Outcome, api.AttemptUnknown)
	})
}

func TestARestartInterruptsAnAttemptAndRepeatsIt(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		s.hang()
		team.Owner.Add("One")
		first := s.next()
		team.Server.Close()
		s.answerWith(http.StatusOK)
		team.Advance(2 * time.Second)
		team.Start()
		Equal(t, s.settled().body, first.body)
		Contains(t, s.attempts().Items[1].Error, "the server stopped")
	})
}

// addNodes starts more servers on the team's database.
func addNodes(t *testing.T, team *Team, n int) (nodes []*server.Server) {
	config := team.Config
	config.Listen = "127.0.0.1:0"
	for range n {
		node, err := server.Start(context.Background(), config)
		Must(t, err)
		t.Cleanup(node.Close)
		nodes = append(nodes, node)
	}
	return nodes
}

func TestSeveralNodesDeliverEachEventOnce(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, Postgres(t), allowLoopback, realClock)
	nodes := addNodes(t, team, 2)
	s := followTasks(t, team.Owner)
	position, deliveries := now(team), int64(0)
	drain := func() {
		for end := now(team); position != end; deliveries++ {
			d := s.next()
			Equal(t, d.After, position) // a repeat or a gap would break the chain
			position = d.Cursor
		}
	}
	for range 10 {
		for range 4 {
			team.Owner.Add("One")
		}
		drain()
	}
	// The node that took the subscription's writes is not needed for its deliveries.
	team.Server.Close()
	team.Owner.Transport = client.HTTP(nodes[0].URL, http.DefaultClient)
	team.Owner.Add("Through another node")
	for d := s.next(); d.Cursor != now(team); d = s.next() {
		Equal(t, d.Cursor, position) // the attempt that the stop may have cut short
		deliveries++
	}
	Equal(t, s.attempts().Total, deliveries+1)
}

func TestAnotherNodeTakesOverAnAttemptWhoseLeaseRanOut(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, Postgres(t), allowLoopback)
	addNodes(t, team, 1)
	s := followTasks(t, team.Owner)
	release := make(chan struct{})
	s.answerBy(func(w http.ResponseWriter, _ *http.Request) { <-release; w.WriteHeader(http.StatusBadGateway) })
	team.Owner.Add("One")
	first := s.next()
	s.answerBy(func(http.ResponseWriter, *http.Request) {})
	team.Advance(30 * time.Second)
	Equal(t, s.settled().ID, first.ID)
	close(release)
	Eventually(t, "the late outcome is recorded", func() bool { return s.attempts().Items[1].Outcome == api.AttemptFailed })
	Equal(t, s.get().Error, "")
}
