package api

import "time"

// MainDocument is the document that holds a space's current state of knowledge.
const MainDocument = "main"

// MaxDocument is the size of the largest document, in bytes.
const MaxDocument = 1 << 20

// VersionState is where a version of a document stands.
type VersionState string

// The states of a version.
const (
	VersionPending    VersionState = "pending"
	VersionCurrent    VersionState = "current"
	VersionSuperseded VersionState = "superseded" // it was current once
	VersionDeclined   VersionState = "declined"
	VersionOutOfDate  VersionState = "out_of_date" // another became current while it was pending
)

// Refusals about documents.
var (
	VersionChanged    = code("VERSION_CHANGED", 409, "The base is not the document's current version.")
	VersionNotPending = code("VERSION_NOT_PENDING", 409, "The version has been decided, or is out of date.")
)

// What became of a member's version.
const (
	ReasonVersionApproved  Reason = "version_approved"
	ReasonVersionDeclined  Reason = "version_declined"
	ReasonVersionOutOfDate Reason = "version_out_of_date"
	ReasonVersionErased    Reason = "version_erased"
)

// Document is a named text with numbered versions.
type Document struct {
	Name      string    `json:"name"`
	Current   int64     `json:"current"` // 0 until a version is published
	Versions  int64     `json:"versions"`
	Pending   int64     `json:"pending"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Version is one text of a document. Only its state and decision ever change,
// unless an admin erases it.
type Version struct {
	Name   string       `json:"name"`
	Number int64        `json:"number"`
	State  VersionState `json:"state"`
	Base   int64        `json:"base"`
	SHA256 string       `json:"sha256"` // of the whole body
	Size   int          `json:"size"`
	Erased bool         `json:"erased,omitzero"`
	Byline
	At       time.Time        `json:"at"`
	Summary  string           `json:"summary,omitzero"`
	Decision *VersionDecision `json:"decision,omitzero"`
	Body     string           `json:"body,omitzero"` // only from doc.get
}

// VersionDecision says who approved or declined a version, and why.
type VersionDecision struct {
	Quote
	At time.Time `json:"at"`
}

// Section is a Markdown heading, with all that follows until the next of its level or higher.
type Section struct {
	ID      string `json:"id"`
	Heading string `json:"heading"`
	Level   int    `json:"level"`
	Size    int    `json:"size"`
}

// Link is where a [[link]] leads. What the caller may not see is not found.
type Link struct {
	Link    string `json:"link"`           // what stands between the brackets
	Space   string `json:"space,omitzero"` // if the link names one
	Kind    string `json:"kind"`           // post, task or doc
	Number  int64  `json:"number,omitzero"`
	Name    string `json:"name,omitzero"`    // of a document
	Version int64  `json:"version,omitzero"` // of a document; 0 for the current one
	Found   bool   `json:"found"`
	State   string `json:"state,omitzero"`
	Title   string `json:"title,omitzero"`
	Byline
}

// Inputs and outputs of the operations on documents.
type (
	DocProposeIn struct {
		Name    string `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		Body    string `json:"body" is:"required,text,bytes=1048576" doc:"the whole new text, in Markdown"`
		Base    int64  `json:"base,omitzero" is:"min=0" doc:"the current version, which you read; 0 for none"`
		Summary string `json:"summary,omitzero" doc:"what changed, and which tasks that affects"`
		Section string `json:"section,omitzero" is:"max=500" doc:"body replaces only this section, heading included"`
	}
	DocDecideIn struct {
		Name    string `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		Version int64  `json:"version" is:"required" doc:"the pending version"`
		Reason  string `json:"reason,omitzero" is:"text" doc:"why; its author is told"`
	}
	DocEraseIn struct {
		Name    string `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		Version int64  `json:"version" is:"required" doc:"the version; others that hold the same text stay"`
		Reason  string `json:"reason" is:"required" doc:"why; its author is told"`
	}
	VersionOut struct {
		Version Version `json:"version"`
		Chore   int64   `json:"chore,omitzero"` // the chore that proposing it finished
	}
	DocGetIn struct {
		Name    string `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		Version int64  `json:"version,omitzero" doc:"default the current one"`
		Section string `json:"section,omitzero" is:"max=500" doc:"only this section, by its heading or id"`
		Reading
	}
	DocGetOut struct {
		Document        Document  `json:"document"`
		Version         Version   `json:"version"`
		Section         string    `json:"section,omitzero"` // the id of the one that the body is
		Sections        []Section `json:"sections"`
		SectionsOmitted int       `json:"sections_omitted,omitzero"`
		Shortened       bool      `json:"shortened,omitzero"` // the body was cut to fit the budget
		Links           []Link    `json:"links"`              // those in the body that is given
		LinksOmitted    int       `json:"links_omitted,omitzero"`
	}
	DocHistoryIn struct {
		Name  string       `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		State VersionState `json:"state,omitzero" is:"enum=pending|current|superseded|declined|out_of_date" doc:"only versions in this state"`
		Page
		Reading
	}
	DocCompareIn struct {
		Name string `json:"name,omitzero" is:"max=64" doc:"the document; default main"`
		From *int64 `json:"from,omitzero" is:"min=0" doc:"the earlier version, or 0 for nothing; default the base of to"`
		To   int64  `json:"to,omitzero" doc:"the later version; default the newest"`
		Reading
	}
	DocCompareOut struct {
		From      int64   `json:"from"`
		To        Version `json:"to"`
		Added     int     `json:"added"` // lines
		Removed   int     `json:"removed"`
		Diff      string  `json:"diff"` // unified
		Shortened bool    `json:"shortened,omitzero"`
	}
	LinkResolveIn struct {
		Links []string `json:"links" is:"required,max=200,each=200" doc:"such as 12, task:3, doc:main@2 or other-space/4"`
	}
	LinkResolveOut struct {
		Links []Link `json:"links"`
	}
)

