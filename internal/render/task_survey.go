package render

import "rota/api"

func init() {
	show(api.TaskBoard, func(t *Text, out api.TaskBoardOut) {
		for _, lane := range out.Lanes {
			if int64(len(lane.Tasks)) < lane.Total {
				t.Heading("%s: %d of %d; `task.list` has all", lane.Lane, len(lane.Tasks), lane.Total)
			} else {
				t.Heading("%s: %d", lane.Lane, lane.Total)
			}
			for _, task := range lane.Tasks {
				t.taskRow(task)
			}
		}
	})
	show(api.TaskGraph, func(t *Text, out api.TaskGraphOut) {
		var edge []int64
		for _, task := range out.Tasks {
			after := ""
			if len(task.After) > 0 {
				after = t.cell("after " + numbers(task.After))
			}
			t.Row(api.Quote{Byline: task.Byline, Text: task.Title}, number(task.Number), string(task.Lane()), after)
			if task.More {
				edge = append(edge, task.Number)
			}
		}
		if len(out.Tasks) == 0 {
			t.Line("No tasks.")
		} else if len(edge) > 0 {
			t.Then("The graph goes on beyond %s.", numbers(edge))
		}
	})
}
