package dispatch_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "rota/internal/rotatest"
)

// growing are the tables that grow with a space's history.
const growing = `tasks|task_\w+|posts|fingerprints|inbox|asks|events|replays|attachments|doc_versions|doc_bodies|citations|notices|runs|counters`

// readsEverything matches a step that reads a whole table, or all of one space's
// part of it. Reading all of a partial index is what such an index is for.
var readsEverything = regexp.MustCompile(`^SCAN (\w+)$|^SEARCH (\w+) USING (?:PRIMARY KEY|(?:COVERING )?INDEX sqlite_autoindex\w+) \(space=\?\)`)

// excused are parts of statements that read one end of a key, or are in no agent's loop.
var excused = []string{
	"ORDER BY seq DESC LIMIT 1", "SELECT MAX(",
	"FROM posts WHERE author = ?", // a rare filter, not worth an index on every send
	// Erasing text.
	"UPDATE events SET salt", "UPDATE inbox SET text = ''", "UPDATE replays SET answer", "WHERE space = ? AND handle = ? AND held = 1",
}

func TestNoHotQueryScansATable(t *testing.T) {
	t.Parallel()
	m := newMonkey(NewTeam(t, "sqlite"))
	m.play(t, 3, 40*len(m.ops))
	plans, err := m.team.Server.QueryPlans(t.Context())
	Must(t, err)
	Equal(t, len(plans) > 200, true)
	for _, sql := range slices.Sorted(maps.Keys(plans)) {
		oneLine := strings.Join(strings.Fields(sql), " ")
		for _, step := range plans[sql] {
			names := readsEverything.FindStringSubmatch(step)
			if names == nil || slices.ContainsFunc(excused, func(part string) bool { return strings.Contains(oneLine, part) }) {
				continue
			}
			if name := names[1] + names[2]; regexp.MustCompile(`^(`+growing+`)$`).MatchString(name) || regexp.MustCompile(`\b(`+growing+`) `+name+`\b`).MatchString(oneLine) {
				t.Errorf("%s\n\tin …%s", step, oneLine[max(0, len(oneLine)-170):])
			}
		}
	}
}
