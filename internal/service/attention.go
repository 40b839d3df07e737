package service

import (
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/task"
)

// attentionCap is the most items that one finder should return, oldest first.
const attentionCap = 500

var attentionFinders []func(*core.Call) []api.AttentionItem

// onAttention registers what a subject puts before a person. find only reads,
// and may leave out the responsible member's presence.
func onAttention(find func(*core.Call) []api.AttentionItem) {
	attentionFinders = append(attentionFinders, find)
}

func init() {
	handle(api.SpaceAttention, attention)
	onStatus(func(c *core.Call, out *api.StatusOut) {
		if c.Caller.Kind == api.Person && slices.ContainsFunc(attentionFinders, func(find func(*core.Call) []api.AttentionItem) bool { return len(find(c)) > 0 }) {
			out.Next = "Something is stuck or awaits a decision; `space.attention` lists it."
		}
	})
}

func attention(c *core.Call, in *api.Page) (out api.AttentionOut, err error) {
	skip, err := core.AfterNumber(*in)
	if err != nil {
		return out, err
	}
	var items []api.AttentionItem
	capped := false
	for _, find := range attentionFinders {
		found := find(c)
		items, capped = append(items, found...), capped || len(found) >= attentionCap
	}
	slices.SortStableFunc(items, func(a, b api.AttentionItem) int { return a.Since.Compare(b.Since) })
	rest := items[min(int(skip), len(items)):]
	out.List = core.PageOf(*in, rest, int64(len(items)), func(api.AttentionItem) string { return core.NumberCursor(skip + int64(min(len(rest), in.Size()))) })
	out.TotalCapped, out.Paused = capped, member.Paused(c)
	out.Deferred, out.DeferredTotal = parked(c, 25)
	addTasks(c, out.Items)
	addPresence(c, out.Items)
	return out, nil
}

// addTasks names each item's task, and the tasks that wait for it.
func addTasks(c *core.Call, items []api.AttentionItem) {
	var numbers []int64
	for _, item := range items {
		numbers = append(numbers, item.Task)
	}
	for _, t := range task.LoadAll(c, numbers) {
		for i := range items {
			if item := &items[i]; item.Task == t.Number && item.Quote.Text == "" {
				item.Quote, item.HoldsUp = api.Quote{Byline: t.Byline, Text: t.Title}, task.Dependants(c, t.Number)
			}
		}
	}
}

func addPresence(c *core.Call, items []api.AttentionItem) {
	handles := make([]string, len(items))
	for i, item := range items {
		handles[i] = item.Member
	}
	states := member.StatesOf(c, handles)
	for i := range items {
		if s := states[items[i].Member]; s != nil {
			items[i].Presence, items[i].SeenAt = s.Presence(c), s.SeenAt
		}
	}
}
