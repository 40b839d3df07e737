package task

import (
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// recentEntries is how many of the latest entries a view draws its notes from.
const recentEntries = 10

// Headline is the task without its body, criteria and history.
func (t *Task) Headline() api.Task {
	view := t.summary()
	view.Body, view.Criteria = "", nil
	return view
}

func (t *Task) summary() api.Task {
	view := t.Task
	if t.ResultEntry != 0 {
		view.Doer = t.LastHolder
	}
	return view
}

// View is the task with its result, its checks and its latest notes.
func (t *Task) View(c *core.Call) api.Task {
	view := t.summary()
	view.GateStates, view.Drift = t.gateStates(c), t.drift(c, t.Result)
	if t.Entries == 0 || t.Entries == 1 && t.Result != nil {
		return view // nothing to read, which is the usual case in next and done
	}
	first := max(1, t.Entries-recentEntries+1)
	if t.ResultEntry != 0 {
		first = min(first, t.ResultEntry)
	}
	if t.State != api.TaskDeleted {
		view.NotesOmitted = first - 1
	}
	for _, e := range t.entries(c, first) {
		switch {
		case e.ID == t.ResultEntry:
			view.Result, view.Drift = &e, t.drift(c, &e)
		case e.Kind == api.EntryConfirmed && t.ResultEntry != 0 && e.ID > t.ResultEntry:
			view.Checks = append(view.Checks, e)
		case e.Kind == api.EntryVoided:
			view.Checks = nil
			fallthrough
		case e.Kind != api.EntryConfirmed:
			view.Notes = append(view.Notes, e)
		}
	}
	return view
}

// answer is the usual output of a write.
func (t *Task) answer(c *core.Call) api.TaskOut {
	c.About = t.subject()
	return api.TaskOut{Task: t.View(c)}
}

func (t *Task) entries(c *core.Call, first int64) []api.TaskEntry {
	rows := c.Query(`SELECT entry FROM task_entries WHERE space = ? AND task = ? AND id >= ? ORDER BY id`, c.Space, t.Number, first)
	entries := make([]api.TaskEntry, len(rows))
	for i, row := range rows {
		if row.Scan(store.JSON(&entries[i])); c.Caller.Role == "" {
			entries[i].Worktree = "" // a path on a member's machine is not for a public space's visitors
		}
	}
	return entries
}

// Prerequisites gives the headline of each result that the task builds on.
func (t *Task) Prerequisites(c *core.Call) []api.Prerequisite { return resultLines(c, t.After) }

func resultLines(c *core.Call, numbers []int64) (all []api.Prerequisite) {
	for _, p := range LoadAll(c, numbers) {
		line := api.Prerequisite{Task: p.Number, Review: p.Review, Quote: api.Quote{Byline: p.Byline, Text: p.Title}}
		var result api.TaskEntry
		if p.ResultEntry != 0 && c.Get(`SELECT entry FROM task_entries WHERE space = ? AND task = ? AND id = ?`, c.Space, p.Number, p.ResultEntry).Scan(store.JSON(&result)) {
			line.Quote, line.Commit, line.Branch, line.Diff = result.Quote, result.Commit, result.Branch, result.Diff
			line.Drifted = len(p.drift(c, &result)) > 0
		}
		line.Text = core.Headline(line.Text)
		all = append(all, line)
	}
	return all
}

// Get shows a task.
func Get(c *core.Call, in *api.TaskGetIn) (api.TaskOut, error) {
	t, err := Load(c, in.Task)
	if err != nil {
		return api.TaskOut{}, err
	}
	if in.Detail == api.Headlines {
		return api.TaskOut{Task: t.Headline()}, nil
	}
	view := t.View(c)
	if in.History {
		view.History, view.Revisions = t.entries(c, 1), t.revisions(c, 1, t.Revision)
	}
	if in.Budget > 0 {
		fit(&view, in.Budget*api.BytesPerToken)
	}
	return api.TaskOut{Task: view}, nil
}

// fit spends a budget on the body, the result, then the newest of the rest.
func fit(view *api.Task, left int) {
	spend := func(text *string) {
		cut := core.Cut(*text, left)
		view.Shortened = view.Shortened || cut != *text
		*text, left = cut, left-len(cut)
	}
	left -= len(view.Title)
	spend(&view.Body)
	if view.Result != nil {
		spend(&view.Result.Text)
	}
	for _, entries := range [][]api.TaskEntry{view.Checks, view.Notes, view.History} {
		for i := range slices.Backward(entries) {
			spend(&entries[i].Text)
		}
	}
	for i := range slices.Backward(view.Revisions) {
		spend(&view.Revisions[i].Body)
	}
}
