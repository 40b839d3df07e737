package web

import (
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core/task"
)

func init() {
	pages[inSpace+"/tasks/{task}"] = taskPage
	after(api.TaskAdd, func(v *visit, out api.TaskOut) outcome { return outcome{Location: v.at("tasks", out.Task.Number)} })
}

// recentSteps is how much of a task's story shows unless all is asked for.
const recentSteps = 50

type taskDetail struct {
	api.Task
	Blockers []api.Task
	Graph    graph
	Story    []step
	Thread   transcript
	Earlier  int // steps left out
}

// step is an entry in a task's history, or a post in its thread.
type step struct {
	At         time.Time
	Entry      *api.TaskEntry
	Difference []diffLine
	Post       *postView
}

func taskPage(v *visit) page {
	d := taskDetail{Task: ask(v, api.TaskGet, api.TaskGetIn{Task: v.number("task"), History: true}).Task}
	around := peek(v, api.TaskGraph, api.TaskGraphIn{Task: d.Number, Depth: 1, Limit: 13}).Tasks
	d.Graph = drawGraph(v, around, d.Number)
	for _, t := range around {
		if slices.Contains(d.WaitsFor, t.Number) {
			d.Blockers = append(d.Blockers, t.Task)
		}
	}
	for _, e := range d.History {
		d.Story = append(d.Story, step{At: e.At, Entry: &e})
	}
	if v.query("all") == "" {
		d.Earlier = max(0, len(d.Story)-recentSteps)
		d.Story = d.Story[d.Earlier:]
	}
	d.Thread = transcriptOf(v, api.PostListIn{Task: d.Number})
	for _, p := range d.Thread.Posts {
		if !slices.ContainsFunc(d.History, func(e api.TaskEntry) bool { return e.Post == p.Number }) {
			d.Story = append(d.Story, step{At: p.At, Post: &p})
		}
	}
	slices.SortStableFunc(d.Story, func(a, b step) int { return a.At.Compare(b.At) })
	for i, s := range d.Story {
		if s.Entry != nil && s.Entry.Kind == api.EntryChanged {
			d.Story[i].Difference = d.difference(s.Entry.Revision)
		}
	}
	return page{Template: "task", Title: string(api.TaskNumber(d.Number)) + " " + d.Title, Section: "tasks", Data: d}
}

// ShowsApart reports whether the entry is the result or one of its checks, which stand above the story.
func (d taskDetail) ShowsApart(e *api.TaskEntry) bool {
	return d.Result != nil && d.Result.ID == e.ID || slices.ContainsFunc(d.Checks, func(check api.TaskEntry) bool { return check.ID == e.ID })
}

// difference shows what a revision changed.
func (d taskDetail) difference(revision int64) []diffLine {
	i := slices.IndexFunc(d.Revisions, func(r api.TaskRevision) bool { return r.Revision == revision })
	if i < 1 {
		return nil
	}
	return diffLines(task.Difference(d.Revisions[i-1].TaskWords, d.Revisions[i].TaskWords))
}

// diffLine is a line of a unified diff. Its Kind is added, removed, same or hunk.
type diffLine struct{ Kind, Text string }

func diffLines(unified string) (lines []diffLine) {
	if start := strings.Index(unified, "@@"); start >= 0 {
		unified = unified[start:] // past the names of the two sides
	}
	for line := range strings.Lines(unified) {
		if kind := map[byte]string{'+': "added", '-': "removed", ' ': "same", '@': "hunk"}[line[0]]; kind != "" {
			lines = append(lines, diffLine{kind, strings.TrimSuffix(line[1:], "\n")})
		}
	}
	return lines
}
