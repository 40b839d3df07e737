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

// Checkpoint is a server's signed statement of a journal's first Size events.
type Checkpoint struct {
	Size int64     `json:"size"`
	At   time.Time `json:"at"`   // of the last of those events
	Root string    `json:"root"` // of the RFC 6962 Merkle tree over their hashes, in base64
	Key  string    `json:"key"`  // the signer's public key
	Note string    `json:"note"` // size and root with their signature, as a signed note
	// Verified says that the signature is good and that the journal has this root.
	// A list compares with the stored tree; only verifying an export reads every event.
	Verified bool `json:"verified"`
}

// CheckpointOut is one checkpoint.
type CheckpointOut struct {
	Checkpoint Checkpoint `json:"checkpoint"`
}

// Operations on checkpoints.
var (
	CheckpointGet = declare[None, CheckpointOut](Spec{
		Name: "checkpoint.get", Summary: "Sign the journal as it stands; keep the answer to detect a rewritten history later.", Role: Reader,
	})
	CheckpointList = declare[Page, List[Checkpoint]](Spec{
		Name: "checkpoint.list", Summary: "List the journal's checkpoints, from the present back.", Role: Reader,
	})
)
