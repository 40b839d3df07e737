package rotatest

import "rota/api"

// Add adds a task after some others, and returns its number.
func (m *Member) Add(title string, after ...int64) int64 {
	m.team.Helper()
	in := api.NewTask{Title: title}
	for _, n := range after {
		in.After = append(in.After, api.TaskNumber(n))
	}
	return Do(m, api.TaskAdd, in).Task.Number
}

// Task reads a task.
func (m *Member) Task(n int64) api.Task {
	m.team.Helper()
	return Do(m, api.TaskGet, api.TaskGetIn{Task: n}).Task
}

// Next asks for a job.
func (m *Member) Next() api.NextOut {
	m.team.Helper()
	return Do(m, api.Next, api.NextIn{})
}

// Take takes a task by number.
func (m *Member) Take(n int64) api.NextOut {
	m.team.Helper()
	return Do(m, api.Next, api.NextIn{Task: n})
}

// Finish takes a task and reports it done.
func (m *Member) Finish(n int64) api.Task {
	m.team.Helper()
	m.Take(n)
	return Do(m, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Done by " + m.Handle}).Task
}

// Confirm confirms a task's result.
func (m *Member) Confirm(n int64) api.Task {
	m.team.Helper()
	return Do(m, api.TaskConfirm, api.TaskConfirmIn{Task: n}).Task
}

// Told lists the reasons of the items in the member's inbox.
func (m *Member) Told() (reasons []api.Reason) {
	m.team.Helper()
	for _, item := range Do(m, api.InboxList, api.InboxListIn{}).Items {
		reasons = append(reasons, item.Reason)
	}
	return reasons
}
