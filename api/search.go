package api

// SearchIn is a query. It needs words, a fingerprint or both.
type SearchIn struct {
	Q           string `json:"q,omitzero" doc:"words that must all occur, a fingerprint, or an imported task's old id"`
	Fingerprint string `json:"fingerprint,omitzero" is:"max=200" doc:"posts with exactly this fingerprint come first"`
	Kind        string `json:"kind,omitzero" is:"enum=task|doc|post|message|observation|result|finding|question|warn|decision|handoff|dossier" doc:"only tasks, documents, posts, or posts of one kind"`
	Page
	Reading
}

// Hit is something that matched.
type Hit struct {
	Kind     string   `json:"kind"`          // task, doc or post
	Number   int64    `json:"number"`        // of a document, its version
	Name     string   `json:"name,omitzero"` // of a document
	PostKind PostKind `json:"post_kind,omitzero"`
	Exact    bool     `json:"exact,omitzero"` // by a fingerprint or an old id
	State    string   `json:"state,omitzero"`
	Source   string   `json:"source,omitzero"`
	Title    string   `json:"title"`
	Byline
}

// Search finds tasks, documents and posts.
var Search = declare[SearchIn, List[Hit]](Spec{
	Name: "search", Summary: "Find tasks, documents and posts by their words or fingerprints.",
	Role: Reader, Args: []string{"q"}, Example: `"login form"`,
})
