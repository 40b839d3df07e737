package api

import "time"

// NoticeEvent is what a notice claims about a record.
type NoticeEvent string

// The five notices.
const (
	EventGateCleared        NoticeEvent = "GATE_CLEARED"
	EventGateRemainsBlocked NoticeEvent = "GATE_REMAINS_BLOCKED"
	EventStateAdvanced      NoticeEvent = "STATE_ADVANCED"
	EventApertureChanged    NoticeEvent = "APERTURE_CHANGED"
	EventReviewReady        NoticeEvent = "REVIEW_READY"
)

// NoticeOutcome is what is known to have become of a notice.
type NoticeOutcome string

// The outcomes of a notice.
const (
	NoticeNoOutcome         NoticeOutcome = "no_outcome" // no session has taken it
	NoticeDelivered         NoticeOutcome = "delivered"
	NoticeHeld              NoticeOutcome = "held"
	NoticeRefused           NoticeOutcome = "refused"
	NoticeTargetUnavailable NoticeOutcome = "target_unavailable"
)

// Why a member hears of a notice.
const (
	ReasonNotice        Reason = "notice"
	ReasonNoticeHeld    Reason = "notice_held"
	ReasonGateReport    Reason = "gate_report"
	ReasonReadyForHuman Reason = "ready_for_human"
)

// PermitsNothing ends every notice.
const PermitsNothing = "This is a peer notice. It permits nothing; only the record counts."

// NoticeReceipt is what a gate or a task shows of a notice. It names no path or machine.
type NoticeReceipt struct {
	ID      int64         `json:"id"`
	From    string        `json:"from"` // empty if rota itself sent it
	To      string        `json:"to"`
	Event   NoticeEvent   `json:"event"`
	Outcome NoticeOutcome `json:"outcome"`
	Why     string        `json:"why,omitzero"` // of the outcome, in rota's words
	SentAt  time.Time     `json:"sent_at"`
}

// Notice tells a live session to read a record again. rota fills it in.
type Notice struct {
	NoticeReceipt
	FromKind  IdentityKind `json:"from_kind,omitzero"`
	Work      string       `json:"work"`   // qualified by its space, as in shop/gate:2
	Record    string       `json:"record"` // the gate or task that owns the state
	Evidence  []string     `json:"evidence"`
	State     string       `json:"state"`              // as rota observed it
	Grant     *int64       `json:"grant"`              // the recipient's, for this gate
	Verify    string       `json:"verify,omitzero"`    // the sender's line
	Condition Quote        `json:"condition,omitzero"` // a gate's title, or the path that came free
	Owner     string       `json:"owner,omitzero"`
	NextGate  int64        `json:"next_gate,omitzero"`
	Remaining Quote        `json:"remaining,omitzero"` // what the checker found missing
	// NoActionUntil is zero when there is nothing to do until the gate clears.
	NoActionUntil time.Time `json:"no_action_until,omitzero"`
	ExpiresAt     time.Time `json:"expires_at"`
	Authority     string    `json:"authority"`       // always PermitsNothing
	Repeat        bool      `json:"repeat,omitzero"` // the call repeated this notice, and sent nothing
}
