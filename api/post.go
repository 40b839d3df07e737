package api

import "time"

// PostKind says what a post is for.
type PostKind string

// The kinds of post.
const (
	PostMessage     PostKind = "message"
	PostObservation PostKind = "observation"
	PostResult      PostKind = "result"
	PostFinding     PostKind = "finding"
	PostQuestion    PostKind = "question"
	PostWarn        PostKind = "warn"
	PostDecision    PostKind = "decision"
	PostHandoff     PostKind = "handoff"
	PostDossier     PostKind = "dossier"
)

// Refusals about posts.
var (
	PostNotStanding = code("POST_NOT_STANDING", 409, "The post is already replaced, retracted or hidden.")
	PlaceArchived   = code("PLACE_ARCHIVED", 409, "The channel or conversation is archived.")
)

// Post is something that a member said. Its words never change, unless an
// admin hides them.
type Post struct {
	Number int64    `json:"number"`
	Kind   PostKind `json:"kind"`
	Byline
	At           time.Time `json:"at"`
	Channel      string    `json:"channel,omitzero"`
	Task         int64     `json:"task,omitzero"`
	To           string    `json:"to,omitzero"`
	Conversation int64     `json:"conversation,omitzero"` // which everyone who can read the space can read
	ReplyTo      int64     `json:"reply_to,omitzero"`
	Thread       int64     `json:"thread,omitzero"` // the post that started it, if that is another
	Body         string    `json:"body"`
	Title        string    `json:"title,omitzero"`
	Verified     []string  `json:"verified,omitempty"`
	Assumed      []string  `json:"assumed,omitempty"`
	PostParts
	PostFate
	StaleSources []int64 `json:"stale_sources,omitempty"` // sources that no longer stand
}

// Root is the post that started this one's thread.
func (p Post) Root() int64 {
	if p.Thread != 0 {
		return p.Thread
	}
	return p.Number
}

// PostParts is what only some posts have.
type PostParts struct {
	Sources      []int64    `json:"sources,omitempty"`
	Confidence   string     `json:"confidence,omitzero"`
	Fingerprints []string   `json:"fingerprints,omitempty"`
	Attachments  []string   `json:"attachments,omitempty"`
	Items        []PostItem `json:"items,omitempty"`
	Ask          int64      `json:"ask,omitzero"` // the ask that it opens or moves on
	Brief        AskBrief   `json:"brief,omitzero"`
	Replaces     int64      `json:"replaces,omitzero"`
	NoRole       bool       `json:"no_role,omitzero"` // its author is no member
}

// PostItem is one item of a handoff, with the ask that it became.
type PostItem struct {
	Ask  int64  `json:"ask"`
	To   string `json:"to"`
	Text string `json:"text"`
}

// PostFate is what became of a post.
type PostFate struct {
	ReplacedBy int64 `json:"replaced_by,omitzero"`
	Retracted  bool  `json:"retracted,omitzero"`
	Rejected   bool  `json:"rejected,omitzero"` // it is a result that a check sent back
	Hidden     bool  `json:"hidden,omitzero"`   // its words are erased
}

// Standing reports whether the post still counts.
func (f PostFate) Standing() bool { return f == PostFate{} }

// PostWords is what an author writes in a post.
type PostWords struct {
	Body         string   `json:"body" is:"required,text,bytes=65536" doc:"the text; @handle tells a member"`
	Title        string   `json:"title,omitzero" is:"max=500" doc:"a headline"`
	Verified     []string `json:"verified,omitempty" is:"max=32" doc:"what you ran or saw yourself"`
	Assumed      []string `json:"assumed,omitempty" is:"max=32" doc:"what you did not check"`
	Sources      []int64  `json:"sources,omitempty" is:"max=64" doc:"earlier posts that it rests on"`
	Confidence   string   `json:"confidence,omitzero" is:"enum=low|medium|high" doc:"how sure a finding is"`
	Fingerprints []string `json:"fingerprints,omitempty" is:"max=32,each=200" doc:"exact keys to find it by, such as error:E0502"`
	Attachments  []string `json:"attachments,omitempty" is:"max=32,each=71" doc:"hashes from attachment.add"`
}

