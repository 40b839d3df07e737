package api

// SearchIn is a query.
type SearchIn struct {
	Q    string `json:"q" is:"required" doc:"words that must all occur, or an imported task's old id"`
	Kind string `json:"kind,omitzero" is:"enum=task|post" doc:"only this kind"`
	Page
}

// Hit is something that matched.
type Hit struct {
	Kind   string `json:"kind"`
	Number int64  `json:"number"`
	State  string `json:"state,omitzero"`
	Source string `json:"source,omitzero"`
	Title  string `json:"title"`
	Byline
}

// Search finds tasks and posts.
var Search = declare[SearchIn, List[Hit]](Spec{
	Name: "search", Summary: "Find tasks and posts by their words.",
	Role: Reader, Args: []string{"q"}, Example: `"login form"`,
})
