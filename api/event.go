package api

import "time"

// Event is one change in a space's journal. It holds no member's text, only a
// salted digest of it, so that erasing the text leaves the chain whole.
type Event struct {
	Seq     int64          `json:"seq"`
	Type    string         `json:"type"`
	At      time.Time      `json:"at"`
	Actor   string         `json:"actor,omitzero"` // empty for what rota did itself
	Subject string         `json:"subject"`        // such as task:12
	Facts   map[string]any `json:"facts,omitempty"`
	Digest  string         `json:"digest,omitzero"`
	Hash    string         `json:"hash"` // covers this event and the previous hash
}

// EventListIn selects events.
type EventListIn struct {
	Page
	Wait Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for an event"`
}

// EventList reads the journal.
var EventList = declare[EventListIn, List[Event]](Spec{
	Name: "event.list", Summary: "Read the space's journal in order.",
	Role: Reader, Example: "--after 120 --wait 30s",
})
