package task

import (
	"cmp"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/store"
)

// List lists tasks by number.
func List(c *core.Call, in *api.TaskListIn) (api.List[api.Task], error) {
	after, err := core.AfterNumber(in.Page)
	if err := cmp.Or(err, member.CheckEver(c, in.Holder)); err != nil {
		return api.List[api.Task]{}, err
	}
	find := listFiled
	if in.Holder != "" {
		find = listHeld
	}
	tasks, total := find(c, in, after)
	views := make([]api.Task, len(tasks))
	for i, t := range tasks {
		if views[i] = t.Headline(); in.Detail == api.Full {
			views[i] = t.summary()
		}
	}
	addDrift(c, views)
	page := core.Afford(in.Page, in.Reading, views, func(t api.Task) int { return len(t.Title) + len(t.Body) + len(strings.Join(t.Criteria, "")) })
	return core.PageOf(page, views, total, func(t api.Task) string { return core.NumberCursor(t.Number) }), nil
}

// listHeld filters in Go, since a member holds only a few tasks.
func listHeld(c *core.Call, in *api.TaskListIn, after int64) (tasks []*Task, total int64) {
	for _, t := range HeldBy(c, in.Holder) {
		if in.Ready == nil && (in.State == "" || in.State == t.State) && (in.Tag == "" || slices.Contains(t.Tags, in.Tag)) {
			if total++; t.Number > after {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, total
}

// shelf is one run of the index on state, readiness and number.
type shelf struct {
	state api.TaskState
	ready bool
	count int64
}

// listFiled merges the first page of each shelf that the filter selects, so
// that no filter has to step over tasks that do not match.
func listFiled(c *core.Call, in *api.TaskListIn, after int64) (tasks []*Task, total int64) {
	n := Counts(c, in.Tag)
	shelves := []shelf{
		{api.TaskOpen, true, n.Ready}, {api.TaskOpen, false, n.Open - n.Ready}, {api.TaskClaimed, false, n.Claimed},
		{api.TaskIsDone, false, n.Done}, {api.TaskAccepted, false, n.Accepted}, {api.TaskRetired, false, n.Retired},
	}
	if in.State == api.TaskDeleted {
		shelves = []shelf{{api.TaskDeleted, false, c.Count(counter(string(api.TaskDeleted), in.Tag))}}
	}
	from, args := `tasks WHERE space = ?`, []any{c.Space}
	if in.Tag != "" {
		from, args = `task_tags WHERE space = ? AND tag = ?`, []any{c.Space, in.Tag}
	}
	var numbers []int64
	for _, s := range shelves {
		if s.count == 0 || in.State != "" && in.State != s.state || in.Ready != nil && (s.state != api.TaskOpen || s.ready != *in.Ready) {
			continue
		}
		total += s.count
		numbers = append(numbers, store.Column[int64](c.Tx, `SELECT number FROM `+from+` AND state = ? AND ready = ? AND number > ? ORDER BY number LIMIT ?`,
			append(args, s.state, s.ready, after, in.Size()+1)...)...)
	}
	slices.Sort(numbers)
	return LoadAll(c, numbers[:min(len(numbers), in.Size()+1)]), total
}
