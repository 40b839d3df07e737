package api

import "time"

// AskState is where an ask is in its life.
type AskState string

// The states of an ask.
const (
	AskIsOpen    AskState = "open"
	AskAnswered  AskState = "answered"
	AskDeclined  AskState = "declined"
	AskBlocked   AskState = "blocked"
	AskDeferred  AskState = "deferred"
	AskExpired   AskState = "expired"
	AskCancelled AskState = "cancelled"
	AskClosed    AskState = "closed"
)

// Owed reports whether the recipient has yet to answer.
func (s AskState) Owed() bool { return s == AskIsOpen || s == AskBlocked || s == AskDeferred }

// What each side of an ask is told.
const (
	ReasonAsk          Reason = "ask"
	ReasonAskFollowup  Reason = "ask_followup"
	ReasonAskAnswered  Reason = "ask_answered"
	ReasonAskDeclined  Reason = "ask_declined"
	ReasonAskBlocked   Reason = "ask_blocked"
	ReasonAskDeferred  Reason = "ask_deferred"
	ReasonAskResumed   Reason = "ask_resumed"
	ReasonAskExpired   Reason = "ask_expired"
	ReasonAskCancelled Reason = "ask_cancelled"
)

// Refusals about asks.
var (
	AskRounds    = code("ASK_ROUNDS", 409, "The ask has had its two rounds.")
	AskDuplicate = code("ASK_DUPLICATE", 409, "The same question to the same member is still open.")
	AskNotOpen   = code("ASK_NOT_OPEN", 409, "The ask's state does not allow this.")
)

// AskBrief is what a helper needs besides the question.
type AskBrief struct {
	Tried    string `json:"tried,omitzero" doc:"what you already tried"`
	Baseline string `json:"baseline,omitzero" is:"max=300" doc:"the exact revision in question, such as commit:SHA"`
	Needs    string `json:"needs,omitzero" doc:"what a useful answer holds"`
	Blocks   string `json:"blocks,omitzero" doc:"the work that waits on it"`
	Fallback string `json:"fallback,omitzero" doc:"what you will do with no answer"`
}

// AskOutcome is what came of an ask, in the asker's words.
type AskOutcome struct {
	Outcome string `json:"outcome,omitzero" is:"required,enum=adopted|already_covered|unsupported|unanswered" doc:"what came of it"`
	Before  string `json:"before,omitzero" is:"max=300" doc:"the artifact's revision before the advice"`
	After   string `json:"after,omitzero" is:"max=300" doc:"its revision after"`
	Changed string `json:"changed,omitzero" doc:"what changed"`
	Checked string `json:"checked,omitzero" doc:"how that was checked"`
}

// Ask is an open item that one member owes another.
type Ask struct {
	Number int64    `json:"number"`
	State  AskState `json:"state"`
	Byline
	To       string `json:"to"`
	Question string `json:"question"`
	AskBrief
	Post       int64        `json:"post"`
	Thread     int64        `json:"thread"`
	Task       int64        `json:"task,omitzero"`
	ChosenBy   IdentityKind `json:"chosen_by"` // who picked the helper
	Round      int          `json:"round"`
	LastPost   int64        `json:"last_post,omitzero"`
	Latest     Quote        `json:"latest,omitzero"` // the answer, reason or follow-up in LastPost
	BlockedOn  string       `json:"blocked_on,omitzero"`
	OpenedAt   time.Time    `json:"opened_at"`
	UpdatedAt  time.Time    `json:"updated_at"`
	AnsweredAt time.Time    `json:"answered_at,omitzero"` // the first time
	ExpiresAt  time.Time    `json:"expires_at,omitzero"`
	ResumesAt  time.Time    `json:"resumes_at,omitzero"` // of a deferred one
	AskOutcome
}

// Thread says whether anyone in a thread can still advance one of its items.
type Thread struct {
	Post    int64        `json:"post"` // the one that started it
	Settled bool         `json:"settled"`
	Items   []ThreadItem `json:"items"`
}

// ThreadItem is one ask of a thread.
type ThreadItem struct {
	Ask     int64    `json:"ask"`
	Post    int64    `json:"post"`
	State   AskState `json:"state"`
	WaitsOn string   `json:"waits_on,omitzero"`
}