// Operations on documents.
var (
	DocPropose = declare[DocProposeIn, VersionOut](Spec{
		Name: "doc.propose", Summary: "Propose a new version of a document; a coordinator's is current at once.",
		Write: true, Role: Writer, Who: Posters, Large: true, Args: []string{"name"}, Example: `main --file notes.md --base 2 --summary "The cache is the cause; affects task 7"`,
	})
	DocApprove = declare[DocDecideIn, VersionOut](Spec{
		Name: "doc.approve", Summary: "Make a pending version current. This certifies no facts.",
		Write: true, Role: Coordinator, Args: []string{"name", "version", "reason"}, Example: "main 3",
	})
	DocDecline = declare[DocDecideIn, VersionOut](Spec{
		Name: "doc.decline", Summary: "Turn down a pending version.",
		Write: true, Role: Coordinator, Args: []string{"name", "version", "reason"}, Example: `main 3 "It drops the open questions"`,
	})
	DocErase = declare[DocEraseIn, VersionOut](Spec{
		Name: "doc.erase", Summary: "Erase a version's text and summary for good; it keeps its place.",
		Write: true, Role: Admin, Args: []string{"name", "version", "reason"}, Example: `main 3 "It holds a password"`,
	})
	DocGet = declare[DocGetIn, DocGetOut](Spec{
		Name: "doc.get", Summary: "Read a document: any version, or one section.",
		Role: Reader, Args: []string{"name", "version"}, Example: `main --section "Open questions"`,
	})
	DocList = declare[Page, List[Document]](Spec{
		Name: "doc.list", Summary: "List the space's documents by name.", Role: Reader,
	})
	DocHistory = declare[DocHistoryIn, List[Version]](Spec{
		Name: "doc.history", Summary: "List a document's versions, newest first.",
		Role: Reader, Args: []string{"name"}, Example: "main --state pending",
	})
	DocCompare = declare[DocCompareIn, DocCompareOut](Spec{
		Name: "doc.compare", Summary: "Show what changed between two versions of a document.",
		Role: Reader, Args: []string{"name", "from", "to"}, Example: "main 2 3",
	})
	LinkResolve = declare[LinkResolveIn, LinkResolveOut](Spec{
		Name: "link.resolve", Summary: "Show where [[links]] lead.",
		Role: Reader, Args: []string{"links"}, Example: "task:3",
	})
)
