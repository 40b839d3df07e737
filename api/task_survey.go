package api

// Lane is where a task stands on the board. It splits the state open in two.
type Lane string

// The lanes, in the order that a task passes through them.
const (
	LaneWaiting  Lane = "waiting"
	LaneReady    Lane = "ready"
	LaneClaimed  Lane = "claimed"
	LaneDone     Lane = "done"
	LaneAccepted Lane = "accepted"
)

// Lane is the task's lane, or its state if that has none.
func (t Task) Lane() Lane {
	switch {
	case t.Ready:
		return LaneReady
	case t.State == TaskOpen:
		return LaneWaiting
	}
	return Lane(t.State)
}

// BoardLane is the head of one lane.
type BoardLane struct {
	Lane  Lane   `json:"lane"`
	Total int64  `json:"total"`
	Tasks []Task `json:"tasks"`
}

// GraphTask is a task in a part of the dependency graph.
type GraphTask struct {
	Task
	More bool `json:"more,omitzero"` // it has prerequisites or dependants that were left out
}

// Inputs and outputs of the operations that survey the plan.
type (
	TaskBoardIn struct {
		Tag   string `json:"tag,omitzero" is:"max=100" doc:"only tasks with this tag"`
		Limit int    `json:"limit,omitzero" is:"min=1,max=50" doc:"tasks a lane; default 20"`
	}
	TaskBoardOut struct {
		Counts TaskCounts  `json:"counts"`
		Lanes  []BoardLane `json:"lanes"`
	}
	TaskGraphIn struct {
		Task  int64  `json:"task,omitzero" doc:"start from this task; default from the work under way"`
		Tag   string `json:"tag,omitzero" is:"max=100" doc:"start from tasks with this tag"`
		Depth int    `json:"depth,omitzero" is:"min=1" doc:"with task: most steps from it"`
		Limit int    `json:"limit,omitzero" is:"min=1,max=200" doc:"most tasks; default 60"`
	}
	TaskGraphOut struct {
		Counts TaskCounts  `json:"counts"`
		Tasks  []GraphTask `json:"tasks"`
	}
)

// Operations that survey the plan.
var (
	TaskBoard = declare[TaskBoardIn, TaskBoardOut](Spec{
		Name: "task.board", Summary: "Show the head of each lane: waiting, ready, claimed, done and accepted.",
		Role: Reader, Example: "--tag backend --limit 5",
	})
	TaskGraph = declare[TaskGraphIn, TaskGraphOut](Spec{
		Name: "task.graph", Summary: "Show what a task waits for and holds up, or the dependencies around the work under way.",
		Role: Reader, Args: []string{"task"}, Example: "12 --depth 2",
	})
)
