package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/ask"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/next"
	"rota/internal/core/task"
)

func init() {
	onAttention(func(c *core.Call) []api.AttentionItem { stalled, _ := stalls(c); return stalled })
	onAttention(unreached)
	onAttention(func(c *core.Call) []api.AttentionItem { return task.RejectedOften(c, attentionCap) })
	onSweep(reportStalls)
}

// stalls lists the work that someone could act on and that has not moved for
// stall_after, or cannot, and says when more may stall.
func stalls(c *core.Call) (stalled []api.AttentionItem, soonest time.Time) {
	var expected []api.AttentionItem
	for _, a := range ask.Expected(c, attentionCap) {
		expected = append(expected, stalledAsk(a))
	}
	var doers []string
	for _, t := range task.Expected(c, attentionCap) {
		if expected = append(expected, stalledTask(t)); t.State == api.TaskIsDone {
			doers = append(doers, t.Member)
		}
	}
	deserted := next.Deserted(c, doers)
	for _, item := range expected {
		switch at := item.Since.Add(c.Settings().StallAfter.Std()); {
		case !at.After(c.Now), item.Kind == api.StalledCheck && deserted[item.Member]:
			stalled = append(stalled, item)
		case soonest.IsZero() || at.Before(soonest):
			soonest = at
		}
	}
	return stalled, soonest
}

func stalledAsk(a api.Ask) api.AttentionItem {
	item := api.AttentionItem{
		Kind: api.StalledAsk, What: fmt.Sprintf("%s has not answered ask %d from %s", a.To, a.Number, a.Author),
		Member: cmp.Or(a.BlockedOn, a.To), Ask: a.Number, Since: a.UpdatedAt,
		Alternative: a.Author + " can ask another member, or go on without an answer after `ask.cancel`.",
	}
	if a.State == api.AskBlocked {
		item.What = fmt.Sprintf("%s is blocked on %s with ask %d from %s", a.To, cmp.Or(a.BlockedOn, "something outside"), a.Number, a.Author)
	}
	if a.Task != 0 {
		item.HoldsUp = []int64{a.Task}
	}
	return item
}

func stalledTask(t task.Unmoved) api.AttentionItem {
	item := api.AttentionItem{Kind: api.StalledTask, Task: t.Number, Member: t.Member, Since: t.Since}
	switch t.State {
	case api.TaskIsDone:
		item.Kind, item.What = api.StalledCheck, fmt.Sprintf("nobody has checked %s's result of task %d", t.Member, t.Number)
		item.Alternative = "Check it yourself: `task.get`, then `task.confirm` or `task.reject`. Or start another agent, which `next` gives the check."
	case api.TaskOpen:
		item.What = fmt.Sprintf("%s has not taken task %d, which is assigned to it", t.Member, t.Number)
		item.Alternative = "Assign it to another member, or to nobody, with `task.change`."
	default:
		item.What = fmt.Sprintf("%s holds task %d, and has reported nothing", t.Member, t.Number)
		item.Alternative = "Ask for a note, free it for another member with `task.release`, or park it with `task.defer`."
	}
	return item
}

// reportStalls tells the responsible member's operator of each new stall, once.
func reportStalls(c *core.Call) {
	told := map[string]time.Time{}
	for _, row := range c.Query(`SELECT subject, since FROM stalls WHERE space = ?`, c.Space) {
		var subject string
		var since time.Time
		row.Scan(&subject, &since)
		told[subject] = since
	}
	stalled, soonest := stalls(c)
	for _, item := range stalled {
		subject := core.Subject("task", item.Task)
		if item.Kind == api.StalledAsk {
			subject = core.Subject("ask", item.Ask)
		}
		if !told[subject].Equal(item.Since) {
			c.Exec(`INSERT INTO stalls (space, subject, since) VALUES (?, ?, ?) ON CONFLICT (space, subject) DO UPDATE SET since = excluded.since`, c.Space, subject, item.Since)
			journal.Append(c, "stall.noticed", subject, journal.Facts{"kind": item.Kind, "member": item.Member})
			inbox.Alert(c, item.Member, api.InboxItem{Reason: api.Reason(item.Kind), Task: item.Task, PostParts: api.PostParts{Ask: item.Ask}})
		}
		delete(told, subject)
	}
	for subject := range told {
		c.Exec(`DELETE FROM stalls WHERE space = ? AND subject = ?`, c.Space, subject)
	}
	c.DueBy(soonest)
}

// unreadShownFor this long: most agents that are gone never come back for their mail.
const unreadShownFor = 7 * 24 * time.Hour

// unreached lists the members that mail cannot get to, each once.
func unreached(c *core.Call) (items []api.AttentionItem) {
	oldest := inbox.Unread(c, c.Now.Add(-unreadShownFor))
	handles := slices.Sorted(maps.Keys(oldest))
	states := member.StatesOf(c, handles)
	for _, s := range member.WithWaiters(c) {
		if states[s.Handle] == nil {
			handles, states[s.Handle] = append(handles, s.Handle), s
		}
	}
	for _, handle := range handles {
		s := states[handle]
		item := api.AttentionItem{Kind: api.Undelivered, Member: handle, Since: oldest[handle]}
		switch hasMail, diedAt := !item.Since.IsZero(), s.WaiterDiedAt(c); {
		case !diedAt.IsZero():
			item.What, item.Since, item.Alternative = "the waiter of "+handle+" has died", diedAt, "Start it again. Its mail is kept."
		case !hasMail:
			continue
		case s.Presence(c) == api.Gone:
			item.What, item.Alternative = "mail waits for "+handle+", which is gone", "Start it again, write to another member, or clear this with `member.remove`."
		case member.Paused(c):
			item.What, item.Alternative = "mail waits for "+handle+" while the space is paused", "A person can end the pause with `space.resume`."
		case s.Wakes.Refused == api.ReasonWakeChain:
			item.What = "mail no longer wakes " + handle + ": agents kept waking each other while no work moved"
			item.Alternative = "Write to it yourself, or change a task; either ends the chain."
		case s.Wakes.Spent(c):
			item.What, item.Alternative = "mail no longer wakes "+handle+": it has had its wakes for the hour", "Wait out the hour, or raise wakes_per_hour with `space.set`."
		default:
			continue
		}
		items = append(items, item)
	}
	return items[:min(len(items), attentionCap)]
}

// parked lists some deferred tasks and asks with their reasons, and counts them all.
func parked(c *core.Call, limit int) (items []api.AttentionItem, total int64) {
	asks, _ := ask.List(c, &api.AskListIn{State: api.AskDeferred, Page: api.Page{Limit: limit}}) // only a cursor can be refused
	for _, a := range asks.Items {
		items = append(items, api.AttentionItem{
			Kind: api.DeferredAskItem, What: fmt.Sprintf("ask %d from %s is deferred", a.Number, a.Author),
			Quote: api.Quote{Byline: a.Latest.Byline, Text: core.Headline(a.Latest.Text)}, Member: a.To, Ask: a.Number, Since: a.UpdatedAt, Until: a.ResumesAt,
		})
	}
	return append(items, task.Parked(c, limit)...), asks.Total + task.Counts(c, "").Deferred
}
