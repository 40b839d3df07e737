package upkeep

import (
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/member"
	"rota/internal/store"
)

// PendingVersions puts the oldest versions that await a decision before a person.
func PendingVersions(c *core.Call, limit int) (items []api.AttentionItem) {
	for _, v := range doc.Pending(c, limit) {
		items = append(items, api.AttentionItem{
			Kind: api.AwaitsVersion, Member: c.Info.Owner, Subject: v.Locator(), Task: v.Chore, Since: v.At,
			What:        fmt.Sprintf("Version %d of %s, by %s, awaits a coordinator's decision", v.Number, v.Name, v.Author),
			Quote:       api.Quote{Byline: v.Byline, Text: core.Headline(v.Summary)},
			Alternative: "Read it with `doc.compare`, then `doc.approve` or `doc.decline`.",
		})
	}
	return items
}

// UnattendedReview puts a due review before a person, if no coordinator is
// present or none has taken it within stall_after.
func UnattendedReview(c *core.Call) []api.AttentionItem {
	since := review().wantedAt(c)
	if !reached(c, since) {
		return nil
	}
	item := api.AttentionItem{
		Kind: api.AwaitsReview, Member: c.Info.Owner, Since: since, What: "A task review is due, and no coordinator is present",
		Alternative: "Do it yourself by `next` with job upkeep, or make an agent a coordinator with `member.add`.",
	}
	if present := presentCoordinator(c); present != "" {
		if c.Now.Sub(since) < c.Settings().StallAfter.Std() {
			return nil
		}
		item.Member, item.What = present, "A task review is due, and no coordinator has taken it"
	}
	if ch := load(c).review; ch.running() {
		item.Task = ch.number
	}
	return []api.AttentionItem{item}
}

// presentCoordinator names an agent that can be expected to take a review.
// People do not count: reading attention is itself a sign of life.
func presentCoordinator(c *core.Call) string {
	handles := store.Column[string](c.Tx, `
		SELECT m.handle FROM members m JOIN identities i ON i.handle = m.handle
		WHERE m.space = ? AND m.role IN ('coordinator', 'admin', 'owner') AND i.kind = 'agent' ORDER BY m.handle`, c.Space)
	states := member.StatesOf(c, handles)
	for _, handle := range handles {
		if s := states[handle]; s != nil && s.Presence(c) != api.Gone {
			return handle
		}
	}
	return ""
}
