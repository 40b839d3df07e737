package api

// Verdict is what a notice's recipient may do.
type Verdict string

// The verdicts.
const (
	Proceed       Verdict = "proceed"         // do what the grants say, and no more
	Stale         Verdict = "stale"           // the record is not as the notice said
	ReadyForHuman Verdict = "ready_for_human" // the record is as said, and no person has permitted anything
)

// Refusals about notices. Nothing was sent.
var (
	NoticeUnfounded = code("NOTICE_UNFOUNDED", 409, "The record does not say what the notice claims.")
	NoticeDenied    = code("NOTICE_DENIED", 403, "The notice gives an order, or points outside what its recipient can read in the space.")
	NoticeNotHeld   = code("NOTICE_NOT_HELD", 409, "The notice is not held, or its five minutes are over.")
)

// Reread is one thing that a verification read from the live records.
type Reread struct {
	Check  string `json:"check"` // locators, state, evidence, reservations or grant
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// LocalCheckout is where the caller stands in git. The CLI and the MCP bridge fill it in.
type LocalCheckout struct {
	Commit string `json:"commit,omitzero" is:"max=64" doc:"your checkout's commit"`
	Branch string `json:"branch,omitzero" is:"max=255" doc:"its branch"`
	Dirty  bool   `json:"dirty,omitzero" doc:"whether it has uncommitted changes"`
}

// Inputs and outputs of the operations on notices.
type (
	NoticeOut struct {
		Notice Notice `json:"notice"`
	}
	NoticeIn struct {
		Notice int64 `json:"notice" is:"required" doc:"the notice's id"`
	}
	// AskedBy names the person on whose request an agent looked at a record.
	AskedBy struct {
		Person string `json:"asked_by,omitzero" is:"max=64" doc:"the person who asked for this check; gets the result if no session can"`
	}
	NoticeSendIn struct {
		To       string      `json:"to" is:"required,max=64" doc:"an agent with one live session"`
		Event    NoticeEvent `json:"event" is:"required,enum=GATE_CLEARED|GATE_REMAINS_BLOCKED|STATE_ADVANCED|APERTURE_CHANGED|REVIEW_READY" doc:"what the record now says"`
		Work     string      `json:"work" is:"required,max=400" doc:"gate:N, task:N or a pinned locator"`
		Evidence []string    `json:"evidence,omitzero" is:"or_one,max=32,each=400" doc:"one or more locators besides the record's own"`
		Grant    int64       `json:"grant,omitzero" doc:"the grant to name; only one that covers the recipient and the gate is shown"`
		Verify   string      `json:"verify,omitzero" is:"max=300" doc:"one line on what to verify; never an order"`
		AskedBy
	}
	NoticeListIn struct {
		To      string        `json:"to,omitzero" is:"max=64" doc:"only this agent's"`
		Outcome NoticeOutcome `json:"outcome,omitzero" is:"enum=delivered|held|refused|target_unavailable|no_outcome" doc:"only those with this outcome"`
		Page
	}
	NoticeVerifyIn struct {
		Notice int64 `json:"notice" is:"required" doc:"the id of a notice to you"`
		LocalCheckout
	}
	GateVerifyIn struct {
		Gate int64 `json:"gate" is:"required" doc:"the gate's number"`
		LocalCheckout
	}
	VerifyOut struct {
		Verdict    Verdict       `json:"verdict"`
		Why        string        `json:"why"`
		Record     string        `json:"record"`
		State      string        `json:"state"` // as it is now
		Evidence   []string      `json:"evidence"`
		Checks     []Reread      `json:"checks"`
		Grant      *Grant        `json:"grant"`                    // with proceed: the latest
		Earlier    []Grant       `json:"earlier_grants,omitempty"` // any others that also hold
		ReferredTo string        `json:"referred_to,omitzero"`     // with ready_for_human: the person who now has it
		Checkout   LocalCheckout `json:"checkout,omitzero"`
	}
	GateCheckIn struct {
		Gate      int64  `json:"gate" is:"required" doc:"the gate's number"`
		Remaining string `json:"remaining,omitzero" is:"max=300" doc:"one line on what is still missing"`
		Until     string `json:"until,omitzero" is:"max=64" doc:"a time, date or duration before which nobody need look again"`
		AskedBy
	}
	GateCheckOut struct {
		Gate          Gate            `json:"gate"`
		Blocked       bool            `json:"blocked"`
		Remaining     Quote           `json:"remaining,omitzero"` // the checker's line, or else the gate's title
		Owner         string          `json:"owner"`
		NoActionUntil string          `json:"no_action_until,omitzero"` // a time, or an event in rota's words
		Notices       []NoticeReceipt `json:"notices"`                  // one for each agent that waits
	}
)

// Operations on notices.
var (
	NoticeSend = declare[NoticeSendIn, NoticeOut](Spec{
		Name: "notice.send", Summary: "Tell a live session to read a record again. Nothing is queued, and nothing is permitted.",
		Write: true, Role: Writer, Who: Named, Args: []string{"to", "event", "work"}, Example: `builder GATE_CLEARED gate:2 --verify "The migration ran on staging"`,
	})
	NoticeGet = declare[NoticeIn, NoticeOut](Spec{
		Name: "notice.get", Summary: "Show a notice and its outcome.", Role: Reader, Who: Members, Args: []string{"notice"}, Example: "7",
	})
	NoticeList = declare[NoticeListIn, List[NoticeReceipt]](Spec{
		Name: "notice.list", Summary: "List notices and their outcomes.", Role: Reader, Who: Members, Example: "--outcome held",
	})
	NoticeRelease = declare[NoticeIn, NoticeOut](Spec{
		Name: "notice.release", Summary: "Let a held notice through to an agent of yours.",
		Write: true, Role: Writer, Who: People, Args: []string{"notice"}, Example: "7",
	})
	NoticeVerify = declare[NoticeVerifyIn, VerifyOut](Spec{
		Name: "notice.verify", Summary: "Check a notice to you against the live records: proceed, stale or ready_for_human.",
		Write: true, Role: Writer, Who: Named, Args: []string{"notice"}, Example: "7",
	})
	GateVerify = declare[GateVerifyIn, VerifyOut](Spec{
		Name: "gate.verify", Summary: "Without a notice, learn whether a gate has cleared and a person lets you act on that.",
		Write: true, Role: Writer, Who: Named, Args: []string{"gate"}, Example: "2",
	})
	GateCheck = declare[GateCheckIn, GateCheckOut](Spec{
		Name: "gate.check", Summary: "Report whether a gate still blocks, to you and to the sessions that wait. The gate is unchanged.",
		Write: true, Role: Writer, Args: []string{"gate"}, Example: `2 --remaining "Two of five shards are left" --until 2h`,
	})
)
