package task

import (
	"cmp"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/core/reservation"
)

// edit sets some of a task's words. What is nil or "" stays as it is.
type edit = api.TaskChangeIn

// apply checks an edit, for a new task or a stored one, and returns the words
// that would result.
func (g *graph) apply(t *Task, e edit) (w api.TaskWords, err error) {
	w = t.TaskWords
	w.Byline, w.Title = g.c.Caller.Byline(), cmp.Or(e.Title, w.Title)
	w.Body, w.Priority, w.Assignee = *cmp.Or(e.Body, &w.Body), *cmp.Or(e.Priority, &w.Priority), *cmp.Or(e.Assignee, &w.Assignee)
	if e.Criteria != nil {
		w.Criteria = e.Criteria
	}
	if e.Tags != nil {
		w.Tags = distinct(e.Tags)
	}
	if e.Paths != nil {
		if err := reservation.Validate(e.Paths); err != nil {
			return w, err
		}
		w.Paths = distinct(e.Paths)
	}
	if w.Assignee != t.Assignee && w.Assignee != "" {
		if err := checkWorker(g.c, w.Assignee); err != nil {
			return w, err
		}
	}
	if e.IndependentOf != nil {
		if w.IndependentOf, err = g.resolve(linkApart, e.IndependentOf); err != nil {
			return w, err
		}
		if slices.Contains(w.IndependentOf, t.Number) {
			return w, api.Errorf(api.Invalid, "a task cannot be independent of itself").WithFix("Remove it from independent_of.")
		}
	}
	if e.After != nil {
		if w.After, err = g.resolve(linkAfter, e.After); err != nil {
			return w, err
		}
		for _, n := range without(w.After, t.After) {
			if state := g.tasks[n].State; state == api.TaskRetired || state == api.TaskDeleted {
				return w, api.Errorf(api.TaskAfterInvalid, "after names task %d, which is %s", n, state).
					WithFix("Leave it out, or name its successor; `task.get` shows any.").With("path", []int64{n})
			}
		}
	}
	w.Gates, err = g.regate(t, w.After, e.Gates)
	return w, err
}

// checkWorker refuses a handle that could never take a task.
func checkWorker(c *core.Call, handle string) error {
	m, err := member.Get(c, handle)
	if err == nil && (!m.Role.AtLeast(api.Writer) || m.Unnamed) {
		return api.Errorf(api.Invalid, "%s cannot take tasks", handle).WithFix("Name a member who has a name and is a writer or higher.")
	}
	return err
}

// mayEdit admits coordinators, and the adder until someone has taken the task.
func (t *Task) mayEdit(c *core.Call) error {
	if c.Caller.Role.AtLeast(api.Coordinator) || string(t.CreatedBy) == c.Me() && t.LastHolder == "" {
		return nil
	}
	return api.Errorf(api.Denied, "task %d can be edited only by a coordinator, or by its adder before it is taken", t.Number).
		WithFix("Ask a coordinator or the owner, %s. Its holder may defer it or open a gate on it.", c.Info.Owner)
}

// unfinished refuses a task whose words are frozen.
func (t *Task) unfinished() error {
	if t.State != api.TaskOpen && t.State != api.TaskClaimed {
		return api.Errorf(api.TaskNotOpen, "task %d is %s", t.Number, t.State).With("state", t.State).
			WithFix("A finished task is frozen. Add a new one, or replace an unaccepted one with `task.retire`.")
	}
	return t.notChore()
}

func (t *Task) notChore() error {
	if t.Upkeep != "" {
		return api.Errorf(api.Denied, "task %d is a chore, which cannot be edited, checked or taken by number", t.Number).
			WithFix("`next` hands out chores.")
	}
	return nil
}

// Change makes a new revision of an open or claimed task.
func Change(c *core.Call, in *api.TaskChangeIn) (api.TaskOut, error) {
	t, err := Load(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	if err := cmp.Or(t.unfinished(), t.mayEdit(c)); err != nil {
		return api.TaskOut{}, err
	}
	if in.Revision != t.Revision {
		return api.TaskOut{}, t.changedSince(c, in.Revision).WithFix("Read the change, then repeat yours with revision %d.", t.Revision)
	}
	g := newGraph(c)
	g.add("", t)
	words, err := g.apply(t, cleared(*in))
	if err != nil {
		return api.TaskOut{}, err
	}
	difference := Difference(t.TaskWords, words)
	if difference == "" {
		return api.TaskOut{}, api.Errorf(api.Invalid, "the change leaves task %d as it is", t.Number).WithFix("Give a field with a new value.")
	}
	if other := heldAmong(c, t.LastHolder, without(words.IndependentOf, t.IndependentOf)); other != 0 && (t.Holder != "" || t.Lapsed) {
		return api.TaskOut{}, api.Errorf(api.TaskSelfCheck, "%s held task %d, and may still finish this one", t.LastHolder, other).
			WithFix("First end its claim with `task.release`, or replace the task with `task.retire`.").With("independent_of", other)
	}
	if !slices.Equal(words.After, t.After) {
		g.rewire(t, words.After)
		if err := g.refuseLoop(t); err != nil {
			return api.TaskOut{}, err
		}
	}
	t.WaitsForGates = g.uncleared(words.Gates)
	t.change(c, words, in.Reason)
	return t.answer(c), nil
}

// change stores a checked revision and tells those whom it affects.
func (t *Task) change(c *core.Call, words api.TaskWords, reason string) {
	before := t.TaskWords
	t.revise(c, words)
	t.note(c, api.EntryChanged, reason)
	Save(c, t)
	t.tell(c, api.ReasonTaskChanged, reason+"\n"+core.Cut(Difference(before, words), 1500), string(t.Holder), before.Assignee, t.Assignee)
}

// cleared turns an edit's clear list into empty values.
func cleared(e edit) edit {
	for _, field := range e.Clear {
		switch field {
		case "body":
			e.Body = new("")
		case "assignee":
			e.Assignee = new("")
		case "criteria":
			e.Criteria = []string{}
		case "tags":
			e.Tags = []string{}
		case "paths":
			e.Paths = []string{}
		case "after":
			e.After = []api.TaskRef{}
		case "gates":
			e.Gates = []int64{}
		case "independent_of":
			e.IndependentOf = []api.TaskRef{}
		}
	}
	return e
}
