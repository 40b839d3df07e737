package inbox

import (
	"fmt"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

// Undelivered counts the caller's items that it has not been shown. Where
// delivery is queued, there are none until its turn ends.
func Undelivered(c *core.Call) int64 {
	n := UndeliveredTo(c, c.Me())
	if n > 0 && queued(c) && member.StateOf(c, c.Me()).InTurn() {
		return 0
	}
	return n
}

// UndeliveredTo counts the items that a member has not been shown.
func UndeliveredTo(c *core.Call, handle string) int64 { return c.Count(counter(handle, waking)) }

func queued(c *core.Call) bool { return *c.Settings().Delivery == "queued" }

// counts returns the caller's undelivered and delivered items. It reads whether
// the space is paused with them.
func counts(c *core.Call) (undelivered, shown int64) {
	n := c.Counts(counter(c.Me(), waking), counter(c.Me(), delivered), member.PausedCounter)
	return n[0], n[1]
}

// undelivered loads the caller's oldest such items after an id. With free, it
// leaves out those that are leased.
func undelivered(c *core.Call, after int64, free bool, limit int) []entry {
	const first = `SELECT id FROM inbox WHERE space = ? AND handle = ? AND stage = ? AND id > ? AND (leased_until <= ? OR ? = 0) ORDER BY id LIMIT ?`
	of := func(s stage) []any { return []any{c.Space, c.Me(), s, after, c.Now, free, limit} }
	return load(c, `i.id IN (SELECT id FROM (`+first+`) w UNION ALL SELECT id FROM (`+first+`) q) ORDER BY i.id LIMIT ?`,
		slices.Concat(of(waking), of(quiet), []any{limit})...)
}

// position is how far a reader has come among undelivered and among delivered items.
type position struct{ undelivered, delivered int64 }

func (p position) String() string { return fmt.Sprintf("%d.%d", p.undelivered, p.delivered) }

func parsePosition(cursor api.Cursor) (p position, err error) {
	if cursor == "" || cursor == "0" {
		return p, nil
	}
	if _, err := fmt.Sscanf(string(cursor), "%d.%d", &p.undelivered, &p.delivered); err != nil || p.String() != string(cursor) {
		return p, api.Errorf(api.Invalid, "after is not a cursor of this list: %.40q", cursor).
			WithFix("Pass the cursor of the previous page as it came.").With("field", "after")
	}
	return p, nil
}

// List lists the caller's unacknowledged items, undelivered ones first.
func List(c *core.Call, in *api.InboxListIn) (api.List[api.InboxItem], error) {
	at, err := parsePosition(in.After)
	if err != nil {
		return api.List[api.InboxItem]{}, err
	}
	unseen, shown := counts(c)
	if c.MayWait && (unseen == 0 || member.Paused(c) || len(wakers(c, c.Me(), at.undelivered)) == 0) {
		c.Await(Topic(c.Me()))
		return api.List[api.InboxItem]{}, nil
	}
	var entries []entry
	if unseen > 0 {
		entries = undelivered(c, at.undelivered, false, in.Size()+1)
	}
	if room := in.Size() + 1 - len(entries); shown > 0 && room > 0 {
		entries = append(entries, load(c, `i.handle = ? AND i.stage = 2 AND i.id > ? ORDER BY i.id LIMIT ?`, c.Me(), at.delivered, room)...)
	}
	page := core.AbridgePage(in.Page, in.Reading, entries, func(e *entry) []*string { return []*string{&e.Title, &e.Text} })
	for _, e := range entries[:min(len(entries), page.Size())] {
		if e.stage == delivered {
			at.delivered = e.ID
		} else {
			at.undelivered = e.ID
		}
	}
	if len(entries) <= page.Size() {
		// All has been listed, so what is delivered later need not come again.
		end := max(at.undelivered, at.delivered)
		at = position{end, end}
	}
	list := core.PageOf(page, itemsOf(entries), unseen+shown, func(api.InboxItem) string { return "" })
	list.Cursor = api.OrNull(at.String())
	return list, nil
}
