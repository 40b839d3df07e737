package api

import "time"

// Reason says why an item is in an inbox.
type Reason string

// Changes to a member's work.
const (
	ReasonTaskAssigned Reason = "task_assigned"
	ReasonTaskChanged  Reason = "task_changed"
	ReasonTaskRejected Reason = "task_rejected"
	ReasonTaskAccepted Reason = "task_accepted"
	ReasonTaskReleased Reason = "task_released"
	ReasonTaskLapsed   Reason = "task_lapsed"
	ReasonTaskRetired  Reason = "task_retired"
	ReasonTaskDeleted  Reason = "task_deleted"
	ReasonTaskDeferred Reason = "task_deferred"
	ReasonTaskOffered  Reason = "task_offered"
	ReasonTaskHanded   Reason = "task_handed_over"
	ReasonCheckVoided  Reason = "check_voided"
)

// InboxItem is one thing that a member should know.
type InboxItem struct {
	ID     int64     `json:"id"`
	Reason Reason    `json:"reason"`
	At     time.Time `json:"at"`
	Task   int64     `json:"task,omitzero"`
	Quote
}

// InboxListIn selects items.
type InboxListIn struct {
	Page
}

// InboxList reads the caller's inbox.
var InboxList = declare[InboxListIn, List[InboxItem]](Spec{
	Name: "inbox.list", Verb: "inbox", Summary: "List your inbox.", Role: Reader, Who: Members,
})
