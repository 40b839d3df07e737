package task

import (
	"fmt"
	"slices"

	"rota/api"
	"rota/internal/core"
)

// Retire closes an unaccepted task. Its dependants take on its unmet
// prerequisites and its successors, so that none of them starts too early.
func Retire(c *core.Call, in *api.TaskRetireIn) (out api.TaskRetireOut, err error) {
	t, err := Load(c, in.Task)
	if err != nil {
		return out, err
	}
	if t.Closed() {
		return out, api.Errorf(api.TaskNotOpen, "task %d is already %s", t.Number, t.State).WithFix("Nothing is left to retire.").With("state", t.State)
	}
	if err := CheckRoom(c, len(in.Replacements)-1); err != nil {
		return out, err
	}
	g := newGraph(c)
	g.add("", t)
	t.State = api.TaskRetired // so that no successor can wait on it
	named, err := g.existingSuccessors(in.ReplacedBy)
	if err != nil {
		return out, err
	}
	added, err := g.draft("replacements", in.Replacements)
	if err != nil {
		return out, err
	}
	successors, approvals := slices.Clone(named), g.approvalsBehind(t.Number)
	for _, s := range added {
		successors, s.Gates = append(successors, s.Number), distinct(slices.Concat(s.Gates, approvals))
		s.WaitsForGates = g.uncleared(s.Gates)
	}
	heirs, err := g.bequeath(t, named, successors, approvals)
	if err != nil {
		return out, err
	}

	Create(c, added...)
	t.retire(c, in.Reason, successors)
	for _, h := range heirs {
		h.change(c, h.words, fmt.Sprintf("Task %d, which it follows, was retired: %s", t.Number, in.Reason))
	}
	return api.TaskRetireOut{Task: t.View(c), Replacements: planned(in.Replacements, added)}, nil
}

// existingSuccessors finds the tasks that are named to take a retired one's place.
func (g *graph) existingSuccessors(refs []api.TaskRef) ([]int64, error) {
	numbers, err := g.resolve("replaced_by", refs)
	for _, n := range numbers {
		if s := g.tasks[n]; s.State == api.TaskRetired || s.State == api.TaskDeleted || s.Upkeep != "" {
			return nil, api.Errorf(api.TaskAfterInvalid, "replaced_by names task %d, which is retired, deleted, a chore or the task itself", n).
				WithFix("Name a task that will do the work, or has done it.").With("path", []int64{n})
		}
	}
	return numbers, err
}

// heir is a stored task with the words that a retirement leaves it.
type heir struct {
	*Task
	words api.TaskWords
}

// bequeath works out what a retired task's dependants and named successors inherit.
// A successor waits on all the approvals that held the task back. A dependant takes
// on the task's prerequisites, so it needs only the task's own.
func (g *graph) bequeath(t *Task, named, successors, approvals []int64) (heirs []heir, err error) {
	affected := slices.Clone(named)
	for _, d := range t.Dependants(g.c) {
		g.add("", d)
		affected = append(affected, d.Number)
	}
	for _, n := range distinct(affected) {
		h := heir{g.tasks[n], g.tasks[n].TaskWords}
		after, gates := slices.Concat(t.WaitsFor, successors), g.approvals(t.Gates)
		if slices.Contains(named, n) {
			after, gates = t.WaitsFor, approvals
		}
		if slices.Contains(h.After, t.Number) && !h.Closed() {
			h.words.After = distinct(slices.Concat(without(h.After, []int64{t.Number}), after))
			g.rewire(h.Task, h.words.After)
		} else if len(without(gates, h.Gates)) == 0 {
			continue
		} else if err := h.unfinished(); err != nil {
			return nil, err
		}
		h.words.Gates = distinct(slices.Concat(h.Gates, gates))
		h.WaitsForGates, heirs = g.uncleared(h.words.Gates), append(heirs, h)
	}
	for _, h := range heirs {
		if err := g.refuseLoop(h.Task); err != nil {
			return nil, err
		}
	}
	return heirs, nil
}

func (t *Task) retire(c *core.Call, reason string, successors []int64) {
	affected := append(withdrawOffers(c, t.Number), string(t.Holder), t.Assignee)
	if t.ResultEntry != 0 {
		affected = append(affected, t.LastHolder)
	}
	t.endClaim(api.TaskRetired)
	t.record(c, api.EntryRetired, api.TaskEntry{Quote: c.Say(reason), Replacements: successors})
	Save(c, t)
	t.tell(c, api.ReasonTaskRetired, reason, affected...)
	c.About = t.subject()
}
