package render

import (
	"cmp"
	"strconv"
	"strings"

	"rota/api"
)

// Notice writes a notice for its recipient: the sender first, and last that it permits nothing.
func (t *Text) Notice(n *api.Notice) {
	sender, author := "rota", api.Byline{Author: n.From, AuthorKind: n.FromKind}
	if n.From != "" {
		sender = n.From + " (" + string(n.FromKind) + ")"
	}
	grant, nextGate := "none", "none"
	if n.Grant != nil {
		grant = strconv.FormatInt(*n.Grant, 10)
	}
	if n.NextGate != 0 {
		nextGate = strconv.FormatInt(n.NextGate, 10)
	}
	t.Heading("Notice %d from %s: %s %s", n.ID, sender, n.Work, n.Event)
	t.Line("Record: %s. Evidence: %s. State observed: %s. Grant: %s.", n.Record, cmp.Or(strings.Join(n.Evidence, " "), "none"), n.State, grant)
	t.Quote("To verify, as written", api.Quote{Byline: author, Text: n.Verify})
	switch n.Event {
	case api.EventGateCleared:
		t.Quote("Cleared condition", n.Condition)
		t.Line("Next gate: %s.", nextGate)
	case api.EventGateRemainsBlocked:
		t.Quote("Remaining condition", n.Condition)
		t.Line("Owner: %s. Next gate: %s. No action until %s.", n.Owner, nextGate, "it clears")
	}
	t.Line("%s", api.PermitsNothing)
}

func (t *Text) noticeReceipts(receipts []api.NoticeReceipt) {
	for _, r := range receipts {
		t.noticeReceipt(r)
	}
}

func (t *Text) noticeReceipt(r api.NoticeReceipt) {
	outcome := string(r.Outcome)
	if r.Why != "" {
		outcome += " (" + r.Why + ")"
	}
	t.Line("Notice %d, %s to %s: %s.", r.ID, r.Event, r.To, outcome)
}
