package webhook_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func send(from *Member, to, body string) api.Post {
	return Do(from, api.PostSend, api.PostSendIn{To: to, PostWords: api.PostWords{Body: body}}).Post
}

func followInbox(t *testing.T, owner *Member) subscription {
	t.Helper()
	return newReceiver(t, owner).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeInbox}).do(api.SubscriptionActivate)
}

// mail is what a delivery's cursor leads its owner to.
func (s subscription) mail(d delivery) (bodies []string) {
	for _, item := range Do(s.owner, api.InboxList, api.InboxListIn{Page: api.Page{After: d.After}}).Items {
		bodies = append(bodies, item.Text)
	}
	return bodies
}

func TestAnInboxSubscriptionHearsOnlyItsOwnersNewMail(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		send(bob, "ann", "Before activation")
		s := followInbox(t, ann)
		send(team.Owner, "bob", "For another")
		send(ann, "bob", "From its owner")
		team.Advance(time.Second)
		post := send(bob, "ann", "For ann")
		d := s.settled()
		Equal(t, d.Timestamp, team.Now())
		Equal(t, s.mail(d), []string{"For ann"})
		Equal(t, s.attempts().Total, 1)
		// The receiver's 2xx is no receipt.
		Equal(t, Do(bob, api.PostGet, api.PostGetIn{Post: post.Number}).Receipts[0].State, api.Stored)
	})
}

func TestGoodNewsAndMailThatWasShownCallNoWebhook(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		s := newReceiver(t, ann).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeInbox, Debounce: new(api.Duration(time.Second))}).do(api.SubscriptionActivate)
		send(bob, "ann", "Read within the debounce")
		Do(ann, api.InboxRead, api.InboxReadIn{})
		ann.Finish(team.Owner.Add("A task"))
		bob.Confirm(1)
		team.Advance(time.Minute)
		send(bob, "ann", "Unread")
		sent := team.Now()
		team.Advance(time.Second)
		Equal(t, s.next().Timestamp, sent)
	})
}

func TestAConversationOrChannelSubscriptionHearsOnlyOthersPostsThere(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		ann, bob, cy := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer), team.Agent("cy", api.Writer)
		pair := newReceiver(t, ann).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeConversation, Conversation: send(bob, "ann", "Hello").Conversation})
		channel := newReceiver(t, ann).subscribe(api.SubscriptionCreateIn{Scope: api.ScopeChannel, Channel: "general"})
		pair.do(api.SubscriptionActivate)
		channel.do(api.SubscriptionActivate)
		send(cy, "ann", "Another conversation of ann's")
		send(bob, "cy", "One of others")
		send(ann, "bob", "Its own post")
		send(ann, "", "Its own post in the channel")
		team.Advance(time.Second)
		for to, s := range map[string]subscription{"ann": pair, "": channel} {
			send(bob, to, "News for "+to)
			d := s.next()
			Equal(t, d.Timestamp, team.Now())
			Equal(t, d.Cursor, now(team))
		}
		Refused(ann, api.SubscriptionCreate, api.SubscriptionCreateIn{WebhookIn: api.WebhookIn{Webhook: pair.webhook}, Scope: api.ScopeConversation, Conversation: 99}, api.NotFound)
	})
}

func TestAPausedSpaceHoldsDeliveries(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Owner)
		Do(team.Owner, api.SpacePause, api.None{})
		team.Owner.Add("Held")
		team.Advance(time.Minute)
		Do(team.Owner, api.SpaceResume, api.None{})
		s.settled()
		Equal(t, s.attempts().Items[0].At, team.Now())
	})
}

func TestAnInboxWebhookKeepsToTheWakeBudget(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{WakesPerHour: new(1)})
		ann, bob := team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
		s := followInbox(t, ann)
		send(bob, "ann", "First")
		s.settled()
		send(bob, "ann", "Second")
		Eventually(t, "the operator is told", func() bool { return slices.Contains(team.Owner.Told(), api.ReasonWakeBudget) })
		Equal(t, s.attempts().Total, 1)
		team.Advance(time.Hour)
		Equal(t, s.mail(s.next()), []string{"Second"})
	})
}

func TestAFailingWebhookShowsInAttention(t *testing.T) {
	each(t, func(t *testing.T, team *Team) {
		s := followTasks(t, team.Agent("ann", api.Writer))
		shown := func() bool {
			return slices.ContainsFunc(Do(team.Owner, api.SpaceAttention, api.Page{}).Items, func(i api.AttentionItem) bool {
				return i.Kind == api.Undelivered && i.Subject == "subscription:1" && i.Member == "ann"
			})
		}
		s.answerWith(http.StatusServiceUnavailable, "Retry-After", "600")
		team.Owner.Add("One")
		s.settled()
		Equal(t, shown(), false)
		team.Advance(time.Minute)
		Equal(t, shown(), true)
		s.answerWith(http.StatusOK)
		s.do(api.SubscriptionResume).settled()
		Equal(t, shown(), false)
	})
}
