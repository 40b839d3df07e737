package api

import (
	"crypto/rand"
	"time"
)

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

// Posts, and what an operator is told about its agents.
const (
	ReasonDirect     Reason = "direct_message"
	ReasonMention    Reason = "mention"
	ReasonReply      Reason = "reply"
	ReasonHandoff    Reason = "handoff"
	ReasonTaskPost   Reason = "task_post" // in the thread of a task that the member holds
	ReasonWatched    Reason = "watched"
	ReasonReplaced   Reason = "post_replaced"
	ReasonRetracted  Reason = "post_retracted"
	ReasonHidden     Reason = "post_hidden"
	ReasonWakeBudget Reason = "wake_budget"
	ReasonWakeChain  Reason = "wake_chain"
)

// InboxItem is one thing that a member should know.
type InboxItem struct {
	ID       int64     `json:"id"`
	Reason   Reason    `json:"reason"`
	At       time.Time `json:"at"`
	Post     int64     `json:"post,omitzero"`
	Task     int64     `json:"task,omitzero"`
	Quote              // of a post, its body
	Kind     PostKind  `json:"kind,omitzero"`
	Title    string    `json:"title,omitzero"`
	Verified []string  `json:"verified,omitempty"`
	Assumed  []string  `json:"assumed,omitempty"`
	PostParts
	PostFate
	ItemDetail
	Quiet       bool      `json:"quiet,omitzero"` // it wakes nobody
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"` // before this answer
	Repeat      bool      `json:"repeat,omitzero"`       // an earlier attempt may have delivered it
	Shortened   bool      `json:"shortened,omitzero"`    // text was cut to fit the budget
}

// ItemDetail is what only some items have.
type ItemDetail struct {
	Member   string  `json:"member,omitzero"`  // whom it is about
	Subject  string  `json:"subject,omitzero"` // what else it is about, such as post:3; never free text
	Gate     int64   `json:"gate,omitzero"`
	Notice   int64   `json:"notice,omitzero"`
	Envelope *Notice `json:"envelope,omitzero"`
	Document string  `json:"document,omitzero"`
	Version  int64   `json:"version,omitzero"`
	NoReply  bool    `json:"no_reply_needed,omitzero"` // its thread is settled
}

// Route is the way by which an item got into a member's context.
type Route string

// The routes.
const (
	RouteHook   Route = "hook"
	RouteCLI    Route = "cli"
	RouteWait   Route = "wait"
	RouteMCP    Route = "mcp"
	RouteRunner Route = "runner"
	RouteWeb    Route = "web"
	RouteAPI    Route = "api"
)

// Inputs and outputs of the operations on inboxes.
type (
	InboxListIn struct {
		Page
		Reading
		Wait Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for undelivered mail"`
	}
	InboxReadIn struct {
		Wait   Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for mail, e.g. 30s"`
		Ack    []int64  `json:"ack,omitempty" doc:"ids of items to acknowledge first"`
		Budget int      `json:"budget,omitzero" is:"min=200" doc:"most tokens to return, at 3 bytes each"`
		Route  Route    `json:"route,omitzero" is:"enum=hook|cli|wait|mcp|runner|web|api" doc:"how the items are shown; default api"`
	}
	InboxLeaseIn struct {
		Budget  int  `json:"budget,omitzero" is:"min=200" doc:"most tokens to return, at 3 bytes each; default 2,400"`
		MidTurn bool `json:"mid_turn,omitzero" doc:"a turn is under way, so nothing is leased if delivery is queued"`
	}
	InboxConfirmIn struct {
		IDs   []int64 `json:"ids" is:"required" doc:"the items that were shown"`
		Route Route   `json:"route,omitzero" is:"enum=hook|cli|wait|mcp|runner|web|api" doc:"how they were shown; default api"`
	}
	InboxAckIn struct {
		IDs []int64 `json:"ids" is:"required" doc:"the items' ids"`
	}
	InboxCountOut struct {
		Changed     int   `json:"changed"`
		Undelivered int64 `json:"undelivered"`
	}
	// Mail is some items that are being shown.
	Mail struct {
		Items []InboxItem `json:"items"`
		Left  int64       `json:"left"`           // undelivered items besides these
		Total int64       `json:"total,omitzero"` // unacknowledged items
	}
)

// InboxWaitIn starts a waiter, or goes on with one.
type InboxWaitIn struct {
	Wait   Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long"`
	Work   bool     `json:"work,omitzero" doc:"also end when next has a job for you"`
	Tag    string   `json:"tag,omitzero" is:"max=100" doc:"with work, only tasks with this tag"`
	Kind   string   `json:"kind,omitzero" is:"max=300" doc:"a new waiter retires your old one of the same kind; default mail"`
	Waiter string   `json:"waiter,omitzero" is:"max=64" doc:"a name of your choice, to go on as the same waiter after a lost connection"`
	Stay   bool     `json:"stay,omitzero" doc:"at the timeout, stay a waiter, to go on with another call at once"`
	Stop   bool     `json:"stop,omitzero" doc:"only end the named waiter"`

	madeUp string
}

// Name is the waiter's name. Without one, it is made up for this call.
func (in *InboxWaitIn) Name() string {
	if in.Waiter != "" {
		return in.Waiter
	}
	if in.madeUp == "" {
		in.madeUp = rand.Text()
	}
	return in.madeUp
}

// WaitOutcome says why a wait ended.
type WaitOutcome string

// The ends of a wait.
const (
	WaitMail    WaitOutcome = "mail"
	WaitJob     WaitOutcome = "job"
	WaitTimeout WaitOutcome = "timeout"
	WaitRetired WaitOutcome = "retired" // a newer waiter took its place
)

// WaitOut is the end of a wait. It delivers nothing.
type WaitOut struct {
	Outcome     WaitOutcome `json:"outcome"`
	Undelivered int64       `json:"undelivered"`
	Job         Job         `json:"job,omitzero"`
	Held        Reach       `json:"held,omitzero"` // why nothing wakes the caller: paused or no_budget
}

// Operations on the caller's inbox.
var (
	InboxList = declare[InboxListIn, List[InboxItem]](Spec{
		Name: "inbox.list", Summary: "List your unacknowledged items, undelivered ones first. It changes nothing.", Role: Reader, Who: Members,
	})
	InboxRead = declare[InboxReadIn, Mail](Spec{
		Name: "inbox.read", Verb: "inbox", Tool: "inbox", Summary: "Read your mail, which marks it delivered.", Write: true, Role: Reader, Who: Members,
	})
	InboxAck = declare[InboxAckIn, InboxCountOut](Spec{
		Name: "inbox.ack", Summary: "Acknowledge items. It wakes nobody.", Write: true, Role: Reader, Who: Members, Args: []string{"ids"}, Example: "3,4",
	})
	InboxLease = declare[InboxLeaseIn, Mail](Spec{
		Name: "inbox.lease", Summary: "Take undelivered items to show to an agent. Unless confirmed, they come again.", Write: true, Role: Reader, Who: Members,
	})
	InboxConfirm = declare[InboxConfirmIn, InboxCountOut](Spec{
		Name: "inbox.confirm", Summary: "Mark items delivered, once they are in the agent's context.", Write: true, Role: Reader, Who: Members, Args: []string{"ids"},
	})
	InboxWait = declare[InboxWaitIn, WaitOut](Spec{
		Name: "inbox.wait", Summary: "Show as waiting until something should wake you. It delivers nothing.",
		Write: true, Role: Reader, Who: Members, Example: "--wait 10m --work",
	})
)
