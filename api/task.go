package api

import (
	"strconv"
	"time"
)

// TaskState is where a task is in its life.
type TaskState string

// The states of a task.
const (
	TaskOpen     TaskState = "open"
	TaskClaimed  TaskState = "claimed"
	TaskIsDone   TaskState = "done"
	TaskAccepted TaskState = "accepted"
	TaskRetired  TaskState = "retired"
	TaskDeleted  TaskState = "deleted"
)

// Review is the kind of check that an accepted task really got.
type Review string

// The kinds of review.
const (
	ReviewSelfAttested Review = "self_attested"
	ReviewSameOperator Review = "same_operator"
	ReviewIndependent  Review = "independent"
	ReviewImported     Review = "imported" // closed elsewhere and not checked here
)

// Refusals about tasks.
var (
	TaskAfterInvalid = code("TASK_AFTER_INVALID", 409, "A prerequisite is unknown, retired or deleted, or would close a loop.")
	TaskChanged      = code("TASK_CHANGED", 409, "The task has a newer revision.")
	TaskClaimLimit   = code("TASK_CLAIM_LIMIT", 409, "The caller already holds three tasks.")
	TaskLimit        = code("TASK_LIMIT", 409, "The space has reached task_limit.")
	TaskNotOpen      = code("TASK_NOT_OPEN", 409, "The task is held by another, or finished.")
	TaskNotHolder    = code("TASK_NOT_HOLDER", 409, "The caller does not hold the task.")
	TaskNotDone      = code("TASK_NOT_DONE", 409, "The task has no result that awaits a check.")
	TaskChecked      = code("TASK_CHECKED", 409, "The caller has already checked this result.")
	TaskSelfCheck    = code("TASK_SELF_CHECK", 403, "The caller is not independent of the work.")
	TaskWaiting      = code("TASK_WAITING", 409, "The task is deferred, or waits on a prerequisite or gate.")
	TaskTaken        = code("TASK_TAKEN", 409, "A task that was ever taken cannot be deleted.")
	TaskWaitedOn     = code("TASK_WAITED_ON", 409, "A task with dependants cannot be deleted.")
	EvidenceUnpinned = code("EVIDENCE_UNPINNED", 400, "The evidence names something that can move.")
)

// TaskWords is what one revision of a task says.
type TaskWords struct {
	Title         string   `json:"title"`
	Body          string   `json:"body,omitzero"`
	Criteria      []string `json:"criteria,omitempty"`
	Tags          []string `json:"tags,omitempty"`
	Priority      int      `json:"priority"`
	After         []int64  `json:"after,omitempty"`
	Gates         []int64  `json:"gates,omitempty"`
	Paths         []string `json:"paths,omitempty"`
	Assignee      string   `json:"assignee,omitzero"`
	IndependentOf []int64  `json:"independent_of,omitempty"`
	Byline
}

// Task is a piece of work. Lists leave out Result, Checks, Notes and History.
type Task struct {
	Number   int64     `json:"number"`
	State    TaskState `json:"state"`
	Revision int64     `json:"revision"`
	TaskWords
	Ready         bool      `json:"ready"`
	WaitsFor      []int64   `json:"waits_for,omitempty"` // prerequisites that are not yet accepted
	WaitsForGates []int64   `json:"waits_for_gates,omitempty"`
	Deferred      bool      `json:"deferred,omitzero"`
	DeferredUntil time.Time `json:"deferred_until,omitzero"`
	Holder        OrNull    `json:"holder"`
	ClaimEndsAt   time.Time `json:"claim_ends_at,omitzero"` // unless its holder shows a sign of life
	OfferedTo     string    `json:"offered_to,omitzero"`
	Doer          string    `json:"doer,omitzero"`
	Lapses        int       `json:"lapses"`
	Rejections    int       `json:"rejections,omitzero"`
	Confirmations int       `json:"confirmations,omitzero"`
	Review        Review    `json:"review,omitzero"`
	Upkeep        string    `json:"upkeep,omitzero"` // the kind of a chore
	Source        string    `json:"source,omitzero"` // its id where it was imported from
	CreatedBy     OrNull    `json:"created_by"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`

	Result       *TaskEntry      `json:"result,omitzero"`
	Checks       []TaskEntry     `json:"checks,omitempty"`      // of the current result
	Drift        []Drift         `json:"drift,omitempty"`       // of the result's evidence
	GateStates   []Gate          `json:"gate_states,omitempty"` // each with the caller's grants
	Notices      []NoticeReceipt `json:"notices,omitempty"`     // the latest, in task.get
	Notes        []TaskEntry     `json:"notes,omitempty"`       // the latest progress, rejections and reasons
	NotesOmitted int64           `json:"notes_omitted,omitzero"`
	Shortened    bool            `json:"shortened,omitzero"` // text was cut to fit the budget
	History      []TaskEntry     `json:"history,omitempty"`
	Revisions    []TaskRevision  `json:"revisions,omitempty"`
}

