// Package report compares the arms of a trial from its raw records.
package report

import (
	"time"

	"rota/api"
	"rota/internal/trial/manifest"
)

// Ending says why a team's run of a case ended.
type Ending string

// The endings.
const (
	Finished   Ending = "finished" // no task was left, and nobody had a reason to run
	Stalled    Ending = "stalled"  // tasks were left, and nobody had a reason to run
	TimedOut   Ending = "timed_out"
	OverBudget Ending = "over_budget"
)

// Record is what one team did with one case.
type Record struct {
	manifest.Slot
	Space     string    `json:"space"`
	StartedAt time.Time `json:"started_at"`
	Ending    Ending    `json:"ending"`
	Observed
	Runs           api.RunTotals `json:"runs"`
	MergeConflicts int           `json:"merge_conflicts"` // members whose work was left out of the whole
	Results        []Result      `json:"results"`

	Grade        *Grade           `json:"grade"` // of the merged whole; null until it is graded
	MemberGrades map[string]Grade `json:"member_grades,omitempty"`
}

// Observed is what the space's own records show.
type Observed struct {
	TimeUntilChecked api.Duration `json:"time_until_checked"` // the timeout, if that never happened
	TimeBlocked      api.Duration `json:"time_blocked"`
	WorkDoneTwice    int          `json:"work_done_twice"`
	AdviceAdopted    int          `json:"advice_adopted"`
	AsksExpired      int          `json:"asks_expired"`
	Interventions    int          `json:"interventions"`
	UndeliveredMail  int          `json:"undelivered_mail"`
	Loops            int          `json:"loops"`
}

// Result is what a team reported for a task.
type Result struct {
	Title  string `json:"title"`
	Result string `json:"result"`
}

// Grade is a grader's answer. A count that it leaves out stays missing.
type Grade struct {
	Accepted   *bool              `json:"accepted"`
	Wrong      *float64           `json:"wrong,omitzero"`
	Overlooked *float64           `json:"overlooked,omitzero"`
	Category   string             `json:"category,omitzero"`
	Counts     map[string]float64 `json:"counts,omitempty"`
}
