package task

import (
	"fmt"
	"strings"

	"rota/api"
	"rota/internal/core"
)

// Difference shows what changed between two revisions, as the hunks of a
// unified diff. It is empty if they say the same.
func Difference(before, after api.TaskWords) string {
	diff := core.Diff("before", plain(before), "after", plain(after))
	return strings.TrimSuffix(strings.TrimPrefix(diff, "--- before\n+++ after\n"), "\n")
}

func plain(w api.TaskWords) string {
	var b strings.Builder
	fmt.Fprintf(&b, "title: %s\npriority: %d\n", w.Title, w.Priority)
	lines(&b, "criterion", w.Criteria)
	lines(&b, "tag", w.Tags)
	lines(&b, "after", w.After)
	lines(&b, "gate", w.Gates)
	lines(&b, "path", w.Paths)
	lines(&b, "independent of", w.IndependentOf)
	if w.Assignee != "" {
		fmt.Fprintf(&b, "assignee: %s\n", w.Assignee)
	}
	if w.Body != "" {
		fmt.Fprintf(&b, "body:\n%s\n", w.Body)
	}
	return b.String()
}

func lines[T any](b *strings.Builder, label string, values []T) {
	for _, v := range values {
		fmt.Fprintf(b, "%s: %v\n", label, v)
	}
}
