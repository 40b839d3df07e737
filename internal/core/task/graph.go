package task

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/suggest"
)

// graph is the plan as one edit sees it: stored tasks, loaded when they are
// needed, together with the edit's own drafts and changes.
type graph struct {
	c        *core.Call
	tasks    map[int64]*Task
	keys     map[string]int64
	gates    map[int64]api.Gate
	loopFree map[int64]bool
	// rewired is set once a stored task's prerequisites have changed. Until then
	// no stored task can lead to a draft, so loops need no search through them.
	rewired bool
}

func newGraph(c *core.Call) *graph {
	return &graph{c: c, tasks: map[int64]*Task{}, keys: map[string]int64{}, gates: map[int64]api.Gate{}, loopFree: map[int64]bool{}}
}

func (g *graph) add(key string, t *Task) {
	g.tasks[t.Number] = t
	if key != "" {
		g.keys[key] = t.Number
	}
}

// load fetches those of the tasks that the graph does not have yet.
func (g *graph) load(numbers ...int64) {
	missing := slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return g.tasks[n] != nil })
	for _, t := range LoadAll(g.c, missing) {
		g.tasks[t.Number] = t
	}
}

// resolve turns keys and numbers into the numbers of tasks that exist.
func (g *graph) resolve(field string, refs []api.TaskRef) ([]int64, error) {
	numbers := make([]int64, len(refs))
	for i, ref := range refs {
		if n, isKey := g.keys[string(ref)]; isKey {
			numbers[i] = n
			continue
		}
		n, _ := strconv.ParseInt(strings.TrimPrefix(string(ref), "#"), 10, 64)
		// A draft's number is not the caller's to know, so only its key names it.
		if g.load(n); g.tasks[n] == nil || g.tasks[n].saved == nil {
			return nil, g.unknown(field, ref)
		}
		numbers[i] = n
	}
	return distinct(numbers), nil
}

func (g *graph) unknown(field string, ref api.TaskRef) error {
	err := api.Errorf(api.TaskAfterInvalid, "%s names %q, which is neither a task nor a key in this plan", field, ref).
		WithFix("Name an existing task by its number, or an entry by its key.").With("path", []api.TaskRef{ref})
	if nearest := suggest.Nearest(string(ref), slices.Sorted(maps.Keys(g.keys))); nearest != "" {
		err.Message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	if field != linkAfter {
		err.Code = api.NotFound
	}
	return err
}

// unmet returns the prerequisites that still hold a task back. Done is not enough.
func (g *graph) unmet(after []int64) []int64 {
	g.load(after...)
	return slices.DeleteFunc(slices.Clone(after), func(n int64) bool { return g.tasks[n].Closed() })
}

// rewire sets a stored task's unmet prerequisites, for refuseLoop to check.
func (g *graph) rewire(t *Task, after []int64) {
	g.add("", t)
	t.WaitsFor, g.rewired = g.unmet(after), true
	clear(g.loopFree)
}

// refuseLoop refuses a task that would, through others, wait for itself.
func (g *graph) refuseLoop(t *Task) error {
	loop := g.findLoop(t, nil, map[int64]bool{})
	if loop == nil {
		return nil
	}
	names := map[int64]string{}
	for key, n := range g.keys {
		names[n] = key
	}
	var steps []string
	var path []any
	for _, n := range loop {
		if key, ok := names[n]; ok {
			steps, path = append(steps, strconv.Quote(key)), append(path, key)
		} else {
			steps, path = append(steps, string(api.TaskNumber(n))), append(path, n)
		}
	}
	if len(steps) > 12 {
		steps = slices.Concat(steps[:6], []string{"…"}, steps[len(steps)-5:])
	}
	return api.Errorf(api.TaskAfterInvalid, "the prerequisites would form a loop: %s", strings.Join(steps, " after ")).
		WithFix("Remove one of these from after.").With("path", path)
}

func (g *graph) findLoop(t *Task, path []int64, onPath map[int64]bool) []int64 {
	path = append(path, t.Number)
	if onPath[t.Number] {
		return path[slices.Index(path, t.Number):]
	}
	if g.loopFree[t.Number] || t.saved != nil && !g.rewired {
		return nil
	}
	onPath[t.Number] = true
	g.load(t.WaitsFor...)
	for _, n := range t.WaitsFor {
		if loop := g.findLoop(g.tasks[n], path, onPath); loop != nil {
			return loop
		}
	}
	onPath[t.Number], g.loopFree[t.Number] = false, true
	return nil
}
