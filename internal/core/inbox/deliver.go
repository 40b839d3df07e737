package inbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/tally"
	"rota/internal/store"
)

const (
	// LeaseFor this long, an item that was taken to be shown is offered to nobody else.
	LeaseFor = 10 * time.Second
	// DefaultBudget in tokens leaves room for rota's own lines in 8,000 bytes.
	DefaultBudget = 2400
	atOnce        = 50
	// earlierShown is how many delivered items a read recalls.
	earlierShown = 10
)

var onDelivered []func(*core.Call, api.InboxItem, api.Route)

// OnDelivered registers what follows, in the same write, when an item gets into
// its recipient's context. The recipient is the caller.
func OnDelivered(then func(*core.Call, api.InboxItem, api.Route)) {
	onDelivered = append(onDelivered, then)
}

// Lease takes the caller's oldest undelivered items, as many as fit the budget.
// Unless Confirm follows, they come again, marked as repeats.
func Lease(c *core.Call, in *api.InboxLeaseIn) (api.Mail, error) {
	if in.MidTurn && queued(c) {
		return api.Mail{}, nil
	}
	entries := take(c, cmp.Or(in.Budget, DefaultBudget))
	for _, e := range entries {
		c.Exec(`UPDATE inbox SET leased_until = ? WHERE space = ? AND id = ?`, c.Now.Add(LeaseFor), c.Space, e.ID)
	}
	return api.Mail{Items: itemsOf(entries), Left: UndeliveredTo(c, c.Me()) - int64(len(entries))}, nil
}

// Confirm marks items of the caller's as delivered.
func Confirm(c *core.Call, in *api.InboxConfirmIn) (out api.InboxCountOut, err error) {
	entries, err := own(c, in.IDs)
	for _, e := range entries {
		// An item may have been acknowledged or withdrawn while it was being shown.
		if e.DeliveredAt.IsZero() {
			deliver(c, e, in.Route)
			out.Changed++
		}
	}
	out.Undelivered = UndeliveredTo(c, c.Me())
	return out, err
}

func deliver(c *core.Call, e entry, route api.Route) {
	route = cmp.Or(route, api.RouteAPI)
	move(c, e, max(e.stage, delivered), `, delivered_at = ?, route = ?`, c.Now, route)
	tally.Delivered(c, e.At)
	for _, then := range onDelivered {
		then(c, e.InboxItem, route)
	}
}

// Read delivers the caller's undelivered items in one step, and recalls the
// latest of those that it has not acknowledged.
func Read(c *core.Call, in *api.InboxReadIn) (api.Mail, error) {
	if len(in.Ack) > 0 {
		if _, err := Acknowledge(c, &api.InboxAckIn{IDs: in.Ack}); err != nil {
			return api.Mail{}, err
		}
	}
	if c.MayWait && !Wake(c, member.StateOf(c, c.Me())) {
		c.Await(Topic(c.Me()))
		return api.Mail{}, nil
	}
	unseen, shown := counts(c)
	out := api.Mail{Total: unseen + shown}
	fresh := take(c, in.Budget)
	var earlier []entry
	if shown > 0 {
		earlier = load(c, `i.handle = ? AND i.stage = 2 ORDER BY i.id DESC LIMIT ?`, c.Me(), earlierShown)
		slices.Reverse(earlier)
	}
	for _, e := range fresh {
		deliver(c, e, in.Route)
	}
	out.Items, out.Left, c.About = itemsOf(append(fresh, earlier...)), unseen-int64(len(fresh)), AnswerSubject
	return out, nil
}

// take picks undelivered items that nobody is showing, within a budget in
// tokens, if there is one. An item that is too long by itself is cut.
func take(c *core.Call, budget int) []entry {
	if UndeliveredTo(c, c.Me()) == 0 {
		return nil
	}
	c.About = AnswerSubject
	entries := undelivered(c, 0, true, atOnce)
	left := budget * api.BytesPerToken
	for i := 0; budget > 0 && i < len(entries); i++ {
		if i == 0 {
			shorten(&entries[0].InboxItem, left)
		}
		if left -= size(entries[i].InboxItem); left < 0 {
			return entries[:max(i, 1)]
		}
	}
	return entries
}

// size is at least the bytes that an item takes as text, with its heading, its
// fence and anything escaped.
func size(item api.InboxItem) int {
	const heading = 320
	rest, _ := json.Marshal([]any{item.Title, item.Verified, item.Assumed, item.PostParts, item.ItemDetail}) // plain values
	return heading + len(strconv.Quote(item.Text+string(rest))) + strings.Count(item.Text, "\n")
}

func shorten(item *api.InboxItem, bytes int) {
	if size(*item) <= bytes {
		return
	}
	item.Shortened = true
	bare := *item
	if bare.Text = ""; size(bare) > bytes/2 {
		item.Title, item.Verified, item.Assumed = "", nil, nil
		item.PostParts = api.PostParts{Ask: item.Ask, Replaces: item.Replaces, NoRole: item.NoRole}
	}
	for item.Text != "" && size(*item) > bytes {
		item.Text = core.Cut(item.Text, min(bytes, len(item.Text)*9/10))
	}
}

// own loads some of the caller's items. Another's are as if they did not exist.
func own(c *core.Call, ids []int64) ([]entry, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	among, args := store.Among(ids)
	entries := load(c, `i.id IN `+among, args...)
	for _, id := range ids {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.ID == id && e.handle == c.Me() }) {
			return nil, api.Errorf(api.NotFound, "your inbox has no item %d", id).WithFix("Give the ids that `inbox.list` shows, not the posts' numbers.")
		}
	}
	return entries, nil
}

// Redeliver makes what a member was shown since a time, and has not
// acknowledged, come again as repeats. It is for a run that failed.
func Redeliver(c *core.Call, handle string, since time.Time) {
	for _, e := range load(c, `i.handle = ? AND i.stage = 2 AND i.delivered_at >= ?`, handle, since) {
		move(c, e, stageOf(e.InboxItem), `, delivered_at = 0, route = '', leased_until = ?`, c.Now)
	}
	c.Exec(`UPDATE inbox SET leased_until = ? WHERE space = ? AND handle = ? AND stage < 2 AND leased_until > ?`, c.Now, c.Space, handle, c.Now)
	c.Wake(Topic(handle))
}
