package render_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/render"
)

// A task's own words come whole. All that gathers around them is bounded.
func TestWhatGathersAroundAJobIsBounded(t *testing.T) {
	said := func(n int) api.Quote {
		return api.Quote{Byline: api.Byline{Author: "peer", AuthorKind: api.Agent}, Text: strings.Repeat("x", n)}
	}
	job := func(notes []api.TaskEntry, prerequisites []api.Prerequisite) api.NextOut {
		task := &api.Task{Number: 300, Notes: notes, TaskWords: api.TaskWords{Title: "Parser"}}
		for i := range prerequisites {
			prerequisites[i].Task, task.After = int64(i+1), append(task.After, int64(i+1))
		}
		return api.NextOut{Job: api.JobWork, Task: task, Terms: &api.Terms{}, Prerequisites: prerequisites}
	}
	rejection := api.TaskEntry{Kind: api.EntryRejected, Quote: said(2000)}
	ask := api.Ask{Question: said(160).Text, To: "peer"}
	for name, c := range map[string]struct {
		op    *api.Spec
		out   any
		most  int
		shows string
	}{
		"a first job":   {api.Next.Spec, job(nil, nil), 350, "| Parser"},
		"a patch":       {api.Next.Spec, job(nil, []api.Prerequisite{{Diff: "d"}}), 450, "not all committed"},
		"drift":         {api.Next.Spec, job(nil, []api.Prerequisite{{Drifted: true}}), 400, "evidence drifted"},
		"prerequisites": {api.Next.Spec, job(nil, slices.Repeat([]api.Prerequisite{{Quote: said(160)}}, 256)), 4200, "244 more"},
		"progress":      {api.Next.Spec, job(slices.Repeat([]api.TaskEntry{{Kind: api.EntryProgress, Quote: said(2000)}}, 10), nil), 4200, "task.get"},
		"rejections":    {api.Next.Spec, job(slices.Repeat([]api.TaskEntry{{Kind: api.EntryResult, Quote: said(64_000)}, rejection}, 5), nil), 4200, rejection.Text},
		"asks":          {api.Status.Spec, api.StatusOut{Owes: slices.Repeat([]api.Ask{ask}, 20), Awaits: slices.Repeat([]api.Ask{ask}, 20)}, 1400, "ask.list"},
	} {
		text := render.Text{Style: render.Style{MCP: true}}
		encoded, _ := json.Marshal(c.out)
		if err := text.Answer(c.op, encoded); err != nil {
			t.Fatal(err)
		}
		if got := text.String(); len(got) > c.most || !strings.Contains(got, c.shows) {
			t.Errorf("%s: %d bytes, want at most %d that show %.40q:\n%.1000s", name, len(got), c.most, c.shows, got)
		}
	}
}

func TestARefusalQuotesOnlyTheStartOfALongText(t *testing.T) {
	var text render.Text
	text.Error(api.Errorf(api.TaskChanged, "task 1 has changed").With("quote", api.Quote{Text: strings.Repeat("é", 64_000)}).WithFix("Read it."))
	if got := text.String(); len(got) > 4200 || !strings.Contains(got, "cut here") || !strings.Contains(got, "Fix:") {
		t.Errorf("%d bytes:\n%.300s", len(got), got)
	}
}
