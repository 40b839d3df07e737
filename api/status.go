package api

// StatusOut restores a caller that has lost its context.
type StatusOut struct {
	You      Member       `json:"you"`
	Space    string       `json:"space"`
	Terms    Terms        `json:"terms"`
	Tasks    TaskCounts   `json:"tasks"`
	Holding  []Task       `json:"holding"`
	Checking int64        `json:"checking,omitzero"` // the task whose check is kept for the caller
	Unread   int64        `json:"unread"`
	Owes     []Ask        `json:"owes,omitempty"`
	Awaits   []Ask        `json:"awaits,omitempty"`
	Dossier  int64        `json:"dossier,omitzero"` // the caller's latest
	Paused   bool         `json:"paused,omitzero"`
	Runner   *Runner      `json:"runner,omitzero"` // of a resident agent
	Notes    []StatusNote `json:"notes,omitempty"`
	Next     string       `json:"next"` // what to do, in rota's words
}

// StatusNote is a line in rota's words, with any member's text that it is about.
type StatusNote struct {
	Line  string `json:"line"`
	Quote Quote  `json:"quote,omitzero"`
}

// Status is the first call to make when in doubt.
var Status = declare[None, StatusOut](Spec{
	Name: "status", Tool: "status", Summary: "Show who you are, what you hold and owe, and what to do next.",
	Role: Reader, Who: Members,
})
