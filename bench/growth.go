package main

import (
	"fmt"

	"rota/api"
	"rota/client"
)

// measureGrowth times the same calls in a small and a large space, in turn.
// Every task is assigned to the caller, which also fills its inbox.
func measureGrowth() {
	var workers [2]*client.Client
	for i, size := range []int{1000, *rows} {
		s := newSite("sqlite")
		defer s.close()
		workers[i] = s.agent("worker")
		call(s.owner, api.SpaceSet, api.Settings{UpkeepDocumentAfter: new(100)})
		s.plan(size, true, "worker")
	}
	compare := func(measure string, step func(*client.Client, *samples)) {
		var timings [2]samples
		for range 99 {
			step(workers[0], &timings[0])
			step(workers[1], &timings[1])
		}
		atMost(fmt.Sprintf("%s, %d rows", measure, *rows), timings[1].median(), "1,000 rows", timings[0].median(), 2, 1.2)
	}
	read := func(op string, in map[string]any) func(*client.Client, *samples) {
		return func(c *client.Client, s *samples) { s.time(func() { send(c, op, in) }) }
	}
	compare("`next`", func(c *client.Client, s *samples) {
		var job api.NextOut
		s.time(func() { job = call(c, api.Next, api.NextIn{}) })
		call(c, api.TaskDone, api.TaskDoneIn{Task: job.Task.Number, Result: "Measured"})
	})
	compare("`inbox.list`", read("inbox.list", map[string]any{}))
	compare("`task.list`", read("task.list", map[string]any{}))
	compare("`task.list` by tag", read("task.list", map[string]any{"tag": "area3"}))
	compare("`task.list` of the ready", read("task.list", map[string]any{"ready": true, "limit": 30}))
}
