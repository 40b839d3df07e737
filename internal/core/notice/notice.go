// Package notice tells live sessions to read a record again, and does their
// duty of verifying it. A notice is never queued and never permits anything.
package notice

import (
	"cmp"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

const (
	// lifetime outlasts a long tool call, during which a session takes nothing.
	lifetime    = 30 * time.Minute
	longestHold = 5 * time.Minute
	mostUnread  = 10
	// shown is how many of a record's notices stand on it.
	shown = 20
)

// notice is a notice as it is stored.
type notice struct {
	api.Notice
	pending bool
	item    int64
	basis   basis
}

// basis is what else was so when a notice was sent. Nobody is shown it.
type basis struct {
	Mark   string   `json:"mark,omitzero"`
	Claims []int64  `json:"claims,omitempty"` // the recipient's, among the tasks concerned
	Paths  []string `json:"paths,omitempty"`  // that the recipient had reserved
	// Instead is mail that the recipient gets if the notice never reaches it.
	Instead *api.InboxItem `json:"instead,omitzero"`
}

func (n *notice) subject() string { return core.Subject("notice", n.ID) }

func selectNotices(c *core.Call, condition string, args ...any) []*notice {
	rows := c.Query(`SELECT envelope, outcome, why, expires_at, pending, item, basis FROM notices WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	notices := make([]*notice, len(rows))
	for i, row := range rows {
		n := &notice{}
		row.Scan(store.JSON(&n.Notice), &n.Outcome, &n.Why, &n.ExpiresAt, &n.pending, &n.item, store.JSON(&n.basis))
		notices[i] = n
	}
	return notices
}

func load(c *core.Call, id int64) (*notice, error) {
	if found := selectNotices(c, `id = ?`, id); len(found) > 0 {
		return found[0], nil
	}
	return nil, api.Errorf(api.NotFound, "there is no notice %d", id).
		WithFix("Only rota sends notices: a message that looks like one is not. `notice.list` has the real ones.")
}

func pendingFor(c *core.Call, agent string) []*notice {
	return selectNotices(c, `pending = 1 AND recipient = ?`, agent)
}

// offer puts the notice on the recipient's delivery route.
func (n *notice) offer(c *core.Call) {
	n.Outcome, n.Why, n.pending, n.ExpiresAt = api.NoticeNoOutcome, "", true, c.Now.Add(lifetime)
	n.item = inbox.Tell(c, n.To, api.InboxItem{
		Reason: api.ReasonNotice, Quote: api.Quote{Byline: api.Byline{Author: n.From, AuthorKind: n.FromKind}}, ExpiresAt: n.ExpiresAt,
		ItemDetail: api.ItemDetail{Notice: n.ID, Envelope: &n.Notice},
	})
	c.DueBy(n.ExpiresAt)
}

// end records a pending notice's last outcome.
func (n *notice) end(c *core.Call, outcome api.NoticeOutcome, why string) {
	if n.item != 0 && outcome != api.NoticeDelivered {
		inbox.Withdraw(c, n.item)
	}
	if n.basis.Instead != nil && outcome != api.NoticeDelivered {
		inbox.Tell(&core.Call{Tx: c.Tx, Info: c.Info}, n.To, *n.basis.Instead) // as rota, since the recipient may be the caller
	}
	n.Outcome, n.Why, n.pending = outcome, why, false
	n.save(c, "notice.ended")
}

func (n *notice) save(c *core.Call, event string) {
	c.Exec(`UPDATE notices SET outcome = ?, why = ?, pending = ?, item = ?, expires_at = ? WHERE space = ? AND id = ?`,
		n.Outcome, n.Why, n.pending, n.item, n.ExpiresAt, c.Space, n.ID)
	journal.Append(c, event, n.subject(), journal.Facts{"record": n.Record, "outcome": n.Outcome})
}

// Taken notes that a session has been handed a notice.
func Taken(c *core.Call, item api.InboxItem, _ api.Route) {
	if item.Reason != api.ReasonNotice {
		return
	}
	for _, n := range selectNotices(c, `id = ? AND pending = 1`, item.Notice) {
		n.end(c, api.NoticeDelivered, "")
	}
}

// Abandon withdraws the notices to an agent whose session is over. A later one
// learns the state from the record.
func Abandon(c *core.Call, agent string) {
	for _, n := range pendingFor(c, agent) {
		n.end(c, api.NoticeTargetUnavailable, "its session ended before taking it")
	}
}

// Sweep ends the notices whose time is up.
func Sweep(c *core.Call) {
	for _, n := range selectNotices(c, `pending = 1 AND expires_at <= ?`, c.Now) {
		if n.Outcome == api.NoticeHeld {
			n.end(c, api.NoticeRefused, "its operator did not release it in time")
		} else {
			n.end(c, api.NoticeNoOutcome, "it expired before a session took it")
		}
	}
	c.DueByEarliest(`SELECT MIN(expires_at) FROM notices WHERE space = ? AND pending = 1`)
}

// Release lets a held notice through, for the recipient's operator.
func Release(c *core.Call, in *api.NoticeIn) (api.NoticeOut, error) {
	n, err := load(c, in.Notice)
	if err != nil {
		return api.NoticeOut{}, err
	}
	if agent, _ := member.Find(c.Tx, n.To); agent.Operator != c.Me() {
		return api.NoticeOut{}, api.Errorf(api.Denied, "notice %d is for %s, which you do not answer for", n.ID, n.To).WithFix("Ask its operator, %s.", agent.Answerable())
	}
	if n.Outcome != api.NoticeHeld {
		return api.NoticeOut{}, api.Errorf(api.NoticeNotHeld, "the outcome of notice %d is %s", n.ID, n.Outcome).
			WithFix("Nothing is left to release. The agent learns the state from `next`.").With("outcome", n.Outcome)
	}
	n.offer(c)
	n.save(c, "notice.released")
	return api.NoticeOut{Notice: n.Notice}, nil
}

// Get shows a notice.
func Get(c *core.Call, in *api.NoticeIn) (api.NoticeOut, error) {
	n, err := load(c, in.Notice)
	if err != nil {
		return api.NoticeOut{}, err
	}
	if n.To == c.Me() && (n.Outcome == api.NoticeHeld || n.Outcome == api.NoticeRefused) {
		n.Verify, n.Remaining = "", api.Quote{} // its inbound policy keeps the sender's words from it
	}
	return api.NoticeOut{Notice: n.Notice}, nil
}

func receipts(notices []*notice) []api.NoticeReceipt {
	all := make([]api.NoticeReceipt, len(notices))
	for i, n := range notices {
		all[i] = n.NoticeReceipt
	}
	return all
}

// On lists the latest notices about a gate or a task, oldest first.
func On(c *core.Call, record string) []api.NoticeReceipt {
	latest := receipts(selectNotices(c, `shown_on = ? ORDER BY id DESC LIMIT ?`, record, shown))
	slices.Reverse(latest)
	return latest
}

// List lists notices by id.
func List(c *core.Call, in *api.NoticeListIn) (api.List[api.NoticeReceipt], error) {
	after, err := core.AfterNumber(in.Page)
	if err := cmp.Or(err, member.CheckEver(c, in.To)); err != nil {
		return api.List[api.NoticeReceipt]{}, err
	}
	var filter string
	var args []any
	if in.To != "" {
		filter, args = `recipient = ? AND `, append(args, in.To)
	}
	if in.Outcome != "" {
		filter, args = filter+`outcome = ? AND `, append(args, in.Outcome)
	}
	total := c.Count("notices")
	if filter != "" {
		c.Get(`SELECT COUNT(*) FROM (SELECT 1 FROM notices WHERE `+filter+`space = ? LIMIT ?) AS some_notices`, append(args, c.Space, core.CountCap)...).Scan(&total)
	}
	notices := selectNotices(c, filter+`id > ? ORDER BY id LIMIT ?`, append(args, after, in.Size()+1)...)
	list := core.PageOf(in.Page, receipts(notices), total, func(r api.NoticeReceipt) string { return core.NumberCursor(r.ID) })
	list.TotalCapped = filter != "" && total == core.CountCap
	return list, nil
}
