package task_test

import (
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestTheBoardShowsTheHeadOfEachLane(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder := team.Agent("builder", api.Writer)
		for range 5 {
			builder.Add("Plain")
		}
		builder.Add("Waiting", 1, 4)
		Do(builder, api.TaskAdd, api.NewTask{Title: "Urgent", Priority: new(0), Assignee: "builder", Tags: []string{"web"}})
		Do(builder, api.TaskAdd, api.NewTask{Title: "Late", Priority: new(4)})
		for n := range int64(3) {
			builder.Finish(n + 1)
		}
		team.Owner.Confirm(1)
		team.Owner.Confirm(2)
		builder.Take(4)

		lanes := func(in api.TaskBoardIn) (all [][]int64) {
			for _, lane := range Do(builder, api.TaskBoard, in).Lanes {
				totalAndTasks := []int64{lane.Total}
				for _, task := range lane.Tasks {
					Equal(t, task.Lane(), lane.Lane)
					totalAndTasks = append(totalAndTasks, task.Number)
				}
				all = append(all, totalAndTasks)
			}
			return all
		}
		Equal(t, lanes(api.TaskBoardIn{Limit: 2}), [][]int64{{1, 6}, {3, 7, 5}, {1, 4}, {1, 3}, {2, 2, 1}})
		Equal(t, lanes(api.TaskBoardIn{Tag: "web"}), [][]int64{{0}, {1, 7}, {0}, {0}, {0}})
	})
}

func TestANeighbourhoodIsBoundedAndSaysWhereItGoesOn(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		m := team.Owner
		m.Add("Apart")
		sibling := m.Add("Sibling")
		last := m.Add("Start")
		for range 5 {
			last = m.Add("Next", last)
		}
		m.Add("End", last, sibling)

		// A task whose links go on is written with a minus.
		graph := func(in api.TaskGraphIn) (numbers []int64) {
			for _, task := range Do(m, api.TaskGraph, in).Tasks {
				if task.More {
					task.Number = -task.Number
				}
				numbers = append(numbers, task.Number)
			}
			return numbers
		}
		Equal(t, graph(api.TaskGraphIn{}), []int64{1, 2, 3, 4, 5, 6, 7, 8, 9})
		Equal(t, graph(api.TaskGraphIn{Task: 6}), []int64{3, 4, 5, 6, 7, 8, -9})
		Equal(t, graph(api.TaskGraphIn{Task: 6, Depth: 1}), []int64{-5, 6, -7})
		team.Agent("builder", api.Writer).Take(sibling)
		Equal(t, graph(api.TaskGraphIn{Limit: 3}), []int64{2, -8, 9})
		Refused(m, api.TaskGraph, api.TaskGraphIn{Task: 99}, api.NotFound)
	})
}
