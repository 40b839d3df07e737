package task

import (
	"rota/api"
	"rota/internal/core"
)

// Results lists the accepted tasks as a dependant would be shown them.
func Results(c *core.Call, in *api.Page) (api.List[api.Prerequisite], error) {
	page, err := List(c, &api.TaskListIn{State: api.TaskAccepted, Page: *in})
	numbers := make([]int64, len(page.Items))
	for i, t := range page.Items {
		numbers[i] = t.Number
	}
	items := append([]api.Prerequisite{}, resultLines(c, numbers)...)
	return api.List[api.Prerequisite]{Items: items, Total: page.Total, Cursor: page.Cursor, More: page.More}, err
}
