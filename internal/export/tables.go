package export

import (
	"slices"
	"strings"
	"time"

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
	"browser_links":    "secret",
	"presence":         "presence on this server",
	"session_keys":     "sessions end with their server",
	"runners":          "presence on this server",
	"push_marks":       "places of waits on this server",
}

// exported describes the tables that an export holds, the journal's first.
func exported() ([]store.Table, error) {
	all, err := store.Tables()
	tables := slices.DeleteFunc(slices.Clone(all), func(t store.Table) bool { return leftOut[t.Name] != "" || !fit(t) })
	rank := func(t store.Table) int {
		return -slices.Index([]string{tableVersions, tableCheckpoints, tableEvents}, t.Name)
	}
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

// readable is the condition on the rows of a table that the caller may take. Of
// others' inboxes those are the receipts of posts, which any reader sees. The
// server's owner takes all, as a backup would. A restore counts inboxes anew.
func readable(c *core.Call, table string) (condition string, args []any) {
	switch {
	case table == "counters":
		return "substr(name, 1, 6) <> 'inbox/' AND name <> 'sessions'", nil
	case table == "inbox" && !c.Caller.ServerOwner:
		return "handle = ? OR post > 0", []any{c.Me()}
	}
	return "1 = 1", nil
}

// detach takes out of a row what holds only on this server.
func detach(c *core.Call, table string, row map[string]any) {
	switch table {
	case "sessions": // each is gone, and where it ran is nobody's business
		row["deadline"], row["lineage"], row["machine"], row["place"] = 0, "", "", ""
	case "reservations":
		if deadline := row["deadline"].(int64); deadline > 0 {
			row["deadline"] = c.WallTime(time.UnixMicro(deadline)).UnixMicro()
		}
	}
}

// attach puts restored deadlines on this server's clock, which stops while it is down.
func attach(c *core.Call) {
	c.Exec(`UPDATE reservations SET deadline = deadline - ? WHERE space = ? AND deadline > 0`, c.Info.DowntimeSeen.Microseconds(), c.Space)
	c.DueBy(c.Now) // a sweep finds the timers that were running
}
