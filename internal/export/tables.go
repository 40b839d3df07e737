package export

import (
	"slices"
	"strings"

	"rota/internal/core"
	"rota/internal/store"
)

// leftOut names the tables that an export does not hold, and why. Every other
// table that belongs to a space is exported as the schema describes it.
var leftOut = map[string]string{
	"format_versions": "the server's own",
	"server":          "the server's own",
	"restores":        "the server's own",
	"signing_key":     "secret",
	"tokens":          "secret",
	"spaces":          "in the header",
	"identities":      "in records of their own",
	"invites":         "links lead to the server that made them",
	"replays":         "answers that only their callers may read",

	"webhooks":         "secret",
	"forges":           "secret",
	"subscriptions":    "their webhooks stay behind",
	"webhook_attempts": "their webhooks stay behind",
	"runners":          "presence on this server",
	"push_marks":       "places of waits on this server",
}

// exported describes the tables that an export holds, the journal's first.
func exported() ([]store.Table, error) {
	all, err := store.Tables()
	tables := slices.DeleteFunc(slices.Clone(all), func(t store.Table) bool { return leftOut[t.Name] != "" || !fit(t) })
	rank := func(t store.Table) int { return -slices.Index([]string{tableCheckpoints, tableEvents}, t.Name) }
	slices.SortStableFunc(tables, func(a, b store.Table) int { return rank(a) - rank(b) })
	return tables, err
}

// fit reports whether a table can be exported with no thought of its own: it
// belongs to a space, and no column looks like a credential.
func fit(t store.Table) bool {
	return t.Columns[0] == "space" && t.Key[0] == "space" && !slices.ContainsFunc(t.Columns, func(column string) bool {
		return strings.Contains(column, "secret") || strings.HasSuffix(column, "token") || strings.Contains(column, "password")
	})
}

// readable is the condition on the rows of a table that the caller may take.
// The server's owner takes all, as a backup would.
func readable(c *core.Call, table string) (condition string, args []any) {
	if c.Caller.ServerOwner {
		return "1 = 1", nil
	}
	switch table {
	case "inbox":
		return "handle = ?", []any{c.Me()}
	case "counters":
		return "substr(name, 1, 6) <> 'inbox/' OR name = ?", []any{"inbox/" + c.Me()}
	}
	return "1 = 1", nil
}
