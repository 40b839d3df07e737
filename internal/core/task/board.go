package task

import (
	"cmp"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// Board shows the head of each lane.
func Board(c *core.Call, in *api.TaskBoardIn) (api.TaskBoardOut, error) {
	n := Counts(c, in.Tag)
	out := api.TaskBoardOut{Counts: n, Lanes: []api.BoardLane{
		{Lane: api.LaneWaiting, Total: n.Open - n.Ready}, {Lane: api.LaneReady, Total: n.Ready}, {Lane: api.LaneClaimed, Total: n.Claimed},
		{Lane: api.LaneDone, Total: n.Done}, {Lane: api.LaneAccepted, Total: n.Accepted},
	}}
	for i, lane := range out.Lanes {
		for _, t := range headOf(c, lane.Lane, in.Tag, cmp.Or(in.Limit, 20)) {
			out.Lanes[i].Tasks = append(out.Lanes[i].Tasks, t.Headline())
		}
	}
	return out, nil
}

// headOf loads the first tasks of a lane: ready ones by priority, accepted ones
// from the highest number down, and the others by number.
func headOf(c *core.Call, lane api.Lane, tag string, limit int) []*Task {
	from, args := `tasks WHERE space = ?`, []any{c.Space}
	if tag != "" {
		from, args = `task_tags WHERE space = ? AND tag = ?`, []any{c.Space, tag}
	}
	numbers := func(condition string, more ...any) []int64 {
		return store.Column[int64](c.Tx, `SELECT number FROM `+from+` AND `+condition+` LIMIT ?`, slices.Concat(args, more, []any{limit})...)
	}
	switch lane {
	case api.LaneReady:
		const byPriority = ` ORDER BY assignee, priority, number`
		tasks := LoadAll(c, append(numbers(`ready = 1 AND assignee = ''`+byPriority), numbers(`ready = 1 AND assignee > ''`+byPriority)...))
		slices.SortStableFunc(tasks, func(a, b *Task) int { return a.Priority - b.Priority })
		return tasks[:min(len(tasks), limit)]
	case api.LaneAccepted:
		tasks := LoadAll(c, numbers(`state = ? AND ready = 0 ORDER BY number DESC`, api.TaskAccepted))
		slices.Reverse(tasks)
		return tasks
	case api.LaneWaiting:
		lane = api.Lane(api.TaskOpen)
	}
	return LoadAll(c, numbers(`state = ? AND ready = 0 ORDER BY number`, lane))
}
