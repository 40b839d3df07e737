package render

import (
	"fmt"

	"rota/api"
)

func init() {
	show(api.AskOpen, func(t *Text, out api.AskOut) {
		a := out.Ask
		t.Line("Ask %d is open until %s; the whole space can read it.", a.Number, t.when(a.ExpiresAt))
		t.recipients(out.Recipients)
		t.Then("Keep working: the answer comes to your inbox.")
	})
	moved := func(t *Text, out api.AskOut) {
		t.Line("Ask %d is %s.", out.Ask.Number, t.askState(out.Ask))
		t.recipients(out.Recipients)
		t.thread(out.Thread)
	}
	show(api.AskAnswer, moved)
	show(api.AskDecline, moved)
	show(api.AskBlock, moved)
	show(api.AskDefer, moved)
	show(api.AskFollowup, moved)
	show(api.AskCancel, moved)
	show(api.AskClose, moved)
	show(api.AskGet, func(t *Text, out api.AskOut) {
		a := out.Ask
		t.Heading("%s", phrase(fmt.Sprintf("Ask %d to %s is %s", a.Number, a.To, t.askState(a)), naming("round", int64(a.Round)),
			naming("post", a.Post), naming("task", a.Task), "helper chosen by the "+string(a.ChosenBy)))
		t.Quote("Asked", api.Quote{Byline: a.Byline, Text: a.Question})
		t.brief(a.AskBrief)
		t.Quote(naming("Latest, post", a.LastPost), a.Latest)
		t.shortened(out.Shortened)
		for _, part := range [][2]string{{"Before", a.Before}, {"After", a.After}, {"Changed", a.Changed}, {"Checked", a.Checked}} {
			t.Quote(part[0], api.Quote{Byline: a.Byline, Text: part[1]})
		}
		t.thread(out.Thread)
	})
	show(api.AskList, func(t *Text, page api.List[api.Ask]) {
		list(t, page, "asks", func(a api.Ask) {
			t.Row(api.Quote{Byline: a.Byline, Text: firstLine(a.Question)}, fmt.Sprint(a.Number), t.cell(t.askState(a)), "to "+a.To)
		})
	})
}

func (t *Text) askState(a api.Ask) string {
	switch {
	case a.BlockedOn != "":
		return "blocked on " + a.BlockedOn
	case !a.ResumesAt.IsZero():
		return "deferred until " + t.when(a.ResumesAt)
	case a.Outcome != "":
		return "closed as " + words(a.Outcome)
	}
	return string(a.State)
}
