package task

import (
	"errors"
	"fmt"
	"strings"

	"rota/api"
	"rota/internal/core"
)

const defaultPriority = 2

// Add adds one task.
func Add(c *core.Call, in *api.NewTask) (api.TaskOut, error) {
	if err := CheckRoom(c, 1); err != nil {
		return api.TaskOut{}, err
	}
	tasks, err := newGraph(c).draft("", []api.PlanEntry{{NewTask: *in}})
	if err != nil {
		return api.TaskOut{}, err
	}
	Create(c, tasks...)
	return tasks[0].answer(c), nil
}

// Plan adds many tasks, all or none.
func Plan(c *core.Call, in *api.TaskPlanIn) (api.TaskPlanOut, error) {
	if err := CheckRoom(c, len(in.Tasks)); err != nil {
		return api.TaskPlanOut{}, err
	}
	tasks, err := newGraph(c).draft("tasks", in.Tasks)
	if err != nil {
		return api.TaskPlanOut{}, err
	}
	if !in.DryRun {
		Create(c, tasks...)
	}
	return api.TaskPlanOut{Tasks: planned(in.Tasks, tasks), DryRun: in.DryRun}, nil
}

func planned(entries []api.PlanEntry, tasks []*Task) []api.PlannedTask {
	out := make([]api.PlannedTask, len(tasks))
	for i, t := range tasks {
		out[i] = api.PlannedTask{Key: entries[i].Key, Number: t.Number}
	}
	return out
}

// Draft starts an open task by the caller. It is the offset-th, from 0, of
// those that one Create will store.
func Draft(c *core.Call, offset int) *Task {
	return &Task{Task: api.Task{
		Number: c.Count("tasks") + 1 + int64(offset), State: api.TaskOpen,
		TaskWords: api.TaskWords{Priority: defaultPriority, Byline: c.Caller.Byline()},
		CreatedBy: api.OrNull(c.Me()), CreatedAt: c.Now, UpdatedAt: c.Now,
	}}
}

// Create stores drafts whose words have been checked.
func Create(c *core.Call, tasks ...*Task) {
	c.Bump("tasks", int64(len(tasks)))
	for _, t := range tasks {
		t.firstRevision(c)
		Save(c, t)
		t.tell(c, api.ReasonTaskAssigned, "", t.Assignee)
	}
}

// draft checks entries and makes their tasks, without storing them. Errors name
// the entry as an item of the list called field.
func (g *graph) draft(field string, entries []api.PlanEntry) ([]*Task, error) {
	blame := func(i int, err error) error {
		if e, ok := errors.AsType[*api.Error](err); ok && field != "" {
			name := fmt.Sprintf("%s[%d]", field, i)
			if key := entries[i].Key; key != "" {
				name += fmt.Sprintf(" (key %q)", key)
				e.Details["key"] = key
			}
			e.Message, e.Details["entry"] = name+": "+e.Message, i
		}
		return err
	}
	tasks := make([]*Task, len(entries))
	for i, entry := range entries {
		tasks[i] = Draft(g.c, i)
		if _, taken := g.keys[entry.Key]; taken || strings.HasPrefix(entry.Key, "#") {
			return nil, blame(i, api.Errorf(api.Invalid, "the key is used twice, or starts with #").WithFix("Give each entry a key of its own."))
		}
		g.add(entry.Key, tasks[i])
	}
	for i, entry := range entries {
		words, err := g.apply(tasks[i], edit{
			Title: entry.Title, Body: &entry.Body, Criteria: entry.Criteria, Tags: entry.Tags, Priority: entry.Priority,
			After: entry.After, Gates: entry.Gates, Paths: entry.Paths, Assignee: &entry.Assignee, IndependentOf: entry.IndependentOf,
		})
		if err != nil {
			return nil, blame(i, err)
		}
		tasks[i].TaskWords, tasks[i].WaitsFor, tasks[i].WaitsForGates = words, g.unmet(words.After), g.uncleared(words.Gates)
	}
	for i, t := range tasks {
		if err := g.refuseLoop(t); err != nil {
			return nil, blame(i, err)
		}
	}
	return tasks, nil
}
