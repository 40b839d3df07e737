package notice

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/task"
	"rota/internal/store"
)

// claim is a checked statement about a record, ready to go to anyone.
type claim struct {
	reading
	event     api.NoticeEvent
	work      string   // default the record
	shownOn   string   // default the record
	more      []string // evidence besides the record's
	grant     int64    // to name, if it covers the recipient
	verify    string
	remaining string
	until     time.Time
	untilText string         // as given, since a duration is another time on every repeat
	concerned []*task.Task   // the tasks that wait on the record
	freed     *api.InboxItem // the mail about a freed path that the notice stands in for
}

// Send checks a claim against the record, then for what it points to, and sends it.
func Send(c *core.Call, in *api.NoticeSendIn) (out api.NoticeOut, err error) {
	if _, err := member.Get(c, in.To); err != nil {
		return out, err
	}
	cl := claim{event: in.Event, grant: in.Grant, verify: strings.TrimSpace(in.Verify)}
	var here bool
	if cl.work, here = unqualify(c, in.Work); !here {
		return out, denied("work is not in this space").With("field", "work")
	}
	if cl.reading, err = found(c, in.Event, cl.work, in.To); err != nil {
		return out, err
	}
	for _, locator := range in.Evidence {
		local, _ := unqualify(c, locator)
		if _, err := evidence.Parse(local); err != nil {
			return out, err
		}
		cl.more = append(cl.more, local)
	}
	if locator := firstUnreadable(c, in.Evidence, cl.evidence); locator != "" {
		return out, denied("evidence names %q, which the recipient cannot read in this space", locator).With("field", "evidence")
	}
	if in.Grant != 0 {
		_, err = gate.LoadGrant(c, in.Grant)
	}
	if err := cmp.Or(err, checkLine(c, "verify", cl.verify, cl.evidence), checkAsker(c, in.AskedBy)); err != nil {
		return out, err
	}
	cl.concerned = cl.waiting(c)
	n := cl.send(c, in.To)
	if n.Outcome == api.NoticeTargetUnavailable && !n.Repeat {
		cl.report(c, in.AskedBy)
	}
	return api.NoticeOut{Notice: n.Notice}, nil
}

// waiting loads the unclosed tasks that a record holds back.
func (r reading) waiting(c *core.Call) []*task.Task {
	switch {
	case r.gate != nil:
		return task.Gated(c, r.gate.Number)
	case r.task != nil:
		return r.task.Dependants(c)
	}
	return nil
}

func checkAsker(c *core.Call, asked api.AskedBy) error {
	if asked.Person == "" {
		return nil
	}
	m, err := member.Get(c, asked.Person)
	if err == nil && m.Kind != api.Person {
		return api.Errorf(api.Invalid, "asked_by names %s, which is an agent", m.Handle).
			WithFix("Name the person who asked, or leave it out.").With("field", "asked_by")
	}
	return err
}

// report gives the person who asked for a check the result that no session could take.
func (cl *claim) report(c *core.Call, asked api.AskedBy) {
	state, _ := cl.observed(c, cl.event)
	inbox.Tell(c, asked.Person, cl.about(api.ReasonGateReport,
		c.Say(strings.TrimSpace(fmt.Sprintf("%s: %s is %s. No live session could be told.\n%s%s", cl.event, cl.record, state, cl.remaining, cl.verify)))))
}

// about is an inbox item on the record.
func (r reading) about(reason api.Reason, words api.Quote) api.InboxItem {
	item := api.InboxItem{Reason: reason, Quote: words}
	if r.gate != nil {
		item.Gate = r.gate.Number
	} else if r.task != nil {
		item.Task = r.task.Number
	}
	return item
}

