package web

import (
	"cmp"
	"maps"
	"slices"

	"rota/api"
)

func init() {
	pages[inSpace+"/tasks"] = boardPage
	pages[inSpace+"/tasks/list"] = listPage
	pages[inSpace+"/tasks/graph"] = graphPage
}

// taskViews is what the board, the list and the graph share.
type taskViews struct {
	View string
	Tags []string // those on the page, to suggest
}

func (t *taskViews) suggestTags(tasks ...api.Task) {
	tags := map[string]bool{}
	for _, task := range append(tasks, api.Task{TaskWords: api.TaskWords{Tags: t.Tags}}) {
		for _, tag := range task.Tags {
			tags[tag] = true
		}
	}
	t.Tags = slices.Sorted(maps.Keys(tags))
}

func boardPage(v *visit) page {
	data := struct {
		taskViews
		api.TaskBoardOut
	}{taskViews{View: "board"}, ask(v, api.TaskBoard, api.TaskBoardIn{Tag: v.query("tag"), Limit: 25})}
	for _, lane := range data.Lanes {
		data.suggestTags(lane.Tasks...)
	}
	return page{Template: "board", Title: "Tasks", Section: "tasks", Data: data}
}

func listPage(v *visit) page {
	in := api.TaskListIn{Tag: v.query("tag"), Holder: v.query("holder"), Page: v.page()}
	switch lane := api.Lane(v.query("state")); lane {
	case api.LaneReady, api.LaneWaiting:
		in.Ready = new(lane == api.LaneReady)
	default:
		in.State = api.TaskState(lane)
	}
	data := struct {
		taskViews
		List api.List[api.Task]
	}{taskViews{View: "list"}, ask(v, api.TaskList, in)}
	data.suggestTags(data.List.Items...)
	return page{Template: "task-list", Title: "Task list", Section: "tasks", Data: data}
}

func graphPage(v *visit) page {
	in := api.TaskGraphIn{Task: v.number("task"), Tag: v.query("tag"), Limit: int(cmp.Or(v.number("limit"), 60))}
	out := ask(v, api.TaskGraph, in)
	data := struct {
		taskViews
		Graph graph
		Shown int
		Total int64
	}{taskViews{View: "graph"}, drawGraph(v, out.Tasks, in.Task), len(out.Tasks), out.Counts.Unaccepted() + out.Counts.Accepted + out.Counts.Retired}
	for _, t := range out.Tasks {
		data.suggestTags(t.Task)
	}
	return page{Template: "task-graph", Title: "Dependency graph", Section: "tasks", Data: data}
}
