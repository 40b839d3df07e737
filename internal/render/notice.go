package render

import (
	"cmp"
	"strconv"
	"strings"

	"rota/api"
)

func init() {
	show(api.NoticeSend, func(t *Text, out api.NoticeOut) {
		if out.Notice.Repeat {
			t.Line("This repeats an earlier notice, so nothing was sent.")
		}
		t.noticeReceipt(out.Notice.NoticeReceipt)
		if out.Notice.Outcome == api.NoticeTargetUnavailable {
			t.Line("Nothing is queued. The record serves whoever comes later.")
		}
	})
	show(api.NoticeRelease, func(t *Text, out api.NoticeOut) { t.noticeReceipt(out.Notice.NoticeReceipt) })
	show(api.NoticeGet, func(t *Text, out api.NoticeOut) {
		t.envelope(&out.Notice)
		t.noticeReceipt(out.Notice.NoticeReceipt)
	})
	show(api.NoticeList, func(t *Text, page api.List[api.NoticeReceipt]) { list(t, page, "notices", t.noticeReceipt) })
	show(api.NoticeVerify, (*Text).verdict)
	show(api.GateVerify, (*Text).verdict)
	show(api.GateCheck, func(t *Text, out api.GateCheckOut) {
		t.gateState(&out.Gate)
		if out.Blocked {
			t.Quote("Still blocked on, as written", out.Remaining)
			t.Line("Owner: %s. No action until %s.", out.Owner, out.NoActionUntil)
		}
		t.gateDecision(&out.Gate)
		t.noticeReceipts(out.Notices)
	})
}

func (t *Text) verdict(out api.VerifyOut) {
	t.Heading("%s (%s)", out.Verdict, out.Why)
	for _, check := range out.Checks {
		if check.Detail != out.Why {
			t.Line("%s: %s", check.Check, check.Detail)
		}
	}
	if at := out.Checkout; at.Commit != "" {
		changes := "no uncommitted changes"
		if at.Dirty {
			changes = "uncommitted changes"
		}
		t.Line("checkout: at %.12s on %q, with %s", at.Commit, cmp.Or(at.Branch, "no branch"), changes)
	}
	switch out.Verdict {
	case api.Proceed:
		for _, grant := range append(out.Earlier, *out.Grant) {
			t.Quote("What grant "+strconv.FormatInt(grant.Number, 10)+" permits until "+t.when(grant.ExpiresAt)+", as written", grant.Words())
		}
		t.Then("You may do that, and no more. You cannot pass it on.")
	case api.ReadyForHuman:
		t.Then("It is now before %s. Do nothing that needs permission; call `next` for your ordinary work, which includes any task that a cleared gate held up.", out.ReferredTo)
	case api.Stale:
		t.Then("Do not act on it. Call `next`.")
	}
}

// Notice writes a notice for its recipient: the sender first, and last that it permits nothing.
func (t *Text) Notice(n *api.Notice) {
	t.envelope(n)
	switch verify := t.Call(api.NoticeVerify.Spec, "notice", n.ID); {
	case n.Event == api.EventGateCleared && n.Grant != nil:
		t.Line("Before you act on it: %s", verify)
	case n.Event == api.EventGateCleared:
		t.Line("`next` re-reads it and hands out any task that it held up. Only for an act beyond that task: %s", verify)
	case n.Event == api.EventStateAdvanced, n.Event == api.EventReviewReady:
		t.Line("`next` hands out any job that follows.")
	}
	t.Line("%s", api.PermitsNothing)
}

func (t *Text) envelope(n *api.Notice) {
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
	// A notice is never cut to fit a hook's budget, so it must stay short by itself.
	const mostLocators = 4
	evidence := cmp.Or(strings.Join(n.Evidence[:min(len(n.Evidence), mostLocators)], " "), "none")
	if more := len(n.Evidence) - mostLocators; more > 0 {
		evidence += " and " + strconv.Itoa(more) + " more"
	}
	t.Heading("Notice %d from %s: %s %s", n.ID, sender, n.Work, n.Event)
	t.Line("Record: %s. Evidence: %s. State observed, to verify: %s. Grant: %s.", n.Record, evidence, n.State, grant)
	t.Quote("To verify, as written", api.Quote{Byline: author, Text: n.Verify})
	switch n.Event {
	case api.EventGateCleared:
		t.Quote("Cleared condition", n.Condition)
		t.Line("Next gate: %s.", nextGate)
	case api.EventGateRemainsBlocked:
		t.Quote("Remaining condition", n.Condition)
		t.Quote("Still missing, as found", n.Remaining)
		until := "it clears"
		if !n.NoActionUntil.IsZero() {
			until = t.when(n.NoActionUntil)
		}
		t.Line("Owner: %s. Next gate: %s. No action until %s.", n.Owner, nextGate, until)
	case api.EventApertureChanged:
		t.Quote("Path that came free, as reserved", n.Condition)
	default:
		if n.NextGate != 0 {
			t.Line("Next gate: %s.", nextGate)
		}
	}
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

// MissingEvidence says that a commit among some evidence is not in the caller's checkout.
func (t *Text) MissingEvidence(locator string) { t.Line("checkout: lacks %s", locator) }
