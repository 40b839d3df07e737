package inbox_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"rota/api"
	"rota/internal/core/inbox"
	"rota/internal/render"
	. "rota/internal/rotatest"
)

func pair(team *Team) (ann, bob *Member) {
	return team.Agent("ann", api.Writer), team.Agent("bob", api.Writer)
}

func ids(items []api.InboxItem) (all []int64) {
	for _, item := range items {
		all = append(all, item.ID)
	}
	return all
}

// mailLine is the count that ends any answer to the member.
func mailLine(t *testing.T, m *Member) int64 {
	reply, err := m.Do(t.Context(), api.Request{Operation: api.Status.Name, CountMail: true})
	Must(t, err)
	return reply.Mail
}

func TestReceiptsKeepTheFourFactsApart(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		receipt := func(post int64) api.Receipt { return Do(ann, api.PostGet, api.PostGetIn{Post: post}).Receipts[0] }
		step := func() time.Time { team.Advance(time.Second); return team.Now() }
		want := api.Receipt{Post: ann.Send("bob", "One").Post.Number, To: "bob", State: api.Stored, StoredAt: team.Now()}

		// An answer that is lost loses no mail.
		Equal(t, bob.Inbox(), bob.Inbox())
		Equal(t, receipt(1), want)
		Equal(t, team.Owner.Told(), nil)
		Refused(team.Owner, api.InboxAck, api.InboxAckIn{IDs: ids(bob.Inbox())}, api.NotFound)

		want.State, want.DeliveredAt, want.Route = api.Delivered, step(), api.RouteAPI
		bob.ReadMail()
		Equal(t, receipt(1), want)
		Equal(t, []int64{int64(len(bob.Inbox())), mailLine(t, bob)}, []int64{1, 0})

		want.State, want.AcknowledgedAt = api.Acknowledged, step()
		Do(bob, api.InboxAck, api.InboxAckIn{IDs: ids(bob.Inbox())})
		Equal(t, receipt(1), want)
		Equal(t, ann.Told(), nil)

		want.State, want.RepliedAt = api.Replied, step()
		bob.Reply(1, "Two")
		Equal(t, receipt(1), want)

		// A reply acknowledges, but claims no delivery that did not happen.
		ann.Reply(2, "Three")
		Equal(t, []any{receipt(2).State, receipt(2).DeliveredAt.IsZero(), len(ann.Inbox())}, []any{api.Replied, true, 0})
	})
}

func TestUndeliveredItemsComeFirstAndTheCursorFindsNewOnes(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		for i := range 5 {
			ann.Send("bob", fmt.Sprint("Note ", i))
		}
		Do(bob, api.InboxConfirm, api.InboxConfirmIn{IDs: []int64{1, 2, 4}})
		var order []int64
		in := api.InboxListIn{Page: api.Page{Limit: 2}}
		for more := true; more; {
			page := Do(bob, api.InboxList, in)
			Equal(t, page.Total, 5)
			order, more, in.After = append(order, ids(page.Items)...), page.More, api.Cursor(page.Cursor)
		}
		Equal(t, order, []int64{3, 5, 1, 2, 4})

		bob.ReadMail()
		in.Wait = api.Duration(time.Minute)
		later := make(chan []int64)
		go func() {
			page, _ := Try(bob, api.InboxList, in)
			later <- ids(page.Items)
		}()
		ann.Send("bob", "Later")
		Equal(t, <-later, []int64{6})
		Refused(bob, api.InboxList, api.InboxListIn{Page: api.Page{After: "3x"}}, api.Invalid)
	})
}

func TestALeaseIsExclusiveAndComesAgainUnlessConfirmed(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		ann.Send("bob", "One")
		ann.Send("bob", "Two")
		leased := make([][]api.InboxItem, 8)
		var hooks sync.WaitGroup
		for i := range leased {
			hooks.Go(func() {
				mail, _ := Try(bob, api.InboxLease, api.InboxLeaseIn{})
				leased[i] = mail.Items
			})
		}
		hooks.Wait()
		var got []int64
		for _, items := range leased {
			got = append(got, ids(items)...)
		}
		Equal(t, got, []int64{1, 2})
		Equal(t, bob.Woken(), false)

		Do(bob, api.InboxConfirm, api.InboxConfirmIn{IDs: []int64{1}, Route: api.RouteHook})
		team.Advance(inbox.LeaseFor)
		again := Do(bob, api.InboxLease, api.InboxLeaseIn{}).Items
		Equal(t, []any{ids(again), again[0].Repeat}, []any{[]int64{2}, true})

		team.Set(api.Settings{Delivery: new("queued")})
		team.Advance(inbox.LeaseFor)
		Equal(t, Do(bob, api.InboxLease, api.InboxLeaseIn{MidTurn: true}).Items, nil)
		Equal(t, len(Do(bob, api.InboxLease, api.InboxLeaseIn{}).Items), 1)
	})
}

func TestLeasedMailFitsAHookWhateverItHolds(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		lines := strings.Repeat("x\n", 999)
		for _, words := range []api.PostWords{
			{Body: strings.Repeat("long ", 13000)}, {Body: strings.Repeat("\n.", 30000)}, {Body: strings.Repeat("\x1b\u202e\U000e0041", 8000)},
			{Body: "Lists", Verified: []string{lines, lines, lines}, Assumed: []string{lines}}, {Body: lines, Title: strings.Repeat("\u202e", 500)},
		} {
			Do(ann, api.PostSend, api.PostSendIn{To: "bob", PostWords: words})
		}
		for i := range 60 {
			ann.Send("bob", fmt.Sprint(i))
		}
		shown := 0
		for mailLine(t, bob) > 0 {
			mail := Do(bob, api.InboxLease, api.InboxLeaseIn{})
			var text render.Text
			text.Delivery(mail)
			if text.Mail(mail.Left); len(text.String()) > 8000 {
				t.Fatalf("items %v take %d bytes", ids(mail.Items), len(text.String()))
			}
			if shown == 0 {
				Contains(t, text.String(), "rota post get 1")
			}
			shown += Do(bob, api.InboxConfirm, api.InboxConfirmIn{IDs: ids(mail.Items)}).Changed
		}
		Equal(t, shown, 65)
	})
}

func TestExpiredAndAcknowledgedItemsCountNowhere(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob := pair(team)
		for i := range 35 {
			ann.Send("bob", fmt.Sprint("Note ", i))
		}
		Do(bob, api.InboxAck, api.InboxAckIn{IDs: ids(bob.Inbox())})
		for i := range 35 {
			Do(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: fmt.Sprint("Question ", i), ExpiresIn: api.Duration(time.Second)})
		}
		Equal(t, mailLine(t, bob), 35)
		team.Advance(time.Second)
		Equal(t, bob.Woken(), false)
		for _, reason := range bob.Told() {
			Equal(t, reason, api.ReasonAskExpired)
		}
		Do(bob, api.InboxRead, api.InboxReadIn{Ack: ids(bob.Inbox())})
		Equal(t, []int64{mailLine(t, bob), Do(bob, api.Status, api.None{}).Unread, Do(bob, api.InboxList, api.InboxListIn{}).Total}, []int64{0, 0, 0})
		Equal(t, Do(bob, api.InboxLease, api.InboxLeaseIn{}).Items, nil)
		Equal(t, bob.Woken(), false)
	})
}
