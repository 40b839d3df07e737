package api

import "time"

// Forge is where GitHub or Gitea sends a space's events.
type Forge struct {
	Connected   bool      `json:"connected"`
	URL         string    `json:"url"`
	ConnectedBy string    `json:"connected_by,omitzero"`
	ConnectedAt time.Time `json:"connected_at,omitzero"`
	HeardAt     time.Time `json:"heard_at,omitzero"` // its latest delivery that rota took
}

// Push is one move of a branch.
type Push struct {
	Number     int64     `json:"number,omitzero"` // none if only the remote told of it
	Branch     string    `json:"branch"`
	Before     string    `json:"before,omitzero"` // empty for a new branch
	After      string    `json:"after,omitzero"`  // empty for a deleted one
	Repository string    `json:"repository,omitzero"`
	Source     string    `json:"source"` // github, gitea, report or remote
	At         time.Time `json:"at"`
	// Authors are the members who wrote its commits, the head's first. An empty
	// one stands for whoever is not known as a member.
	Authors []string `json:"authors,omitempty"`
}

// NoHead is the head of a branch that does not exist.
const NoHead = "0"

// Inputs and outputs of the operations on forges and pushes.
type (
	ForgeOut struct {
		Forge Forge `json:"forge"`
	}
	NewForgeOut struct {
		Forge  Forge  `json:"forge"`
		Secret string `json:"secret"`
	}
	BranchIn struct {
		Branch string `json:"branch" is:"required,bytes=255" doc:"the branch's name"`
	}
	PushReportIn struct {
		BranchIn
		After   string   `json:"after" is:"required,max=64" doc:"its new head; zeros if it was deleted"`
		Before  string   `json:"before,omitzero" is:"max=64" doc:"its old head"`
		Authors []string `json:"authors,omitzero" is:"each=200" doc:"the git authors of the new commits, the head's first"`
	}
	PushOut struct {
		Push Push `json:"push"`
	}
	PushWaitIn struct {
		BranchIn
		Wait Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for a push"`
	}
	PushWaitOut struct {
		Pushes []Push `json:"pushes"`
		// Head is the last that the caller acknowledged.
		Head string `json:"head,omitzero"`
		// Connected is set if a forge or a hook is meant to report pushes, and
		// Reporting once one has been heard from.
		Connected bool `json:"connected"`
		Reporting bool `json:"reporting"`
		Paused    bool `json:"paused,omitzero"` // the space is, so no push should wake anyone
	}
	PushAckIn struct {
		BranchIn
		Push int64  `json:"push,omitzero" doc:"the number of the latest push that you have seen"`
		Head string `json:"head,omitzero" is:"max=64" doc:"the head that you have seen, if the remote told you"`
	}
)

// Operations on a space's forge.
var (
	ForgeConnect = declare[None, NewForgeOut](Spec{
		Name: "forge.connect", Summary: "Get the address and a new secret for a GitHub or Gitea webhook; the old secret ends.",
		Role: Admin, Write: true, Secret: true,
	})
	ForgeGet = declare[None, ForgeOut](Spec{
		Name: "forge.get", Summary: "Show whether a forge is connected, and when it was last heard from.", Role: Reader, Who: Members,
	})
	ForgeDisconnect = declare[None, ForgeOut](Spec{
		Name: "forge.disconnect", Summary: "Stop taking events from the forge.", Role: Admin, Write: true,
	})
)

// Operations on pushes.
var (
	PushReport = declare[PushReportIn, PushOut](Spec{
		Name: "push.report", Summary: "Report that a branch has moved, as a bare repository's hook does.",
		Role: Writer, Write: true, Args: []string{"branch", "after"}, Example: "main 9fceb02d0ae598e95dc970b74767f19372d61af8",
	})
	PushWait = declare[PushWaitIn, PushWaitOut](Spec{
		Name: "push.wait", Summary: "List others' pushes to a branch that you have not acknowledged, from your first call on.",
		Role: Reader, Who: Members, Write: true, Args: []string{"branch"}, Example: "main --wait 30s",
	})
	PushAck = declare[PushAckIn, None](Spec{
		Name: "push.ack", Summary: "Acknowledge a branch's pushes, so that they end no further wait of yours.",
		Role: Reader, Who: Members, Write: true, Args: []string{"branch", "push"}, Example: "main 7",
	})
)