// envelope fills in a notice from the records and the caller's token.
func (cl *claim) envelope(c *core.Call, to string) *notice {
	n := &notice{Notice: api.Notice{
		NoticeReceipt: api.NoticeReceipt{From: c.Me(), To: to, Event: cl.event, SentAt: c.Now},
		FromKind:      c.Caller.Kind, Work: c.Info.Name + "/" + cmp.Or(cl.work, cl.record), Record: cl.record,
		Evidence: slices.Clone(cl.evidence), Verify: cl.verify, ExpiresAt: c.Now.Add(lifetime), Authority: api.PermitsNothing,
	}}
	for _, locator := range cl.more {
		if !slices.Contains(n.Evidence, locator) {
			n.Evidence = append(n.Evidence, locator)
		}
	}
	n.State, n.basis.Mark = cl.observed(c, cl.event)
	n.basis.Paths = reservedBy(c, to)
	for _, t := range cl.concerned {
		if string(t.Holder) == to {
			n.basis.Claims = append(n.basis.Claims, t.Number)
		}
		for _, next := range t.WaitsForGates {
			if t.Worker() == to && (cl.gate == nil || next != cl.gate.Number) {
				n.NextGate = cmp.Or(n.NextGate, next)
			}
		}
	}
	if g := cl.gate; g != nil {
		n.Condition = api.Quote{Byline: g.Byline, Text: core.Headline(g.Title)}
		for _, grant := range gate.Covering(c, g.Number, to) {
			if n.Grant == nil || *n.Grant != cl.grant {
				n.Grant = &grant.Number
			}
		}
	}
	if n.basis.Instead = cl.freed; cl.freed != nil {
		n.Condition = cl.freed.Quote
	}
	if cl.event == api.EventGateRemainsBlocked {
		n.Owner, n.NoActionUntil = cl.gate.Owner, cl.until
		if cl.remaining != "" {
			n.Remaining = c.Say(cl.remaining)
		}
	}
	return n
}

// send makes one notice and records what became of it.
func (cl *claim) send(c *core.Call, to string) *notice {
	n := cl.envelope(c, to)
	target := findTarget(c, to)
	digest := hex.EncodeToString(journal.Digest(nil, append(slices.Clone(n.Evidence),
		fmt.Sprint(n.From, " ", to, " ", n.Event, " ", n.Work, " ", n.NextGate, " ", *cmp.Or(n.Grant, new(int64)), " ", target),
		n.Record, n.State, n.basis.Mark, cl.verify, cl.remaining, cl.untilText)...))
	for _, earlier := range selectNotices(c, `digest = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT 1`, digest, c.Now) {
		earlier.Repeat = true
		return earlier
	}
	unread := 0
	for _, other := range pendingFor(c, to) {
		if other.Record == n.Record && other.State != n.State && (other.Event == api.EventApertureChanged) == (n.Event == api.EventApertureChanged) {
			other.end(c, api.NoticeNoOutcome, "a later notice took its place")
		} else {
			unread++
		}
	}

	n.ID = c.NextNumber("notices")
	switch {
	case target.fault != "":
		n.Outcome, n.Why = api.NoticeTargetUnavailable, target.fault
	case target.inbound == api.InboundRefuse:
		n.Outcome, n.Why = api.NoticeRefused, "its session refuses notices"
	case unread >= mostUnread:
		n.Outcome, n.Why, digest = api.NoticeRefused, "it has too many unread", "" // so that a retry is no repeat
	case target.inbound == api.InboundHold:
		n.Outcome, n.Why, n.pending, n.ExpiresAt = api.NoticeHeld, "until its operator releases it", true, c.Now.Add(longestHold)
		inbox.Tell(c, target.operator, api.InboxItem{Reason: api.ReasonNoticeHeld, ExpiresAt: n.ExpiresAt, ItemDetail: api.ItemDetail{Notice: n.ID, Member: to, Subject: n.Record}})
		c.DueBy(n.ExpiresAt)
	default:
		n.offer(c)
	}
	c.Exec(`INSERT INTO notices (space, id, shown_on, recipient, outcome, why, pending, item, expires_at, digest, envelope, basis) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, n.ID, cmp.Or(cl.shownOn, n.Record), to, n.Outcome, n.Why, n.pending, n.item, n.ExpiresAt, digest, store.JSON(n.Notice), store.JSON(n.basis))
	journal.Append(c, "notice.sent", n.subject(), journal.Facts{"to": to, "event": n.Event, "record": n.Record, "outcome": n.Outcome}, n.Verify, n.Remaining.Text)
	return n
}
