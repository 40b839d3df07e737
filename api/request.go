package api

import "context"

// Headers that carry a Request's envelope and a Reply's.
const (
	HeaderAs             = "Rota-As"
	HeaderSession        = "Rota-Session"
	HeaderMachine        = "Rota-Machine"
	HeaderSpace          = "Rota-Space"
	HeaderIdempotencyKey = "Idempotency-Key"
	// HeaderMail asks for the count of undelivered mail, and answers with it.
	HeaderMail = "Rota-Mail"
	// HeaderShown says how an answer will be Shown, and answers with the bytes that were counted.
	HeaderShown = "Rota-Shown"
)

// Shown is the form in which an agent will read an answer. Knowing it, the server
// counts those bytes itself, which spares a command its call of context.add.
type Shown string

// The forms of an answer.
const (
	ShownAsJSON     Shown = "json"
	ShownAsText     Shown = "text"
	ShownWithMyName Shown = "text-as" // the commands in it repeat --as
)

// AsUnnamed is the As of a caller that holds a person's token but has given no
// name and cannot be shown to be that person.
const AsUnnamed = "-"

// Credentials say who is calling.
type Credentials struct {
	Token   string
	As      string // with a person's token: act as this agent of theirs
	Session string // the harness session that the call comes from
	Machine string // a stable id of the caller's machine, which notices do not leave by default
}

// Request is one call of an operation, in any interface.
type Request struct {
	Credentials
	Operation      string
	Input          []byte // a JSON object
	Space          string // used when Input names none
	IdempotencyKey string // used when Input has none
	CountMail      bool
	Shown          Shown
	Retry          bool // an earlier attempt failed; for the transport only
}

// Reply is the answer to a Request.
type Reply struct {
	Output  []byte // a JSON object
	Mail    int64  // the caller's undelivered items, if CountMail was set
	Counted int    // bytes of context, if Shown was set
}

// Transport carries a request to rota's rules, in process or over HTTP.
// A refusal is an *Error.
type Transport func(context.Context, Request) (Reply, error)
