package task

import (
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// The kinds of link from a task.
const (
	linkAfter  = "after"
	linkApart  = "independent_of"
	linkGate   = "gate"
	linkResult = "result" // to a post that was there before
)

// firstRevision stores a draft's words.
func (t *Task) firstRevision(c *core.Call) {
	words := t.TaskWords
	t.TaskWords = api.TaskWords{}
	t.revise(c, words)
}

// revise makes words the task's next revision. The task must be saved afterwards.
func (t *Task) revise(c *core.Call, words api.TaskWords) {
	t.relink(c, words)
	event, texts := "task.revised", Texts(words)
	switch {
	case t.Revision == 0:
		event = "task.added"
		t.index(c, texts)
	case !slices.Equal(Texts(t.TaskWords), texts):
		search.Remove(c, search.Tasks, t.Number)
		t.index(c, texts)
	}
	t.Revision++
	t.TaskWords = words

	words.Body = ""
	seq := journal.Append(c, event, t.subject(), journal.Facts{"revision": t.Revision}, texts...)
	c.Exec(`INSERT INTO task_revisions (space, task, revision, at, event, words, body) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		c.Space, t.Number, t.Revision, c.Now, seq, store.JSON(words), t.Body)
}

// Texts are what a member wrote in a revision, as the journal digests them.
func Texts(w api.TaskWords) []string {
	return slices.Concat([]string{w.Title, w.Body}, w.Criteria, w.Tags, w.Paths)
}

func (t *Task) index(c *core.Call, texts []string) {
	search.Add(c, search.Tasks, t.Number, append(slices.Clip(texts), t.Source)...)
}

// Reindex makes some of the tasks numbered above after findable, and returns
// the last one's number, or 0 when none is left.
func Reindex(c *core.Call, after int64) (last int64) {
	for _, t := range Select(c, `number > ? ORDER BY number LIMIT 500`, after) {
		if last = t.Number; t.State != api.TaskDeleted {
			t.index(c, Texts(t.TaskWords))
		}
	}
	return last
}

// relink moves the task's links to those of words.
func (t *Task) relink(c *core.Call, words api.TaskWords) {
	moveLinks(c, t.Number, linkAfter, t.After, words.After)
	moveLinks(c, t.Number, linkApart, t.IndependentOf, words.IndependentOf)
	moveLinks(c, t.Number, linkGate, t.Gates, words.Gates)
}

func moveLinks(c *core.Call, task int64, kind string, before, now []int64) {
	for _, target := range without(before, now) {
		c.Exec(`DELETE FROM task_links WHERE space = ? AND kind = ? AND target = ? AND task = ?`, c.Space, kind, target, task)
	}
	for _, target := range without(now, before) {
		c.Exec(`INSERT INTO task_links (space, kind, target, task) VALUES (?, ?, ?, ?)`, c.Space, kind, target, task)
	}
}

// linkedTo loads the unclosed tasks that have a link of a kind to target.
func linkedTo(c *core.Call, kind string, target int64) []*Task {
	numbers := store.Column[int64](c.Tx, `SELECT task FROM task_links WHERE space = ? AND kind = ? AND target = ?`, c.Space, kind, target)
	return slices.DeleteFunc(LoadAll(c, numbers), (*Task).Closed)
}

// revisions reads a task's revisions from first to last.
func (t *Task) revisions(c *core.Call, first, last int64) []api.TaskRevision {
	rows := c.Query(`SELECT revision, at, words, body FROM task_revisions WHERE space = ? AND task = ? AND revision BETWEEN ? AND ? ORDER BY revision`,
		c.Space, t.Number, first, last)
	revisions := make([]api.TaskRevision, len(rows))
	for i, row := range rows {
		r := &revisions[i]
		row.Scan(&r.Revision, &r.At, store.JSON(&r.TaskWords), &r.Body)
	}
	return revisions
}

// changedSince is the refusal of someone who knows only an earlier revision.
func (t *Task) changedSince(c *core.Call, known int64) *api.Error {
	err := api.Errorf(api.TaskChanged, "task %d is at revision %d, not %d", t.Number, t.Revision, known).With("revision", t.Revision)
	for _, old := range t.revisions(c, known, known) {
		return err.With("quote", api.Quote{Byline: t.Byline, Text: Difference(old.TaskWords, t.TaskWords)})
	}
	return err
}

// without returns the values of list that are not in others.
func without[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return slices.Contains(others, v) })
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](list []T) (out []T) {
	for _, v := range list {
		if !slices.Contains(out, v) {
			out = append(out, v)
		}
	}
	return out
}
