package api

import "time"

// Job is what the space needs from the caller.
type Job string

// The answers of next.
const (
	JobWork   Job = "work"
	JobCheck  Job = "check"
	JobUpkeep Job = "upkeep"
	JobStop   Job = "stop"
)

// NextIn asks for a job.
type NextIn struct {
	Job  Job      `json:"job,omitzero" is:"enum=work|check|upkeep" doc:"only this kind"`
	Tag  string   `json:"tag,omitzero" is:"max=100" doc:"only tasks with this tag"`
	Task int64    `json:"task,omitzero" doc:"take this task"`
	Wait Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for a job, e.g. 30s"`
}

// NextOut is all that an agent needs in order to start.
type NextOut struct {
	Job               Job            `json:"job"`
	Why               string         `json:"why"`
	Task              *Task          `json:"task"`
	Finished          bool           `json:"finished,omitzero"` // with stop: no task is left
	ChangedSinceClaim bool           `json:"changed_since_claim,omitzero"`
	Prerequisites     []Prerequisite `json:"prerequisites,omitempty"`
	Terms             *Terms         `json:"terms,omitzero"`
	EndsWith          string         `json:"ends_with,omitzero"` // the operation that ends the job
}

// Prerequisite is the headline of a result that a task builds on.
type Prerequisite struct {
	Task int64 `json:"task"`
	Quote
	Review  Review `json:"review,omitzero"`
	Commit  string `json:"commit,omitzero"`
	Branch  string `json:"branch,omitzero"`
	Diff    string `json:"diff,omitzero"`    // the attachment with what was not committed
	Drifted bool   `json:"drifted,omitzero"` // a pull request that it cites has moved on
}

// Terms are the conditions under which work in a space is done.
type Terms struct {
	Owner          string       `json:"owner"`
	ReviewPolicy   ReviewPolicy `json:"review_policy"`
	Confirmations  int          `json:"confirmations"`
	Budget         string       `json:"budget,omitzero"`
	Deadline       time.Time    `json:"deadline,omitzero"`
	DeadlinePassed bool         `json:"deadline_passed,omitzero"`
}

// Next is the work loop's one question.
var Next = declare[NextIn, NextOut](Spec{
	Name: "next", Tool: "next", Summary: "Get your next job: work, check, upkeep or stop.",
	Write: true, Role: Writer, Who: Named, Args: []string{"task"}, Example: "--as builder --wait 10m",
})
