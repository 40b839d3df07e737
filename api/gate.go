package api

import "time"

// GateKind says who may clear a gate.
type GateKind string

// The kinds of gate.
const (
	Condition GateKind = "condition" // cleared, with evidence, by its owner or a coordinator
	Approval  GateKind = "approval"  // cleared only by a person who is its owner or an admin
)

// GateState is where a gate is in its life. Cleared and refused are final.
type GateState string

// The states of a gate.
const (
	GateIsOpen  GateState = "open"
	GateCleared GateState = "cleared"
	GateRefused GateState = "refused"
)

// GrantState says whether a grant still counts.
type GrantState string

// The states of a grant.
const (
	GrantActive  GrantState = "active"
	GrantExpired GrantState = "expired"
	GrantRevoked GrantState = "revoked"
)

// GateDecided refuses to decide a gate twice, or to build on a refused one.
var GateDecided = code("GATE_DECIDED", 409, "The gate has already been cleared or refused.")

// Why a member hears of a gate, a grant or evidence.
const (
	ReasonGateOpened      Reason = "gate_opened"
	ReasonGateCleared     Reason = "gate_cleared" // a session gets a notice instead
	ReasonGateRefused     Reason = "gate_refused"
	ReasonGrantRevoked    Reason = "grant_revoked"
	ReasonEvidenceDrifted Reason = "evidence_drifted"
)

// EntryDrifted records that a pull request which the result cites has moved on.
const EntryDrifted EntryKind = "drifted"

// Drift is evidence whose pull request has another head now.
type Drift struct {
	Evidence string    `json:"evidence"`
	Head     string    `json:"head"`
	At       time.Time `json:"at"`
}

// Gate is a named condition that tasks wait on. Its words never change. Lists
// leave out Body, Tasks, Grants and Notices.
type Gate struct {
	Number int64     `json:"number"`
	Kind   GateKind  `json:"kind"`
	State  GateState `json:"state"`
	Title  string    `json:"title"`
	Body   string    `json:"body,omitzero"`
	Byline
	Owner     string          `json:"owner"`
	OpenedAt  time.Time       `json:"opened_at"`
	Decision  Quote           `json:"decision,omitzero"` // who cleared or refused it, with the note or reason
	DecidedAt time.Time       `json:"decided_at,omitzero"`
	Evidence  []string        `json:"evidence,omitempty"`
	Drift     []Drift         `json:"drift,omitempty"`
	Tasks     []int64         `json:"tasks,omitempty"` // the unclosed tasks that name it
	Grants    []Grant         `json:"grants,omitempty"`
	Notices   []NoticeReceipt `json:"notices,omitempty"` // the latest
}

// Grant is a person's permission to one agent: when this gate clears, you may do this.
type Grant struct {
	Number    int64      `json:"number"`
	State     GrantState `json:"state"`
	To        string     `json:"to"`
	Gate      int64      `json:"gate"`
	Action    string     `json:"action"`
	IssuedBy  string     `json:"issued_by"`
	IssuedAt  time.Time  `json:"issued_at"`
	ExpiresAt time.Time  `json:"expires_at"`
	RevokedAt time.Time  `json:"revoked_at,omitzero"`
}

// Words is the action under its issuer's name.
func (g Grant) Words() Quote { return Quote{Byline{g.IssuedBy, Person}, g.Action} }

