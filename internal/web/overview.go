package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core/link"
)

func init() { pages[inSpace] = overviewPage }

// attention is what will not move by itself, by who can move it.
type attention struct {
	api.AttentionOut
	Owed  []api.Ask // by the viewer
	Yours int64     // what waits for a decision or for the viewer's answer
	Stuck int64
}

// concern is an attention item with what its buttons act on.
type concern struct {
	api.AttentionItem
	Address   string
	Approval  *api.Gate
	Grantee   string // whom a grant on the approval is likely for
	Version   *api.Link
	Work      api.Task
	Applicant string
}

// Needing counts all that needs a look.
func (a attention) Needing() int64 { return a.Yours + a.Stuck }

// counted is a viewer's counts of attention, and until when they serve.
type counted struct {
	api.AttentionOut
	until time.Time
}

// glance is the space's attention, for its counts. Counting looks at every
// member, so a count serves for a time in proportion to what it cost.
func glance(v *visit) attention {
	if v.attention != nil {
		return *v.attention
	}
	if kept, found := v.site.counts.Load(v.viewer()); found && time.Now().Before(kept.(counted).until) {
		return tally(v, kept.(counted).AttentionOut)
	}
	started := time.Now()
	out, err := try(v, api.SpaceAttention, api.Page{Limit: 1})
	if err == nil {
		v.site.counts.Store(v.viewer(), counted{out, time.Now().Add(min(200*time.Since(started), 5*time.Second))})
	}
	return tally(v, out)
}

func (v *visit) viewer() [2]string { return [2]string{v.space, v.Me.Handle} }

func tally(v *visit, out api.AttentionOut) attention {
	a := attention{AttentionOut: out, Yours: out.Decisions, Stuck: out.Total - out.Decisions}
	if v.Me.Role == "" {
		return a
	}
	owed, _ := try(v, api.AskList, api.AskListIn{To: v.Me.Handle, State: api.AskIsOpen, Page: api.Page{Limit: 20}})
	for _, ask := range owed.Items {
		if a.Owed, a.Yours = append(a.Owed, ask), a.Yours+1; v.site.Now().Sub(ask.UpdatedAt) >= v.Space.Settings.StallAfter.Std() {
			a.Stuck = max(0, a.Stuck-1) // it counts once
		}
	}
	return a
}

func (a attention) owes(ask int64) bool {
	return slices.ContainsFunc(a.Owed, func(owed api.Ask) bool { return owed.Number == ask })
}

// repeats reports whether an inbox item only tells of something that waits for the viewer.
func (a attention) repeats(item api.InboxItem) bool {
	return a.owes(item.Ask) ||
		item.Reason == api.ReasonGateOpened && slices.ContainsFunc(a.Items, func(shown api.AttentionItem) bool { return shown.Gate == item.Gate })
}

// concernOf finds an item's page, and what can be decided in place.
func concernOf(v *visit, item api.AttentionItem) concern {
	c := concern{AttentionItem: item}
	// A sentence that starts with a handle keeps its small letter.
	if c.What = strings.TrimSuffix(c.What, "."); !strings.HasPrefix(c.What, c.Member+" ") && !strings.HasPrefix(c.Subject, "member:") {
		c.What = sentence(c.What)
	}
	switch {
	case c.Gate != 0:
		c.Address, c.Approval = v.at("gates", c.Gate), new(peek(v, api.GateGet, api.GateIn{Gate: c.Gate}).Gate)
		c.Grantee = cmp.Or(strings.TrimPrefix(c.Subject, "member:"), c.Approval.Author)
	case c.Kind == api.AwaitsApproval:
		c.Applicant = strings.TrimPrefix(c.Subject, "member:")
	case c.Ask != 0:
		c.Address = v.at("asks", c.Ask)
	case c.Kind == api.AwaitsVersion:
		if l, ok := link.Parse(c.Subject); ok {
			c.Address, c.Version = adding("to", l.Version, v.at("documents", l.Name, "compare")), &l
		}
	case c.Task != 0:
		c.Address, c.Work = v.at("tasks", c.Task), v.headline(c.Task)
	default:
		c.Address = v.locate(c.Subject)
	}
	return c
}

type overview struct {
	attention
	ToDecide, Stalled, Parked []concern
	Inbox                     api.List[api.InboxItem]
	Progress                  progress
	Workers                   []worker
	Checks                    api.BoardLane
	Activity                  []happening
}

// worker is a member with the tasks that it holds.
type worker struct {
	api.Member
	Tasks []api.Task
}

func overviewPage(v *visit) page {
	const shown = 8
	d := overview{attention: tally(v, ask(v, api.SpaceAttention, api.Page{After: v.page().After, Limit: 20}))}
	v.attention = &d.attention
	v.site.counts.Delete(v.viewer()) // the next page must not be behind this one
	for _, item := range d.Items {
		if item.Kind.Decision() {
			d.ToDecide = append(d.ToDecide, concernOf(v, item))
		} else if !d.owes(item.Ask) {
			d.Stalled = append(d.Stalled, concernOf(v, item))
		}
	}
	for _, item := range d.Deferred {
		d.Parked = append(d.Parked, concernOf(v, item))
	}
	if v.may(api.InboxList.Spec) {
		d.Inbox = peek(v, api.InboxList, api.InboxListIn{Page: api.Page{Limit: shown}})
		v.deliver(d.Inbox.Items)
		d.Inbox.Items = slices.DeleteFunc(d.Inbox.Items, d.repeats)
	}
	board := ask(v, api.TaskBoard, api.TaskBoardIn{Limit: 3 * shown})
	d.Progress = progressOf(board)
	for _, lane := range board.Lanes {
		switch lane.Lane {
		case api.LaneClaimed:
			d.Workers = workers(v, lane.Tasks, shown)
		case api.LaneDone:
			// A chore is not checked.
			results := slices.DeleteFunc(slices.Clone(lane.Tasks), func(t api.Task) bool { return t.Upkeep != "" })
			d.Checks = api.BoardLane{Total: lane.Total - int64(len(lane.Tasks)-len(results)), Tasks: results[:min(len(results), shown)]}
		}
	}
	d.Activity = latestActivity(v, 12)
	return page{Template: "overview", Title: "Overview", Section: "overview", Data: d}
}

// workers lists the holders of tasks, then up to most other agents that are there.
func workers(v *visit, claimed []api.Task, most int) (list []worker) {
	place := func(handle string) int {
		return slices.IndexFunc(list, func(w worker) bool { return w.Handle == handle })
	}
	for _, t := range claimed {
		if i := place(string(t.Holder)); i >= 0 {
			list[i].Tasks = append(list[i].Tasks, t)
		} else {
			list = append(list, worker{v.member(string(t.Holder)), []api.Task{t}})
		}
	}
	for _, m := range v.roster().Items {
		if m.Kind == api.Agent && !m.Unnamed && m.Presence != api.Gone && place(m.Handle) < 0 && len(list) < most {
			list = append(list, worker{Member: m})
		}
	}
	return list
}
