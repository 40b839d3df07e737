package inbox

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const acknowledge = `, acknowledged_at = CASE acknowledged_at WHEN 0 THEN ? ELSE acknowledged_at END`

// Acknowledge ends items by the caller's own act. It wakes nobody.
func Acknowledge(c *core.Call, in *api.InboxAckIn) (out api.InboxCountOut, err error) {
	entries, err := own(c, in.IDs)
	for _, e := range entries {
		if e.stage != over {
			move(c, e, over, acknowledge, c.Now)
			out.Changed++
		}
	}
	out.Undelivered = UndeliveredTo(c, c.Me())
	return out, err
}

// Replied records that the caller has answered a post, which acknowledges it too.
func Replied(c *core.Call, post int64) {
	// Joining the empty string keeps the planner off the index of the whole inbox.
	for _, e := range load(c, `i.post = ? AND i.post > 0 AND i.handle || '' = ? AND i.replied_at = 0`, post, c.Me()) {
		move(c, e, over, acknowledge+`, replied_at = ?`, c.Now, c.Now)
	}
}

// Receipts says how far some posts have come with each of their recipients.
func Receipts(c *core.Call, posts ...int64) (receipts []api.Receipt) {
	among, args := store.Among(posts)
	for _, row := range c.Query(`
		SELECT post, handle, at, delivered_at, route, acknowledged_at, replied_at FROM inbox
		WHERE post IN `+among+` AND post > 0 AND space = ? AND reason <> ? ORDER BY post, id`, append(args, c.Space, api.ReasonWatched)...) {
		r := api.Receipt{State: api.Stored}
		row.Scan(&r.Post, &r.To, &r.StoredAt, &r.DeliveredAt, &r.Route, &r.AcknowledgedAt, &r.RepliedAt)
		switch {
		case !r.RepliedAt.IsZero():
			r.State = api.Replied
		case !r.AcknowledgedAt.IsZero():
			r.State = api.Acknowledged
		case !r.DeliveredAt.IsZero():
			r.State = api.Delivered
		}
		receipts = append(receipts, r)
	}
	return receipts
}