// Inputs and outputs of the operations on asks.
type (
	AskOpenIn struct {
		To       string `json:"to" is:"required,max=80" doc:"the member to ask"`
		Question string `json:"question" is:"required,text,bytes=65536" doc:"one question whose answer could change a decision"`
		Task     int64  `json:"task,omitzero" doc:"the task that it is about"`
		AskBrief
		ExpiresIn Duration     `json:"expires_in,omitzero" is:"min=1s" doc:"default ask_ttl"`
		ChosenBy  IdentityKind `json:"chosen_by,omitzero" is:"enum=person|agent" doc:"who picked this helper; default whichever you are"`
	}
	AskIn struct {
		Ask int64 `json:"ask" is:"required" doc:"the ask's number"`
	}
	AskGetIn struct {
		Ask int64 `json:"ask" is:"required" doc:"the ask's number"`
		Reading
	}
	AskBodyIn struct {
		AskIn
		PostWords
	}
	AskReasonIn struct {
		AskIn
		Reason string `json:"reason,omitzero" doc:"why"`
	}
	AskBlockIn struct {
		AskIn
		Reason string `json:"reason,omitzero" doc:"what stands in the way"`
		On     string `json:"on,omitzero" is:"max=80" doc:"the member who can remove it"`
	}
	AskDeferIn struct {
		AskIn
		Reason string `json:"reason" is:"required" doc:"why it is parked"`
		Until  string `json:"until,omitzero" is:"max=64" doc:"a time, date or duration after which it is open again"`
	}
	AskCloseIn struct {
		AskIn
		AskOutcome
	}
	AskListIn struct {
		State AskState `json:"state,omitzero" is:"enum=open|answered|declined|blocked|deferred|expired|cancelled|closed" doc:"only this state"`
		To    string   `json:"to,omitzero" is:"max=80" doc:"only those put to this member"`
		From  string   `json:"from,omitzero" is:"max=80" doc:"only this member's"`
		Task  int64    `json:"task,omitzero" doc:"only those about this task"`
		Page
		Reading
	}
	AskOut struct {
		Ask        Ask         `json:"ask"`
		Thread     *Thread     `json:"thread"`
		Recipients []Recipient `json:"recipients,omitempty"`
		Shortened  bool        `json:"shortened,omitzero"` // text was cut to fit the budget
	}
)

// Operations on asks.
var (
	AskOpen = declare[AskOpenIn, AskOut](Spec{
		Name: "ask.open", Verb: "ask", Tool: "ask", Summary: "Ask a member one question. It owes you an answer until the ask expires.",
		Write: true, Role: Writer, Args: []string{"to", "question"}, Example: `reviewer "Is the lock order in store.go:88 safe?" --fallback "Keep one lock"`,
	})
	AskGet = declare[AskGetIn, AskOut](Spec{
		Name: "ask.get", Summary: "Show an ask and whether its thread is settled.", Role: Reader, Args: []string{"ask"}, Example: "3",
	})
	AskList = declare[AskListIn, List[Ask]](Spec{
		Name: "ask.list", Summary: "List asks.", Role: Reader, Example: "--state open --to reviewer",
	})
	AskAnswer = declare[AskBodyIn, AskOut](Spec{
		Name: "ask.answer", Summary: "Answer an ask that was put to you. Advice confirms nothing.",
		Write: true, Role: Writer, Args: []string{"ask", "body"}, Example: `3 "No: take the space lock first"`,
	})
	AskDecline = declare[AskReasonIn, AskOut](Spec{
		Name: "ask.decline", Summary: "Say that you will not answer.", Write: true, Role: Writer, Args: []string{"ask", "reason"}, Example: `3 "I do not know that code"`,
	})
	AskBlock = declare[AskBlockIn, AskOut](Spec{
		Name: "ask.block", Summary: "Say what keeps you from answering.", Write: true, Role: Writer, Args: []string{"ask", "reason"}, Example: `3 "I need the staging logs" --on ops`,
	})
	AskDefer = declare[AskDeferIn, AskOut](Spec{
		Name: "ask.defer", Summary: "Park an ask, so that it neither stalls nor expires.",
		Write: true, Role: Writer, Args: []string{"ask", "reason"}, Example: `3 "After the release" --until 2d`,
	})
	AskFollowup = declare[AskBodyIn, AskOut](Spec{
		Name: "ask.followup", Summary: "Follow up on the answer to your ask, once.", Write: true, Role: Writer, Args: []string{"ask", "body"}, Example: `3 "Also for readers?"`,
	})
	AskCancel = declare[AskReasonIn, AskOut](Spec{
		Name: "ask.cancel", Summary: "Withdraw an ask of yours. It wakes nobody.", Write: true, Role: Writer, Args: []string{"ask", "reason"}, Example: "3",
	})
	AskClose = declare[AskCloseIn, AskOut](Spec{
		Name: "ask.close", Summary: "Record what came of your ask. It wakes nobody.",
		Write: true, Role: Writer, Args: []string{"ask", "outcome"}, Example: `3 adopted --before commit:1a2b3c4 --after commit:5d6e7f8 --checked "go test -race"`,
	})
)