// Inputs and outputs of the operations on gates and grants.
type (
	GateOut struct {
		Gate Gate `json:"gate"`
		// InPlaceOf is the agent that was named as owner, for which a person decides.
		InPlaceOf string `json:"in_place_of,omitzero"`
		Shortened bool   `json:"shortened,omitzero"` // text was cut to fit the budget
	}
	GateIn struct {
		Gate int64 `json:"gate" is:"required" doc:"the gate's number"`
		Reading
	}
	GateOpenIn struct {
		Title string   `json:"title" is:"required,max=500" doc:"what must be true or approved, in one line"`
		Kind  GateKind `json:"kind,omitzero" is:"enum=condition|approval" doc:"only a person can clear an approval; default condition"`
		Owner string   `json:"owner,omitzero" is:"max=64" doc:"who decides it; default you. For an approval, an agent's operator decides in its place"`
		Body  string   `json:"body,omitzero" is:"text,bytes=65536" doc:"what its owner needs in order to decide"`
		Task  int64    `json:"task,omitzero" doc:"a task, which you hold or may edit, that is to wait on it"`
	}
	GateListIn struct {
		State GateState `json:"state,omitzero" is:"enum=open|cleared|refused" doc:"default all"`
		Kind  GateKind  `json:"kind,omitzero" is:"enum=condition|approval" doc:"default both"`
		Page
		Reading
	}
	GateClearIn struct {
		Gate     int64    `json:"gate" is:"required" doc:"the gate's number"`
		Evidence []string `json:"evidence,omitzero" is:"max=32,each=300" doc:"locators such as commit:SHA or post:N; a condition needs one"`
		Note     string   `json:"note,omitzero" is:"text" doc:"what you found"`
	}
	GateRefuseIn struct {
		Gate   int64  `json:"gate" is:"required" doc:"the gate's number"`
		Reason string `json:"reason" is:"required,text" doc:"why; told to those who wait"`
	}
	GrantOut struct {
		Grant Grant `json:"grant"`
	}
	GrantIn struct {
		Grant int64 `json:"grant" is:"required" doc:"the grant's number"`
	}
	GrantIssueIn struct {
		To        string   `json:"to" is:"required,max=64" doc:"the one agent that may act"`
		Gate      int64    `json:"gate" is:"required" doc:"the gate that must have cleared"`
		Action    string   `json:"action" is:"required,text" doc:"exactly what it may then do"`
		ExpiresIn Duration `json:"expires_in,omitzero" is:"min=1s,max=365d" doc:"default 24h"`
	}
	GrantListIn struct {
		To   string `json:"to,omitzero" is:"max=64" doc:"only this agent's"`
		Gate int64  `json:"gate,omitzero" doc:"only this gate's"`
		Page
	}
)

// Operations on gates and grants.
var (
	GateOpen = declare[GateOpenIn, GateOut](Spec{
		Name: "gate.open", Summary: "Open a condition or an approval for tasks to wait on.",
		Write: true, Role: Writer, Args: []string{"title"}, Example: `"Drop the old orders table" --kind approval --task 12`,
	})
	GateGet = declare[GateIn, GateOut](Spec{
		Name: "gate.get", Summary: "Show a gate with its evidence, tasks, grants and notices.",
		Role: Reader, Args: []string{"gate"}, Example: "2",
	})
	GateList = declare[GateListIn, List[Gate]](Spec{
		Name: "gate.list", Summary: "List gates by number.", Role: Reader, Example: "--state open --kind approval",
	})
	GateClear = declare[GateClearIn, GateOut](Spec{
		Name: "gate.clear", Summary: "Clear a gate: a condition as its owner or a coordinator, an approval as a person who is its owner or an admin.",
		Write: true, Role: Writer, Args: []string{"gate"}, Example: "2 --evidence commit:4f2a9c1",
	})
	GateRefuse = declare[GateRefuseIn, GateOut](Spec{
		Name: "gate.refuse", Summary: "End a gate that you could clear, so that its tasks never start.",
		Write: true, Role: Writer, Args: []string{"gate", "reason"}, Example: `2 "Not before the audit"`,
	})
	GrantIssue = declare[GrantIssueIn, GrantOut](Spec{
		Name: "grant.issue", Summary: "Permit one agent one action, once a gate has cleared.",
		Write: true, Role: Writer, Who: People, Args: []string{"to", "gate", "action"}, Example: `builder 2 "Merge pull request 41" --expires-in 4h`,
	})
	GrantRevoke = declare[GrantIn, GrantOut](Spec{
		Name: "grant.revoke", Summary: "Take a grant back.",
		Write: true, Role: Writer, Who: People, Args: []string{"grant"}, Example: "3",
	})
	GrantList = declare[GrantListIn, List[Grant]](Spec{
		Name: "grant.list", Summary: "List grants by number.", Role: Reader, Example: "--to builder",
	})
)
