package importer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func fixture(t *testing.T, name string) api.ImportIn {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	Must(t, err)
	return api.ImportIn{Content: string(content)}
}

func bySource(m *Member) map[string]api.Task {
	tasks := map[string]api.Task{}
	for _, task := range Do(m, api.TaskList, api.TaskListIn{}).Items {
		tasks[task.Source] = m.Task(task.Number)
	}
	return tasks
}

func TestABeadsExportKeepsItsTextAndItsOrder(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		in := fixture(t, "beads.jsonl")
		want := api.ImportOut{
			Tasks: 8, Open: 7, Deferred: 1, Accepted: 1, Posts: 1, Edges: 7,
			Skipped: []api.SkippedRow{{Line: 1, Why: "schema"}, {Line: 9, Source: "s-gone", Why: "tombstone"}},
			Dropped: []api.DroppedEdge{
				{From: "s-ui", To: "s-gone", Type: "blocks", Why: "missing id"},
				{From: "s-pong", To: "s-ping", Type: "waits-for", Why: "it would close a loop"},
			},
		}
		before := team.Events()
		in.DryRun, want.DryRun = true, true
		Equal(t, Do(team.Owner, api.Import, in), want)
		Equal(t, team.Events(), before)
		in.DryRun, want.DryRun = false, false
		Equal(t, Do(team.Owner, api.Import, in), want)

		tasks := bySource(team.Owner)
		design, epic, schema, ui := tasks["s-design"], tasks["s-epic"], tasks["s-epic.1"], tasks["s-ui"]
		Equal(t, epic.WaitsFor, []int64{design.Number, ui.Number})
		Equal(t, ui.WaitsFor, []int64{design.Number})
		Equal(t, schema.Review, api.ReviewImported)
		Equal(t, schema.Criteria, []string{"The migration runs"})
		Equal(t, schema.Tags, []string{"task", "db"})
		Equal(t, schema.Assignee, "")
		Equal(t, schema.CreatedAt, time.Date(2026, 3, 1, 17, 0, 0, 123456000, time.UTC))
		Contains(t, schema.Body, "Add the users table", "One row a user", "Mind the index", "Merged", "assignee: agent-1", "discovered-from: s-design")
		Equal(t, schema.Notes[1].Text, "agent-2 wrote:\nLooks right")
		Equal(t, tasks["s-later"].DeferredUntil, time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))
		Equal(t, Do(team.Owner, api.Search, api.SearchIn{Q: "s-epic.1"}).Items[0].Number, schema.Number)
		Equal(t, Do(team.Owner, api.PostGet, api.PostGetIn{Post: 1}).Post.Body, "Run the linter first")
	})
}

func TestImportingAnOldExportAgainReopensNothing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		in := fixture(t, "beads.jsonl")
		Do(team.Owner, api.Import, in)
		design := bySource(team.Owner)["s-design"].Number
		team.Agent("a", api.Writer).Finish(design)
		team.Owner.Confirm(design)

		before := team.Events()
		again := Do(team.Owner, api.Import, in)
		Equal(t, []int{again.Tasks, again.Posts, again.Existing, len(again.Dropped)}, []int{0, 0, 9, 0})
		Equal(t, team.Events(), before)
		Equal(t, team.Owner.Task(design).State, api.TaskAccepted)

		Do(team.Owner, api.Import, api.ImportIn{Content: `{"id":"s-new","title":"New","dependencies":[{"depends_on_id":"s-ui","type":"blocks"}]}`})
		tasks := bySource(team.Owner)
		Equal(t, tasks["s-new"].WaitsFor, []int64{tasks["s-ui"].Number})
	})
}

func TestAGitHubExport(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		out := Do(team.Owner, api.Import, fixture(t, "github.json"))
		Equal(t, []int{out.Tasks, out.Open, out.Edges, len(out.Dropped)}, []int{3, 2, 3, 1})
		tasks := bySource(team.Owner)
		crash := tasks["acme/shop#7"]
		Equal(t, crash.Tags, []string{"bug", "good first issue"})
		Equal(t, crash.Notes[0].Text, "bot-b wrote:\nSeen on 1.2 too")
		Contains(t, crash.Body, "An empty cart panics.", "assignee: bot-a", "milestone: 1.3")
		Equal(t, tasks["acme/shop#9"].WaitsFor, []int64{crash.Number})
		Equal(t, tasks["acme/shop#3"].State, api.TaskAccepted)
	})
}

func TestTextThatIsTooLongMovesAndIsNotLost(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		title, body := strings.Repeat("é", 600), strings.Repeat("é", 40_000)
		Do(team.Owner, api.Import, api.ImportIn{Content: fmt.Sprintf(`[{"number":1,"title":%q,"body":%q}]`, title, body)})
		task := team.Owner.Task(1)
		Contains(t, task.Body+strings.TrimPrefix(task.Notes[0].Text, "The body goes on:\n"), body, title)
	})
}

func TestABadLineImportsNothingAndIsNamed(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		before := team.Events()
		for line, cause := range map[string]string{
			`{"id":"b","title":"Cut off`:                     "not valid JSON",
			`<<<<<<< HEAD`:                                   "not valid JSON",
			`{"id":"b"}`:                                     "no title",
			`{"title":"No id"}`:                              "neither",
			`{"id":"b","title":"T","priority":9}`:            "priority",
			`{"id":"b","title":"T","priority":"high"}`:       `"priority"`,
			`{"id":"b","title":"T","created_at":"Tuesday"}`:  `"created_at"`,
			`{"id":"b","title":"T","description":"a\u0000"}`: "NUL",
			`12`: "not a JSON object",
		} {
			refusal := Refused(team.Owner, api.Import, api.ImportIn{Content: "{\"id\":\"a\",\"title\":\"Fine\"}\n\n" + line}, api.Invalid)
			Contains(t, refusal.Message, "line 3", cause)
		}
		Equal(t, team.Events(), before)
	})
}
