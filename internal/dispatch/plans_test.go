package dispatch_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "rota/internal/rotatest"
	"rota/internal/server"
	"rota/internal/store"
)

// growing are the tables that grow with a space's history.
var growing = regexp.MustCompile(`^(tasks|task_\w+|posts|fingerprints|conversations|inbox|asks|events|checkpoints|replays|attachments|doc_versions|doc_bodies|` +
	`citations|gates|grants|notices|runs|pushes|forge_deliveries|counters)$`)

// broad are the columns of which one value may match most of a table.
var broad = []string{"space", "state", "ready", "kind", "archived", "channel", "tag", "outcome"}

// excused are parts of statements that may read much, with why.
var excused = map[string]string{
	"UPDATE replays SET answer":                           "erasing is rare, and a server keeps a bounded number",
	"DELETE FROM replays WHERE at <= ?":                   "its caller bounds the time",
	"FROM events WHERE space = ? AND seq >= ?":            "it starts at the last checkpoint",
	"SELECT hash FROM events WHERE space = ? AND seq > ?": "it starts at the last checkpoint",
	"FROM grants WHERE space = ? AND issued_by = ?":       "only a person's removal reads them",
	"FROM runs WHERE started_at >= ?":                     "it sums a period",
	"name >= ? AND name < ?":                              "it sums a period",
	"state = 'open' AND owner = ?":                        "it reads the open gates",
	"FROM conversations WHERE archived = 1":               "it counts the archived ones",
	"AND confirmations >= ? ORDER BY number":              "a new review setting applies to every unchecked result",
}

// scans reports whether a statement may read a part of a table that has no bound.
func scans(sql string, plan store.Plan, r store.Read) bool {
	stopsEarly := !plan.Sorts && (strings.Contains(sql, "LIMIT") || strings.Contains(sql, "SELECT MAX(") || strings.Contains(sql, "SELECT MIN("))
	narrow := slices.ContainsFunc(r.Equal, func(column string) bool { return !slices.Contains(broad, column) })
	workUnderWay := r.Partial && r.Table != "posts"
	return growing.MatchString(r.Table) && !r.Small && !narrow && !workUnderWay && !stopsEarly
}

// The tour also fails if some operation has no call that succeeds.
func TestNoQueryScansATable(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, func(c *server.Config) { c.WebhookAllow = []string{"127.0.0.1/32"} })
		tour := Tour{History: History{Rows: 2000, Agents: 30}, OwnerToken: team.Owner.Token, Space: SpaceName, Via: team.Server.Dispatcher.Do}
		Must(t, tour.Live(tour.Via, tour.OwnerToken, SpaceName, team.Advance))
		Must(t, tour.Round())
		plans, err := team.Server.QueryPlans(t.Context())
		Must(t, err)
		Equal(t, len(plans) > 250, true)
		for _, sql := range slices.Sorted(maps.Keys(plans)) {
			oneLine := strings.Join(strings.Fields(sql), " ")
			if slices.ContainsFunc(slices.Collect(maps.Keys(excused)), func(part string) bool { return strings.Contains(oneLine, part) }) {
				continue
			}
			if db != "sqlite" && strings.Contains(sql, "state = 'done'") {
				continue // its statistics tell PostgreSQL whether these are few enough to sort
			}
			for _, r := range plans[sql].Reads {
				if scans(sql, plans[sql], r) {
					t.Errorf("%+v\n\tin …%s", r, oneLine[max(0, len(oneLine)-200):])
				}
			}
		}
	})
}
