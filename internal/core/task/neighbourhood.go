package task

import (
	"cmp"
	"maps"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// fanOut keeps a task with very many neighbours from filling a neighbourhood.
const fanOut = 12

// neighbourhood is a bounded part of the dependency graph.
type neighbourhood struct {
	c          *core.Call
	limit      int
	tasks      map[int64]*Task
	dependants map[int64][]int64
}

// Neighbourhood shows the tasks around one, or around the work under way. Its
// cost follows the limit, not the size of the space.
func Neighbourhood(c *core.Call, in *api.TaskGraphIn) (api.TaskGraphOut, error) {
	n := &neighbourhood{c: c, limit: cmp.Or(in.Limit, 60), tasks: map[int64]*Task{}, dependants: map[int64][]int64{}}
	out := api.TaskGraphOut{Counts: Counts(c, in.Tag)}
	if in.Task == 0 {
		n.aroundWork(in.Tag, out.Counts)
	} else {
		t, err := Load(c, in.Task)
		if err != nil {
			return out, err
		}
		n.aroundTask(t, cmp.Or(in.Depth, n.limit))
	}
	leftOut := func(number int64) bool { return n.tasks[number] == nil }
	for _, number := range slices.Sorted(maps.Keys(n.tasks)) {
		t := n.tasks[number]
		out.Tasks = append(out.Tasks, api.GraphTask{Task: t.Headline(), More: slices.ContainsFunc(n.both(t), leftOut)})
	}
	return out, nil
}

// aroundTask follows prerequisites and dependants by turns, nearest first.
func (n *neighbourhood) aroundTask(t *Task, depth int) {
	n.admit(t)
	before, after := []*Task{t}, []*Task{t}
	for most := max(1, n.limit*2/3); depth > 0 && len(before)+len(after) > 0; depth, most = depth-1, fanOut {
		before, after = n.step(before, prerequisitesOf, most, true), n.step(after, n.dependantsOf, most, true)
	}
}

// aroundWork prefers what moves and what waits, with the unfinished tasks that
// are linked to it. What room is left goes to what they build on, then to the rest.
func (n *neighbourhood) aroundWork(tag string, counts api.TaskCounts) {
	seed := func(lane api.Lane, most int) {
		for _, t := range headOf(n.c, lane, tag, most) {
			for front := n.admit(t); len(front) > 0; {
				front = n.step(front, n.both, fanOut, false)
			}
		}
	}
	seed(api.LaneClaimed, (n.limit+2)/3)
	seed(api.LaneDone, (n.limit+2)/3)
	seed(api.LaneWaiting, n.limit)
	n.step(slices.SortedFunc(maps.Values(n.tasks), func(a, b *Task) int { return cmp.Compare(a.Number, b.Number) }), prerequisitesOf, fanOut, true)
	seed(api.LaneReady, n.limit)
	if counts.Unaccepted() == 0 || counts.Unaccepted()+counts.Accepted <= int64(n.limit) {
		for _, lane := range []api.Lane{api.LaneClaimed, api.LaneDone, api.LaneAccepted} {
			n.admit(headOf(n.c, lane, tag, n.limit)...)
		}
	}
}

// step admits up to most neighbours of each task in front, and returns them.
func (n *neighbourhood) step(front []*Task, neighbours func(*Task) []int64, most int, closedToo bool) []*Task {
	var numbers []int64
	for _, t := range front {
		if len(n.tasks) == n.limit {
			return nil
		}
		fresh := slices.DeleteFunc(slices.Clone(neighbours(t)), func(number int64) bool { return n.tasks[number] != nil })
		numbers = append(numbers, fresh[:min(len(fresh), most)]...)
	}
	return n.admit(slices.DeleteFunc(LoadAll(n.c, numbers), func(t *Task) bool { return t.Closed() && !closedToo })...)
}

// admit adds the tasks that are new and have room, and returns them.
func (n *neighbourhood) admit(tasks ...*Task) (admitted []*Task) {
	for _, t := range tasks {
		if n.tasks[t.Number] == nil && len(n.tasks) < n.limit {
			n.tasks[t.Number], admitted = t, append(admitted, t)
		}
	}
	return admitted
}

// prerequisitesOf puts the unmet ones first.
func prerequisitesOf(t *Task) []int64 {
	return append(slices.Clone(t.WaitsFor), slices.DeleteFunc(slices.Clone(t.After), func(n int64) bool { return slices.Contains(t.WaitsFor, n) })...)
}

// dependantsOf reads as many as could fit: the task itself takes one place, so
// a full list always shows that some were left out.
func (n *neighbourhood) dependantsOf(t *Task) []int64 {
	numbers, known := n.dependants[t.Number]
	if !known {
		numbers = store.Column[int64](n.c.Tx, `SELECT task FROM task_links WHERE space = ? AND kind = ? AND target = ? ORDER BY task LIMIT ?`,
			n.c.Space, linkAfter, t.Number, n.limit)
		n.dependants[t.Number] = numbers
	}
	return numbers
}

func (n *neighbourhood) both(t *Task) []int64 {
	return append(prerequisitesOf(t), n.dependantsOf(t)...)
}
