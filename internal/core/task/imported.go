package task

import (
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// Imported is a draft that another tracker has already had a life for.
type Imported struct {
	*Task
	Comments []api.TaskEntry
}

// Follow gives the draft a prerequisite.
func (t *Imported) Follow(prerequisite *Task) {
	t.After = append(t.After, prerequisite.Number)
	if !prerequisite.Closed() {
		t.WaitsFor = append(t.WaitsFor, prerequisite.Number)
	}
}

// CreateImported stores drafts with their comments.
func CreateImported(c *core.Call, drafts []*Imported) {
	c.Bump("tasks", int64(len(drafts)))
	for _, t := range drafts {
		t.firstRevision(c)
		for _, comment := range t.Comments {
			t.record(c, api.EntryComment, comment)
		}
		Save(c, t.Task)
	}
}

// BySource finds an imported task by its old id, or returns nil.
func BySource(c *core.Call, source string) *Task { return BySources(c, []string{source})[source] }

// BySources finds the imported tasks that have these old ids.
func BySources(c *core.Call, sources []string) map[string]*Task {
	found := map[string]*Task{}
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(sources))), 256) {
		among, args := store.Among(chunk)
		for _, t := range Select(c, `source IN `+among+` AND source <> ''`, args...) {
			found[t.Source] = t
		}
	}
	return found
}
