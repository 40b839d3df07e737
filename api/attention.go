package api

import "time"

// AttentionKind says why something needs a look.
type AttentionKind string

// The kinds of attention item.
const (
	StalledAsk       AttentionKind = "stalled_ask"
	StalledTask      AttentionKind = "stalled_task"
	StalledCheck     AttentionKind = "stalled_check"
	Undelivered      AttentionKind = "undelivered"
	AwaitsApproval   AttentionKind = "approval"
	AwaitsVersion    AttentionKind = "pending_version"
	AwaitsReview     AttentionKind = "review_due"
	RejectedOften    AttentionKind = "rejected_often"
	DeferredTaskItem AttentionKind = "deferred_task"
	DeferredAskItem  AttentionKind = "deferred_ask"
)

// Decision reports whether the kind waits on a person or a coordinator, and is not stuck.
func (k AttentionKind) Decision() bool {
	return k == AwaitsApproval || k == AwaitsVersion || k == AwaitsReview || k == RejectedOften
}

// AttentionItem is something that will not move unless someone acts.
type AttentionItem struct {
	Kind AttentionKind `json:"kind"`
	// What and Alternative are rota's own words; Quote is a member's.
	What         string    `json:"what"`
	Quote        Quote     `json:"quote,omitzero"`
	Member       string    `json:"member,omitzero"` // who is responsible
	Presence     Presence  `json:"presence,omitzero"`
	SeenAt       time.Time `json:"seen_at,omitzero"`
	Task         int64     `json:"task,omitzero"`
	Ask          int64     `json:"ask,omitzero"`
	Gate         int64     `json:"gate,omitzero"`
	Subscription int64     `json:"subscription,omitzero"`
	Subject      string    `json:"subject,omitzero"`   // anything else, such as run:3
	HoldsUp      []int64   `json:"holds_up,omitempty"` // tasks
	Blocks       string    `json:"blocks,omitzero"`    // of an ask, in the words of Quote's author
	Fallback     string    `json:"fallback,omitzero"`  // likewise
	Since        time.Time `json:"since"`
	Until        time.Time `json:"until,omitzero"` // of a deferral
	Alternative  string    `json:"alternative,omitzero"`
}

// AttentionOut lists the decisions, then what is stuck, each oldest first, and
// apart from them what was parked.
type AttentionOut struct {
	List[AttentionItem]
	Decisions     int64           `json:"decisions"` // of the total
	Deferred      []AttentionItem `json:"deferred"`
	DeferredTotal int64           `json:"deferred_total"`
	Paused        bool            `json:"paused,omitzero"`
}

// SpaceAttention keeps stuck work from looking like finished work.
var SpaceAttention = declare[Page, AttentionOut](Spec{
	Name: "space.attention", Verb: "attention", Summary: "List what is stuck or waits for a decision.", Role: Reader,
})
