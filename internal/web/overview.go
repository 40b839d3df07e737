package web

import (
	"cmp"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core/link"
)

func init() { pages[inSpace] = overviewPage }

// attention is what will not move by itself, by who can move it.
type attention struct {
	api.AttentionOut
	Decisions []concern
	Stuck     []concern
	Owed      []api.Ask // by the viewer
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

// Yours counts what waits for a decision or for the viewer's answer.
func (a attention) Yours() int { return len(a.Decisions) + len(a.Owed) }

// Needing counts all that needs a look.
func (a attention) Needing() int { return a.Yours() + len(a.Stuck) }

// glance is the space's attention, for its counts.
func glance(v *visit) attention {
	if v.attention != nil {
		return *v.attention
	}
	out, _ := try(v, api.SpaceAttention, all)
	return sortOut(v, out)
}

func sortOut(v *visit, out api.AttentionOut) attention {
	a := attention{AttentionOut: out}
	for _, ask := range v.owes {
		if ask.State == api.AskIsOpen {
			a.Owed = append(a.Owed, ask)
		}
	}
	for _, item := range out.Items {
		switch {
		case slices.ContainsFunc(a.Owed, func(ask api.Ask) bool { return ask.Number == item.Ask }):
		case slices.Contains([]api.AttentionKind{api.AwaitsApproval, api.AwaitsVersion, api.AwaitsReview, api.RejectedOften}, item.Kind):
			a.Decisions = append(a.Decisions, concern{AttentionItem: item})
		default:
			a.Stuck = append(a.Stuck, concern{AttentionItem: item})
		}
	}
	return a
}

// repeats reports whether an inbox item only tells of something that waits for the viewer.
func (a attention) repeats(item api.InboxItem) bool {
	return slices.ContainsFunc(a.Owed, func(ask api.Ask) bool { return ask.Number == item.Ask }) ||
		item.Reason == api.ReasonGateOpened && slices.ContainsFunc(a.Decisions, func(c concern) bool { return c.Gate == item.Gate })
}

// fill finds an item's page, and what can be decided in place.
func (c *concern) fill(v *visit) {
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
}

type overview struct {
	attention
	Parked   []concern
	Inbox    api.List[api.InboxItem]
	Progress progress
	Workers  []worker
	Checks   api.BoardLane
	Activity []happening
}

// worker is a member with the tasks that it holds.
type worker struct {
	api.Member
	Tasks []api.Task
}

func overviewPage(v *visit) page {
	const shown = 8
	d := overview{attention: sortOut(v, ask(v, api.SpaceAttention, api.Page{After: v.page().After, Limit: all.Limit}))}
	v.attention = &d.attention
	for _, item := range d.Deferred {
		d.Parked = append(d.Parked, concern{AttentionItem: item})
	}
	for _, concerns := range [][]concern{d.Decisions, d.Stuck, d.Parked} {
		for i := range concerns {
			concerns[i].fill(v)
		}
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
	for _, m := range v.roster() {
		if m.Kind == api.Agent && !m.Unnamed && m.Presence != api.Gone && place(m.Handle) < 0 && len(list) < most {
			list = append(list, worker{Member: m})
		}
	}
	return list
}
