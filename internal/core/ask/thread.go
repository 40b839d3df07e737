package ask

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/post"
)

func inThread(c *core.Call, root int64) []*record {
	found := find(c, `thread = ?`, root)
	slices.SortFunc(found, func(a, b *record) int { return int(a.Number - b.Number) })
	return found
}

// ThreadOf says whether the thread that a post started is settled: each item is
// ended, deferred, or waits on someone outside it. With no items it is nil.
func ThreadOf(c *core.Call, root int64) *api.Thread {
	asks := inThread(c, root)
	if len(asks) == 0 {
		return nil
	}
	first, _ := post.Load(c, root)
	inside := func(handle string) bool {
		if first.To != "" {
			return handle == first.Author || handle == first.To
		}
		return handle == first.Author || slices.ContainsFunc(asks, func(a *record) bool { return a.Author == handle || a.To == handle })
	}
	thread := &api.Thread{Post: root, Settled: true}
	for _, a := range asks {
		item := api.ThreadItem{Ask: a.Number, Post: a.Post, State: a.State, WaitsOn: a.BlockedOn}
		if a.State == api.AskIsOpen {
			item.WaitsOn = a.To
		}
		thread.Items, thread.Settled = append(thread.Items, item), thread.Settled && !inside(item.WaitsOn)
	}
	return thread
}

// Replaced points asks at the correction of one of their posts.
func Replaced(c *core.Call, correction api.Post) {
	for _, a := range inThread(c, correction.Root()) {
		switch correction.Replaces {
		case a.Post:
			a.Post = correction.Number
		case a.LastPost:
			a.LastPost = correction.Number
		default:
			continue
		}
		a.save(c)
	}
}

// Withdrawn follows a post that was retracted or hidden: what it asked is no
// longer owed, and what it answered is owed again.
func Withdrawn(c *core.Call, p api.Post) {
	for _, a := range inThread(c, p.Root()) {
		switch {
		case a.Post == p.Number && a.State.Owed():
			a.cancel(c, "")
		case a.LastPost == p.Number && a.State == api.AskAnswered:
			if a.LastPost = 0; a.Round == 1 {
				a.AnsweredAt = time.Time{}
			}
			a.reopen(c)
		}
		if p.Hidden {
			inbox.EraseAsk(c, a.Number)
			erased, _ := json.Marshal(api.AskOut{Ask: views(c, a)[0]}) // plain values
			c.EraseReplays(a.subject(), erased)
		}
	}
}
