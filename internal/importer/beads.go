package importer

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
)

type beadsRow struct {
	Schema jsontext.Value `json:"_schema"`
	Type   string         `json:"_type"`
	Key    string         `json:"key"`
	Value  string         `json:"value"`

	ID           string         `json:"id"`
	Title        string         `json:"title"`
	Description  string         `json:"description"`
	Design       string         `json:"design"`
	Criteria     string         `json:"acceptance_criteria"`
	Notes        string         `json:"notes"`
	CloseReason  string         `json:"close_reason"`
	Status       string         `json:"status"`
	Priority     *int           `json:"priority"`
	IssueType    string         `json:"issue_type"`
	Labels       []string       `json:"labels"`
	Assignee     string         `json:"assignee"`
	Owner        string         `json:"owner"`
	CreatedBy    string         `json:"created_by"`
	ExternalRef  string         `json:"external_ref"`
	SpecID       string         `json:"spec_id"`
	AwaitType    string         `json:"await_type"`
	AgentState   string         `json:"agent_state"`
	HookBead     string         `json:"hook_bead"`
	WispType     string         `json:"wisp_type"`
	Estimate     int            `json:"estimated_minutes"`
	Metadata     jsontext.Value `json:"metadata"`
	CreatedAt    moment         `json:"created_at"`
	UpdatedAt    moment         `json:"updated_at"`
	StartedAt    moment         `json:"started_at"`
	ClosedAt     moment         `json:"closed_at"`
	DueAt        moment         `json:"due_at"`
	DeferUntil   moment         `json:"defer_until"`
	LastActivity moment         `json:"last_activity"`
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string `json:"type"`
	} `json:"dependencies"`
	Comments []struct {
		Author    string `json:"author"`
		Text      string `json:"text"`
		CreatedAt moment `json:"created_at"`
	} `json:"comments"`
}

func (e *export) addBeads(data jsontext.Value, line int) error {
	var row beadsRow
	if err := json.Unmarshal(data, &row); err != nil {
		return err
	}
	switch {
	case row.Type == "_schema", row.Schema != nil && row.ID == "":
		e.skipped = append(e.skipped, api.SkippedRow{Line: line, Why: "schema"})
	case row.Type == "tombstone", row.Status == "tombstone":
		e.skipped = append(e.skipped, api.SkippedRow{Line: line, Source: row.ID, Why: "tombstone"})
	case row.Type == "memory":
		e.memories = append(e.memories, memory{line, row.Key, row.Value})
	case row.ID == "":
		return badRow(line, "it has neither a Beads id nor a GitHub issue's number").
			WithFix("Nothing was imported. Export with bd export or gh issue list --json; for a plan of your own, use `task.plan`.")
	default:
		e.keep(row.issue(line))
	}
	return nil
}

func (row *beadsRow) issue(line int) *issue {
	i := &issue{
		line: line, source: row.ID, title: row.Title, criteria: row.Criteria, priority: row.Priority,
		tags: append([]string{row.IssueType}, row.Labels...), closed: row.Status == "closed",
		deferred: row.Status == "deferred" || !row.DeferUntil.IsZero(), deferredUntil: row.DeferUntil.Time,
		createdAt: row.CreatedAt.Time, updatedAt: row.UpdatedAt.Time,
	}
	i.section("", row.Description)
	i.section("Design", row.Design)
	i.section("Notes", row.Notes)
	i.section("Reason for closing", row.CloseReason)
	if !slices.Contains([]string{"open", "closed", "deferred"}, row.Status) {
		i.fact("status", row.Status)
	}
	for _, f := range []struct {
		name  string
		value any
	}{
		{"assignee", row.Assignee}, {"owner", row.Owner}, {"created by", row.CreatedBy}, {"external reference", row.ExternalRef},
		{"specification", row.SpecID}, {"awaits", row.AwaitType}, {"agent state", row.AgentState}, {"hook", row.HookBead},
		{"wisp type", row.WispType}, {"estimated minutes", row.Estimate}, {"metadata", string(row.Metadata)},
		{"started", row.StartedAt}, {"closed", row.ClosedAt}, {"due", row.DueAt}, {"deferred until", row.DeferUntil}, {"last activity", row.LastActivity},
	} {
		i.fact(f.name, f.value)
	}
	for _, c := range row.Comments {
		i.comments = append(i.comments, comment{c.Author, c.Text, c.CreatedAt.Time})
	}
	for _, d := range row.Dependencies {
		e := edge{from: row.ID, to: d.On, name: cmp.Or(d.Type, "blocks")}
		switch e.name {
		case "blocks", "blocked-by", "conditional-blocks", "waits-for":
			e.kind = blockedBy
		case "parent-child":
			e.kind = childOf
		default:
			i.fact(e.name, e.to)
		}
		i.edges = append(i.edges, e)
	}
	return i
}
