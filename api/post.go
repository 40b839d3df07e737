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

// Post is something that a member said. It never changes.
type Post struct {
	Number int64    `json:"number"`
	Kind   PostKind `json:"kind"`
	Byline
	At       time.Time `json:"at"`
	Channel  string    `json:"channel,omitzero"`
	Task     int64     `json:"task,omitzero"`
	Title    string    `json:"title,omitzero"`
	Body     string    `json:"body"`
	Verified []string  `json:"verified,omitempty"`
	Assumed  []string  `json:"assumed,omitempty"`
}

// Inputs and outputs of the operations on posts.
type (
	PostIn struct {
		Post int64 `json:"post" is:"required" doc:"the post's number"`
	}
	PostOut struct {
		Post Post `json:"post"`
	}
)

// PostGet reads one post.
var PostGet = declare[PostIn, PostOut](Spec{
	Name: "post.get", Summary: "Show a post.", Role: Reader, Args: []string{"post"}, Example: "40",
})
