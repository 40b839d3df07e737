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
	successors, err := g.draft("replacements", in.Replacements)
	if err != nil {
		return out, err
	}
	var numbers []int64
	for _, s := range successors {
		numbers = append(numbers, s.Number)
	}

	dependants := linkedTo(c, linkAfter, t.Number)
	revised := make([]api.TaskWords, len(dependants))
	for i, d := range dependants {
		revised[i] = d.TaskWords
		revised[i].After = distinct(slices.Concat(without(d.After, []int64{t.Number}), t.WaitsFor, numbers))
		g.rewire(d, revised[i].After)
	}
	for _, d := range dependants {
		if err := g.refuseLoop(d); err != nil {
			return out, err
		}
	}

	g.bequeath(t, successors, dependants, revised)
	Create(c, successors...)
	t.retire(c, in.Reason, numbers)
	for i, d := range dependants {
		d.change(c, revised[i], fmt.Sprintf("Its prerequisite, task %d, was retired: %s", t.Number, in.Reason))
	}
	return api.TaskRetireOut{Task: t.View(c), Replacements: planned(in.Replacements, successors)}, nil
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
