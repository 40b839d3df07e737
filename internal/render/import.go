package render

import (
	"fmt"

	"rota/api"
)

func init() { show(api.Import, (*Text).imported) }

func (t *Text) imported(out api.ImportOut) {
	verb := "Imported"
	if out.DryRun {
		verb = "Nothing was written. It would import"
	}
	t.Heading("%s %s (%d open, %d accepted), %s and %s.", verb, plural(out.Tasks, "task"), out.Open, out.Accepted, plural(out.Edges, "prerequisite"), plural(out.Posts, "post"))
	if out.Deferred > 0 {
		t.Line("Of the open tasks, %d deferred.", out.Deferred)
	}
	if out.Existing > 0 {
		t.Line("Left alone: %s imported before.", plural(out.Existing, "row"))
	}
	some(t, "Skipped "+plural(len(out.Skipped), "row"), out.Skipped, func(r api.SkippedRow) {
		t.Row(api.Quote{Text: r.Source}, fmt.Sprint("line ", r.Line), r.Why)
	})
	some(t, "Dropped "+plural(len(out.Dropped), "edge"), out.Dropped, func(e api.DroppedEdge) {
		t.Row(api.Quote{Text: fmt.Sprintf("%s -> %s (%s)", e.From, e.To, e.Type)}, e.Why)
	})
}

// some writes the first rows of a report, if it has any.
func some[T any](t *Text, heading string, items []T, row func(T)) {
	const shown = 40
	if len(items) > 0 {
		t.Line("%s:", heading)
	}
	for _, item := range items[:min(len(items), shown)] {
		row(item)
	}
	if len(items) > shown {
		t.Line("The JSON answer lists the other %d.", len(items)-shown)
	}
}