// TaskRevision is a task's words at one time.
type TaskRevision struct {
	Revision int64 `json:"revision"`
	TaskWords
	At time.Time `json:"at"`
}

// EntryKind says what a TaskEntry records.
type EntryKind string

// The kinds of entry in a task's history.
const (
	EntryProgress  EntryKind = "progress"
	EntryComment   EntryKind = "comment"
	EntryResult    EntryKind = "result"
	EntryConfirmed EntryKind = "confirmed"
	EntryRejected  EntryKind = "rejected"
	EntryVoided    EntryKind = "voided"
	EntryChanged   EntryKind = "changed"
	EntryDeferred  EntryKind = "deferred"
	EntryResumed   EntryKind = "resumed"
	EntryReleased  EntryKind = "released"
	EntryLapsed    EntryKind = "lapsed"
	EntryHandoff   EntryKind = "handoff"
	EntryRetired   EntryKind = "retired"
	EntryDeleted   EntryKind = "deleted"
)

// TaskEntry is one step in a task's history.
type TaskEntry struct {
	ID   int64     `json:"id"`
	Kind EntryKind `json:"kind"`
	At   time.Time `json:"at"`
	Quote
	Revision int64    `json:"revision,omitzero"`
	Post     int64    `json:"post,omitzero"`
	Method   string   `json:"method,omitzero"`
	Evidence []string `json:"evidence,omitempty"`
	Verified []string `json:"verified,omitempty"`
	Assumed  []string `json:"assumed,omitempty"`
	Checkout
	Member       string   `json:"member,omitzero"`  // whose claim ended, or to whom it was offered
	Voided       []string `json:"voided,omitempty"` // whose confirmations no longer count
	Replacements []int64  `json:"replacements,omitempty"`
}

// Checkout says where in git a result is. The CLI and the MCP bridge fill it in.
type Checkout struct {
	Commit   string `json:"commit,omitzero" is:"max=64" doc:"the commit that holds the work"`
	Branch   string `json:"branch,omitzero" is:"max=255" doc:"its branch"`
	Worktree string `json:"worktree,omitzero" is:"max=4096" doc:"its folder"`
	Diff     string `json:"diff,omitzero" is:"max=64" doc:"SHA-256 of the attachment with the uncommitted changes"`
}

// TaskRef names a task by its number or, within one plan, by its key.
type TaskRef string

// TaskNumber refers to an existing task.
func TaskNumber(n int64) TaskRef { return TaskRef("#" + strconv.FormatInt(n, 10)) }

// TaskCounts count a space's tasks. Ready and Deferred overlap the states.
type TaskCounts struct {
	Open     int64 `json:"open"`
	Ready    int64 `json:"ready"`
	Deferred int64 `json:"deferred"`
	Claimed  int64 `json:"claimed"`
	Done     int64 `json:"done"`
	Accepted int64 `json:"accepted"`
	Retired  int64 `json:"retired"`
}

// Unaccepted counts the work that is still to be done or checked.
func (c TaskCounts) Unaccepted() int64 { return c.Open + c.Claimed + c.Done }
