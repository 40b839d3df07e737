package api

import (
	"net/url"
	"time"
)

// SessionTaken refuses a session whose agent is live in another.
var SessionTaken = code("SESSION_TAKEN", 409, "The agent already has another live session.")

// SessionUse says what a call does about a session that is not live.
type SessionUse string

// The uses. With none, a known session comes back to life and an unknown one is ignored.
const (
	SessionOpen   SessionUse = "open" // an unknown session becomes a new agent, unless it is given a name
	SessionIfLive SessionUse = "live" // the call is NOT_FOUND
)

// SessionRef is how a caller names its harness session. It needs an ID or a Process.
type SessionRef struct {
	Harness string
	ID      string // the harness's own
	Machine string
	Process string // on that machine, if it runs only this session
	Use     SessionUse
}

// String is the form that Credentials.Session takes.
func (r SessionRef) String() string {
	return url.Values{"harness": {r.Harness}, "id": {r.ID}, "machine": {r.Machine}, "process": {r.Process}, "use": {string(r.Use)}}.Encode()
}

// ParseSessionRef reads what String wrote, and reports whether that names a session.
func ParseSessionRef(text string) (SessionRef, bool) {
	v, err := url.ParseQuery(text)
	r := SessionRef{v.Get("harness"), v.Get("id"), v.Get("machine"), v.Get("process"), SessionUse(v.Get("use"))}
	return r, err == nil && r.Harness != "" && r.ID+r.Process != ""
}

// Inbound is what a session does with notices.
type Inbound string

// The inbound policies, from the most open.
const (
	InboundAccept Inbound = "accept"
	InboundHold   Inbound = "hold" // until its operator releases them
	InboundRefuse Inbound = "refuse"
)

// Session is one live run of an agent.
type Session struct {
	Handle   string `json:"handle"`
	Operator string `json:"operator"`
	Harness  string `json:"harness"`
	Workplace
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"seen_at"`
	Inbound   Inbound   `json:"inbound"`
	// Receives is set once a hook has shown that text can be put before its model.
	Receives bool     `json:"receives"`
	Presence Presence `json:"presence,omitzero"`
	Reach    Reach    `json:"reach,omitzero"`
}

// Workplace is where a session works.
type Workplace struct {
	Host   string `json:"machine,omitzero" is:"max=255" doc:"the machine's name"`
	Dir    string `json:"dir,omitzero" is:"max=4096" doc:"the working directory"`
	Branch string `json:"branch,omitzero" is:"max=4096" doc:"the git branch"`
	Bound  bool   `json:"bound,omitzero" doc:"the directory is in a repository that is bound to this space"`
}

// Moment is a point in a session, whatever its harness calls it.
type Moment string

// The moments.
const (
	MomentStart       Moment = "start" // also after a resume or a clear
	MomentCompacted   Moment = "compacted"
	MomentPrompt      Moment = "prompt"
	MomentBeforeTool  Moment = "before_tool"
	MomentAfterTool   Moment = "after_tool"
	MomentTurnEnd     Moment = "turn_end"
	MomentInterrupted Moment = "interrupted" // the turn ended early, and cannot be continued
	MomentEnd         Moment = "end"
)

// SessionEvent is what a hook saw.
type SessionEvent struct {
	Moment Moment `json:"moment" is:"required,enum=start|compacted|prompt|before_tool|after_tool|turn_end|interrupted|end" doc:"the point that the session has reached"`
	Workplace
	Receives  bool     `json:"receives,omitzero" doc:"text in the answer will reach the session's own model"`
	Compacted bool     `json:"compacted,omitzero" doc:"its context was compacted since the last event, with no event for that"`
	Edits     []string `json:"edits,omitzero" is:"max=10000,each=4096" doc:"the files that the tool would change, from the repository's root"`
	Delegates bool     `json:"delegates,omitzero" doc:"the tool runs a subagent whose events are not marked"`
	OwnAct    bool     `json:"own_act,omitzero" doc:"the tool takes or ends a job or reads mail, which a subagent may not"`
}

// SessionAnswer is what a hook should tell its harness.
type SessionAnswer struct {
	Briefing *StatusOut     `json:"briefing,omitzero"`
	Mail     Mail           `json:"mail,omitzero"` // leased: show it, then confirm it
	Reserved []PathConflict `json:"reserved,omitzero"`
	Subagent bool           `json:"subagent,omitzero"` // the act is a subagent's, and must be denied
}

// Inputs and outputs of the other operations on sessions.
type (
	SessionPeekOut struct {
		Report bool `json:"report"`
	}
	SessionBeatOut struct {
		Every Duration `json:"every"`
	}
	SessionSetIn struct {
		Handle  string  `json:"handle" is:"required,max=64" doc:"the session's agent"`
		Inbound Inbound `json:"inbound" is:"required,enum=accept|hold|refuse" doc:"what it does with notices"`
	}
	SessionOut struct {
		Session Session `json:"session"`
	}
)

// Operations on sessions. All but the first two are for hooks and bridges, whose calls carry a SessionRef.
var (
	SessionList = declare[Page, List[Session]](Spec{
		Name: "session.list", Summary: "List the live sessions.", Role: Reader, Who: Members,
	})
	SessionSet = declare[SessionSetIn, SessionOut](Spec{
		Name: "session.set", Summary: "Say whether a session accepts, holds or refuses notices.",
		Write: true, Role: Reader, Who: Members, Args: []string{"handle", "inbound"}, Example: "claude-1 hold",
	})
	SessionReport = declare[SessionEvent, SessionAnswer](Spec{
		Name: "session.report", Summary: "For hooks: record an event of your session, and get what to tell its model.",
		Write: true, Role: Reader, Who: Members,
	})
	SessionPeek = declare[SessionEvent, SessionPeekOut](Spec{
		Name: "session.peek", Summary: "For hooks: ask, without a write, whether a tool's event is worth reporting.", Role: Reader, Who: Members,
	})
	SessionBeat = declare[Workplace, SessionBeatOut](Spec{
		Name: "session.beat", Summary: "For bridges: say that your session lives, and learn how often to.", Write: true, Role: Reader, Who: Members,
	})
	SessionWait = declare[InboxWaitIn, WaitOut](Spec{
		Name: "session.wait", Summary: "For hooks: wait as inbox.wait does, but not to be woken during a turn.", Write: true, Role: Reader, Who: Members,
	})
)
