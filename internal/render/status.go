package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() { show(api.Status, (*Text).Status) }

// Status writes what restores a caller that has lost its context.
func (t *Text) Status(out api.StatusOut) {
	t.Heading("You are %s, %s in the space %s.", who(out.You.Identity), out.You.Role, out.Space)
	t.terms(&out.Terms)
	n := out.Tasks
	var counts []string
	for _, c := range []struct {
		n     int64
		label string
	}{{n.Ready, "ready"}, {n.Open - n.Ready, "waiting"}, {n.Claimed, "claimed"}, {n.Done, "to check"}, {n.Accepted, "accepted"}} {
		if c.n > 0 {
			counts = append(counts, fmt.Sprint(c.n, " ", c.label))
		}
	}
	if len(counts) > 0 {
		t.Line("Tasks: %s.", strings.Join(counts, ", "))
	}
	for _, task := range out.Holding {
		t.taskRow(task)
	}
	const mostAsks = 5
	for _, a := range out.Owes[:min(len(out.Owes), mostAsks)] {
		t.Row(api.Quote{Byline: a.Byline, Text: a.Question}, "You owe ask", fmt.Sprint(a.Number), t.cell(string(a.State)))
	}
	for _, a := range out.Awaits[:min(len(out.Awaits), mostAsks)] {
		t.Line("Your ask %d to %s is %s.", a.Number, a.To, a.State)
	}
	if max(len(out.Owes), len(out.Awaits)) > mostAsks {
		t.Line("There are more asks; `ask.list` shows them.")
	}
	if out.Dossier != 0 {
		t.Line("Your saved state: %s", t.Call(api.PostGet.Spec, "post", out.Dossier))
	}
	if out.Paused {
		t.Line("The space is paused: nobody is woken.")
	}
	if out.Runner != nil {
		t.Runner(*out.Runner)
	}
	for _, note := range out.Notes {
		t.Row(note.Quote, t.nameCalls(note.Line))
	}
	t.Then("%s", out.Next)
}
