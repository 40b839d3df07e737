package api

// ImportIn is another tracker's export.
type ImportIn struct {
	Content string `json:"content" is:"required,text,bytes=67108864" doc:"a Beads JSONL export, or the output of gh issue list --json"`
	DryRun  bool   `json:"dry_run,omitzero" doc:"report, and write nothing"`
}

// ImportOut reports an import. Open and Accepted add up to Tasks.
type ImportOut struct {
	Tasks    int           `json:"tasks"`
	Open     int           `json:"open"`
	Deferred int           `json:"deferred"` // of the open ones
	Accepted int           `json:"accepted"`
	Posts    int           `json:"posts"`
	Edges    int           `json:"edges"`
	Existing int           `json:"existing"` // rows that an earlier import brought
	Skipped  []SkippedRow  `json:"skipped"`
	Dropped  []DroppedEdge `json:"dropped_edges"`
	DryRun   bool          `json:"dry_run,omitzero"`
}

// SkippedRow is a row that becomes nothing.
type SkippedRow struct {
	Line   int    `json:"line"`
	Source string `json:"source,omitzero"`
	Why    string `json:"why"`
}

// DroppedEdge is a dependency that could not be kept.
type DroppedEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"type"`
	Why  string `json:"why"`
}

// Import brings in another tracker's tasks.
var Import = declare[ImportIn, ImportOut](Spec{
	Name: "task.import", Summary: "Import a Beads or GitHub issue export, all or nothing; what was imported before is left alone.",
	Write: true, Role: Writer, Large: true, Example: "--file .beads/issues.jsonl --dry-run",
})
