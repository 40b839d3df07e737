package render

import "rota/api"

func init() {
	show(api.TaskResults, func(t *Text, page api.List[api.Prerequisite]) { list(t, page, "results", t.result) })
}

func (t *Text) result(r api.Prerequisite) {
	q := r.Quote
	if r.Branch != "" {
		q.Text = r.Branch + ": " + q.Text // a branch's name is a member's text too
	}
	t.Row(q, number(r.Task), r.Commit[:min(len(r.Commit), 12)])
}

// Unmerged writes the accepted results that a checkout lacks, and those of which git cannot tell.
func (t *Text) Unmerged(pending, unknown []api.Prerequisite) {
	if len(pending) == 0 {
		t.Heading("No accepted commit waits to be merged here.")
	} else {
		t.Heading("Accepted, and not merged here:")
	}
	for _, r := range pending {
		t.result(r)
	}
	var elsewhere, uncommitted []int64
	for _, r := range unknown {
		if r.Diff != "" {
			uncommitted = append(uncommitted, r.Task)
		} else {
			elsewhere = append(elsewhere, r.Task)
		}
	}
	if len(elsewhere) > 0 {
		t.Line("On no branch here, so not fetched or else squashed: %s", latestNumbers(elsewhere))
	}
	if len(uncommitted) > 0 {
		t.Line("Finished with uncommitted changes, which `task.get` has as a patch: %s", latestNumbers(uncommitted))
	}
}

func latestNumbers(list []int64) string {
	const shown = 20
	if len(list) > shown {
		return numbers(list[len(list)-shown:]) + " and " + plural(len(list)-shown, "earlier task")
	}
	return numbers(list)
}
