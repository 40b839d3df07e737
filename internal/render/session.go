package render

import (
	"strings"

	"rota/api"
)

func init() {
	show(api.SessionList, func(t *Text, page api.List[api.Session]) { list(t, page, "live sessions", t.sessionRow) })
	show(api.SessionSet, func(t *Text, out api.SessionOut) { t.sessionRow(out.Session) })
	show(api.SessionReport, func(t *Text, out api.SessionAnswer) {
		if out.Briefing != nil {
			t.Status(*out.Briefing)
		}
		t.Reserved(out.Reserved)
		t.Delivery(out.Mail)
	})
	show(api.SessionPeek, func(t *Text, out api.SessionPeekOut) { t.Line("Worth reporting: %t.", out.Report) })
	show(api.SessionBeat, func(t *Text, out api.SessionBeatOut) { t.Line("Beat every %s.", out.Every) })
	show(api.SessionWait, (*Text).Waited)
}

func (t *Text) sessionRow(s api.Session) {
	delivery := "no hook has fired"
	if s.Receives {
		delivery = "mail: " + words(s.Reach)
	}
	place := api.Quote{Byline: api.Byline{Author: s.Handle, AuthorKind: api.Agent}, Text: strings.TrimSpace(s.Host + ":" + s.Dir + " " + s.Branch)}
	if s.Workplace == (api.Workplace{}) {
		place.Text = ""
	}
	t.Row(place, s.Handle, s.Harness, string(s.Presence), t.cell(delivery), t.cell("notices: "+string(s.Inbound)), "seen "+t.when(s.SeenAt))
}