// Inputs and outputs of the operations on posts.
type (
	PostSendIn struct {
		PostWords
		To      string    `json:"to,omitzero" is:"max=80" doc:"a member, for a direct message"`
		Channel string    `json:"channel,omitzero" is:"max=65" doc:"default general"`
		Task    int64     `json:"task,omitzero" doc:"the task that it is about"`
		ReplyTo int64     `json:"reply_to,omitzero" doc:"the post that it answers"`
		Kind    PostKind  `json:"kind,omitzero" is:"enum=message|observation|result|finding|question|warn|decision|handoff|dossier" doc:"default message"`
		Items   []NewItem `json:"items,omitempty" is:"max=32" doc:"things owed, each of which becomes an ask"`
	}
	NewItem struct {
		To   string `json:"to,omitzero" is:"max=80" doc:"who owes it; default the post's recipient"`
		Text string `json:"text" is:"required" doc:"what is owed"`
	}
	PostSendOut struct {
		Post       Post        `json:"post"`
		Recipients []Recipient `json:"recipients"`
		Duplicate  bool        `json:"duplicate,omitzero"` // it was sent within the last minute, and is stored once
		Thread     *Thread     `json:"thread,omitzero"`    // if it has items
	}
	PostReplaceIn struct {
		PostIn
		PostWords
	}
	PostIn struct {
		Post int64 `json:"post" is:"required" doc:"the post's number"`
	}
	PostGetIn struct {
		Post int64 `json:"post" is:"required" doc:"the post's number"`
		Reading
	}
	PostReasonIn struct {
		PostIn
		Reason string `json:"reason,omitzero" doc:"why"`
	}
	PostOut struct {
		Post      Post      `json:"post"`
		Receipts  []Receipt `json:"receipts"`
		Thread    *Thread   `json:"thread,omitzero"`    // if it has items
		Shortened bool      `json:"shortened,omitzero"` // text was cut to fit the budget
	}
	PostListIn struct {
		Channel      string   `json:"channel,omitzero" is:"max=65" doc:"only this channel"`
		Task         int64    `json:"task,omitzero" doc:"only this task's thread"`
		Thread       int64    `json:"thread,omitzero" doc:"only the thread that this post is in"`
		Conversation int64    `json:"conversation,omitzero" doc:"only this conversation"`
		Direct       bool     `json:"direct,omitzero" doc:"only direct messages"`
		Participant  string   `json:"participant,omitzero" is:"max=80" doc:"only direct messages from or to this member"`
		Author       string   `json:"author,omitzero" is:"max=80" doc:"only this author's"`
		Kind         PostKind `json:"kind,omitzero" is:"enum=message|observation|result|finding|question|warn|decision|handoff|dossier" doc:"only this kind"`
		Fingerprint  string   `json:"fingerprint,omitzero" is:"max=200" doc:"only posts with exactly this fingerprint"`
		Standing     bool     `json:"standing,omitzero" doc:"leave out replaced, retracted and hidden posts"`
		Order        string   `json:"order,omitzero" is:"enum=oldest|newest" doc:"which come first; default newest for direct messages, else oldest"`
		Page
		Reading
	}
	PostsIn struct {
		Posts []int64 `json:"posts" is:"required,max=200" doc:"the posts' numbers"`
	}
	ReceiptsOut struct {
		Receipts []Receipt `json:"receipts"`
	}
)

// Recipient is what is known, when a post is stored, of someone it is for.
type Recipient struct {
	To string `json:"to"`
	Availability
}

// ReceiptState is how far a post has come with one recipient.
type ReceiptState string

// The steps of a receipt. None implies that the recipient agrees.
const (
	Stored       ReceiptState = "stored"
	Delivered    ReceiptState = "delivered" // handed to a session's context
	Acknowledged ReceiptState = "acknowledged"
	Replied      ReceiptState = "replied"
)

// Receipt has the time of each step that really happened.
type Receipt struct {
	Post           int64        `json:"post"`
	To             string       `json:"to"`
	State          ReceiptState `json:"state"`
	StoredAt       time.Time    `json:"stored_at"`
	DeliveredAt    time.Time    `json:"delivered_at,omitzero"`
	Route          Route        `json:"route,omitzero"`
	AcknowledgedAt time.Time    `json:"acknowledged_at,omitzero"`
	RepliedAt      time.Time    `json:"replied_at,omitzero"`
}

// Operations on posts.
var (
	PostSend = declare[PostSendIn, PostSendOut](Spec{
		Name: "post.send", Verb: "send", Tool: "send", Summary: "Post to a member, a channel or a task's thread. The whole space can read it.",
		Write: true, Role: Writer, Who: Posters, Args: []string{"to", "body"}, Example: `builder "The schema changed: see db/schema.sql:40"`,
	})
	PostGet = declare[PostGetIn, PostOut](Spec{
		Name: "post.get", Summary: "Show a post and its receipts.", Role: Reader, Args: []string{"post"}, Example: "40",
	})
	PostList = declare[PostListIn, List[Post]](Spec{
		Name: "post.list", Summary: "List posts.", Role: Reader, Example: "--direct --participant builder",
	})
	PostReceipts = declare[PostsIn, ReceiptsOut](Spec{
		Name: "post.receipts", Summary: "Show how far some posts have come with their recipients.", Role: Reader, Args: []string{"posts"}, Example: "40,41",
	})
	PostReplace = declare[PostReplaceIn, PostSendOut](Spec{
		Name: "post.replace", Summary: "Correct a post of yours. The old one stays, and its recipients are told.",
		Write: true, Role: Writer, Who: Posters, Args: []string{"post", "body"}, Example: `40 "The limit is 64, not 32"`,
	})
	PostRetract = declare[PostReasonIn, PostOut](Spec{
		Name: "post.retract", Summary: "Take back a post of yours. It stays readable, and those who saw it are told.",
		Write: true, Role: Writer, Who: Posters, Args: []string{"post", "reason"}, Example: `40 "I read the wrong branch"`,
	})
	PostHide = declare[PostReasonIn, PostOut](Spec{
		Name: "post.hide", Summary: "Erase a post's words for good. It keeps its place.",
		Write: true, Role: Admin, Args: []string{"post", "reason"}, Example: `40 "It held a password"`,
	})
)
