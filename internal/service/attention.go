package service

import (
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/ask"
	"rota/internal/core/member"
	"rota/internal/core/task"
)

// attentionCap is the most items that one finder should return, oldest first.
const attentionCap = 500

var attentionFinders []func(*core.Call) []api.AttentionItem

// onAttention registers what a subject puts before a person. find only reads.
// Every page runs it for a count, so it leaves out what is added for the items
// that are shown: the words of a task or an ask, and the member's presence.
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
	decisions := slices.DeleteFunc(slices.Clone(items), func(item api.AttentionItem) bool { return !item.Kind.Decision() })
	items = slices.Concat(decisions, slices.DeleteFunc(items, func(item api.AttentionItem) bool { return item.Kind.Decision() }))
	rest := items[min(int(skip), len(items)):]
	out.List = core.PageOf(*in, rest, int64(len(items)), func(api.AttentionItem) string { return core.NumberCursor(skip + int64(min(len(rest), in.Size()))) })
	out.TotalCapped, out.Decisions, out.Paused = capped, int64(len(decisions)), member.Paused(c)
	out.Deferred, out.DeferredTotal = parked(c, min(in.Size(), 25))
	addAsks(c, out.Items)
	addTasks(c, out.Items)
	addPresence(c, out.Items)
	return out, nil
}

// addAsks gives each item's ask its words.
func addAsks(c *core.Call, items []api.AttentionItem) {
	var numbers []int64
	for _, item := range items {
		numbers = append(numbers, item.Ask)
	}
	for _, a := range ask.Headlines(c, numbers) {
		item := &items[slices.Index(numbers, a.Number)]
		item.Quote, item.Blocks, item.Fallback = api.Quote{Byline: a.Byline, Text: a.Question}, a.Blocks, a.Fallback
	}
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
