package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.ServerGet, func(t *Text, s api.ServerOut) {
		t.Line("rota %s on %s at %s, since %s.", s.Version, s.Database, s.URL, t.when(s.StartedAt))
	})
	show(api.ServerStop, func(t *Text, s api.ServerOut) { t.Line("The server at %s is stopping.", s.URL) })
	show(api.ServerMetrics, func(t *Text, out api.MetricsOut) {
		for line := range strings.SplitSeq(strings.TrimSpace(out.Text), "\n") {
			t.Line("%s", line)
		}
	})
	show(api.EventList, func(t *Text, page api.List[api.Event]) {
		list(t, page, "events", func(e api.Event) { t.Row(api.Quote{}, fmt.Sprint(e.Seq), t.when(e.At), e.Type, e.Subject, e.Actor) })
	})
}
