package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/post"
	"rota/internal/core/task"
)

// The limits of a task, which an import meets by moving text, never by losing it.
const (
	maxTitle     = 500
	maxBody      = 64 << 10
	maxCriterion = 2000
	maxTags      = 32
	maxTag       = 100
	maxSource    = 200
)

// Import adds the rows that no earlier import brought, all or none.
func Import(c *core.Call, in *api.ImportIn) (api.ImportOut, error) {
	e, err := read(in.Content)
	if err != nil {
		return api.ImportOut{}, err
	}
	out := api.ImportOut{Skipped: e.skipped, DryRun: in.DryRun}
	tasks := e.importedBefore(c)
	drafts := map[string]*task.Imported{}
	var ordered []*task.Imported
	for _, i := range e.issues {
		if tasks[i.source] != nil {
			out.Existing++
			continue
		}
		draft, err := i.draft(c, len(ordered))
		if err != nil {
			return out, err
		}
		ordered, drafts[i.source], tasks[i.source] = append(ordered, draft), draft, draft.Task
	}

	var after map[string][]string
	after, out.Dropped = order(e.issues,
		func(source string) bool { return drafts[source] != nil },
		func(source string) bool { return tasks[source] != nil && tasks[source].State != api.TaskDeleted })
	for _, draft := range ordered {
		for _, source := range after[draft.Source] {
			draft.Follow(tasks[source])
		}
		out.Edges += len(draft.After)
		switch {
		case draft.Closed():
			out.Accepted++
		case draft.Deferred:
			out.Deferred++
		}
	}
	out.Tasks, out.Open = len(ordered), len(ordered)-out.Accepted
	if err := task.CheckRoom(c, out.Open); err != nil {
		return out, err
	}
	if !in.DryRun {
		task.CreateImported(c, ordered)
	}
	return out, e.remember(c, &out)
}

// importedBefore finds the tasks that the export's rows and edges name.
func (e *export) importedBefore(c *core.Call) map[string]*task.Task {
	var sources []string
	for _, i := range e.issues {
		sources = append(sources, i.source, i.alias)
		for _, edge := range i.edges {
			sources = append(sources, edge.from, edge.to)
		}
	}
	tasks := task.BySources(c, slices.DeleteFunc(sources, func(s string) bool { return s == "" || strings.Contains(s, "\x00") }))
	for _, i := range e.issues {
		if same := tasks[i.alias]; tasks[i.source] == nil && same != nil && same.Title == i.title {
			tasks[i.source] = same
		}
	}
	return tasks
}

// remember posts the memories that are new.
func (e *export) remember(c *core.Call, out *api.ImportOut) error {
	for _, m := range e.memories {
		if strings.Contains(m.key+m.value, "\x00") || len(m.value) > maxBody || len(m.key) > maxTitle {
			return badRow(m.line, "the memory holds a NUL character, or is longer than a post can be")
		}
		mark := fmt.Sprintf("imported/%x", sha256.Sum256([]byte(m.key+"\x00"+m.value)))
		if c.Count(mark) > 0 {
			out.Existing++
			continue
		}
		if out.Posts++; !out.DryRun {
			c.Bump(mark, 1)
			post.Add(c, api.Post{Kind: api.PostObservation, Channel: "general", Title: m.key, Body: cmp.Or(m.value, m.key)})
		}
	}
	return nil
}

func (i *issue) draft(c *core.Call, offset int) (*task.Imported, error) {
	t := &task.Imported{Task: task.Draft(c, offset)}
	t.Source, t.Priority = i.source, *cmp.Or(i.priority, &t.Priority)
	t.CreatedAt = cmp.Or(i.createdAt, c.Now)
	t.UpdatedAt = cmp.Or(i.updatedAt, t.CreatedAt)
	if i.closed {
		t.State, t.Review = api.TaskAccepted, api.ReviewImported
	} else if i.deferred && (i.deferredUntil.IsZero() || i.deferredUntil.After(c.Now)) {
		t.Deferred, t.DeferredUntil = true, i.deferredUntil
	}
	overflow := i.fit(&t.TaskWords)
	if overflow != "" {
		i.comments = slices.Insert(i.comments, 0, comment{text: "The body goes on:\n" + overflow, at: t.CreatedAt})
	}
	texts := slices.Concat([]string{t.Source, t.Title, t.Body}, t.Criteria, t.Tags)
	for _, cm := range i.comments {
		if cm.author != "" {
			cm.text = cm.author + " wrote:\n" + cm.text
		}
		t.Comments, texts = append(t.Comments, api.TaskEntry{At: cm.at, Quote: api.Quote{Text: cm.text}}), append(texts, cm.text)
	}
	switch {
	case strings.TrimSpace(t.Title) == "":
		return nil, badRow(i.line, "it has no title")
	case t.Priority < 0 || t.Priority > 4:
		return nil, badRow(i.line, "its priority is %d, not 0 to 4", t.Priority)
	case len(t.Source) > maxSource:
		return nil, badRow(i.line, "its id is longer than %d bytes", maxSource)
	case slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "\x00") }):
		return nil, badRow(i.line, "it holds a NUL character")
	}
	return t, nil
}

// fit fills in a task's words. What is too long for its field goes in the body,
// and what is too long for the body is returned.
func (i *issue) fit(w *api.TaskWords) (overflow string) {
	if w.Title = i.title; utf8.RuneCountInString(i.title) > maxTitle {
		w.Title = string([]rune(i.title)[:maxTitle-1]) + "…"
		i.section("Title", i.title)
	}
	if utf8.RuneCountInString(i.criteria) > maxCriterion {
		i.section("Acceptance criteria", i.criteria)
	} else if strings.TrimSpace(i.criteria) != "" {
		w.Criteria = []string{i.criteria}
	}
	for _, tag := range i.tags {
		switch {
		case strings.TrimSpace(tag) == "" || slices.Contains(w.Tags, tag):
		case len(w.Tags) == maxTags || utf8.RuneCountInString(tag) > maxTag:
			i.fact("label", tag)
		default:
			w.Tags = append(w.Tags, tag)
		}
	}
	i.section("Before the import", strings.Join(i.facts, "\n"))
	body := strings.Join(i.sections, "\n\n")
	w.Body = core.Cut(body, maxBody)
	return body[len(w.Body):]
}
