package render

import (
	"cmp"
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.InboxList, func(t *Text, page api.List[api.InboxItem]) { list(t, page, "items", t.item) })
	show(api.InboxLease, func(t *Text, mail api.Mail) {
		if t.Delivery(mail); len(mail.Items) == 0 {
			t.Line("No new mail.")
		}
	})
	show(api.InboxRead, (*Text).read)
	show(api.InboxAck, func(t *Text, out api.InboxCountOut) { t.Line("Acknowledged %s.", plural(out.Changed, "item")) })
	show(api.InboxConfirm, func(t *Text, out api.InboxCountOut) { t.Line("Delivered %s.", plural(out.Changed, "item")) })
	show(api.InboxWait, (*Text).Waited)
	for _, op := range []api.Op[api.None, api.PauseOut]{api.SpacePause, api.SpaceResume} {
		show(op, func(t *Text, out api.PauseOut) {
			if out.Paused {
				t.Line("Paused: mail is stored, but nobody is woken and no run starts until a person calls `space.resume`.")
			} else {
				t.Line("Wakes and runs go on.")
			}
		})
	}
}

// Delivery writes items for an agent's context, and how to answer them.
func (t *Text) Delivery(mail api.Mail) {
	var owed []int64
	var handoff bool
	var replyTo int64
	for _, item := range mail.Items {
		t.item(item)
		switch item.Reason {
		case api.ReasonAsk, api.ReasonAskFollowup, api.ReasonAskResumed:
			owed = append(owed, item.Ask)
		case api.ReasonHandoff:
			handoff = true
		case api.ReasonDirect, api.ReasonMention:
			replyTo = item.Post
		}
	}
	switch {
	case handoff || len(owed) > 1:
		t.Then("Answer each ask that you owe: %s", t.howToAnswer("N"))
	case len(owed) == 1:
		t.Then("Answer: %s", t.howToAnswer(owed[0]))
	}
	if replyTo != 0 {
		t.Then("Reply only if it needs one: %s", t.Call(api.PostSend.Spec, "body", "TEXT", "reply_to", replyTo))
	}
}

func (t *Text) howToAnswer(ask any) string {
	if t.MCP {
		return fmt.Sprintf(`ask ask=%v body="TEXT" (or do=decline|block|defer)`, ask)
	}
	return fmt.Sprintf(`rota ask answer %v "TEXT"%s (or decline, block, defer)`, ask, t.as())
}

// read shows new items in full. Those seen before are recalled only when nothing is new.
func (t *Text) read(mail api.Mail) {
	var fresh, earlier []api.InboxItem
	for _, item := range mail.Items {
		if item.DeliveredAt.IsZero() {
			fresh = append(fresh, item)
		} else {
			earlier = append(earlier, item)
		}
	}
	if len(fresh) > 0 {
		t.Delivery(api.Mail{Items: fresh})
		return
	}
	t.Line("No new mail.")
	for _, item := range earlier {
		item.Text = firstLine(cmp.Or(item.Title, item.Text))
		t.Row(item.Quote, "Seen:", itemLabel(item))
	}
	if more := mail.Total - mail.Left - int64(len(earlier)); more > 0 {
		t.Line("And %d more that you have not acknowledged; `inbox.list` shows them.", more)
	}
}

// firstLine is the start of a text, with an ellipsis if there is more.
func firstLine(text string) string {
	text = strings.TrimSpace(text)
	line, _, _ := strings.Cut(text, "\n")
	if line = strings.ToValidUTF8(line[:min(len(line), 120)], ""); line != text {
		return line + "…"
	}
	return line
}

func itemLabel(i api.InboxItem) string {
	var repeat, about, kind, notice string
	if i.Envelope == nil {
		notice = naming("notice", i.Notice)
	}
	if i.Repeat {
		repeat = "a repeat that you may have seen"
	}
	if i.Member != "" {
		about = "about " + i.Member
	}
	if i.Kind != api.PostMessage && i.Ask == 0 && len(i.Items) == 0 {
		kind = string(i.Kind)
	}
	return fmt.Sprintf("Item %d, %s", i.ID, phrase(repeat, words(i.Reason), kind, naming("post", i.Post), marks(i.PostParts, i.PostFate),
		naming("task", i.Task), naming("gate", i.Gate), notice, naming(i.Document+" version", i.Version), i.Subject, about))
}

func (t *Text) item(i api.InboxItem) {
	if i.Envelope != nil {
		t.Line("%s.", itemLabel(i))
		t.Notice(i.Envelope)
		return
	}
	t.postWords(itemLabel(i), api.Post{Byline: i.Byline, Title: i.Title, Body: i.Text, Verified: i.Verified, Assumed: i.Assumed, PostParts: i.PostParts})
	switch {
	case i.Shortened && i.Post != 0:
		t.Line("It is cut here; read it all: %s", t.Call(api.PostGet.Spec, "post", i.Post))
	case i.Shortened:
		t.Line("It is cut here; `inbox.list` shows it all.")
	case i.Reason == api.ReasonAskExpired && i.Member != "" && i.Text != "":
		t.Line("No answer came. Go on with that fallback.")
	case i.Reason == api.ReasonAskExpired && i.Member != "":
		t.Line("No answer came. Go on without one.")
	case strings.HasPrefix(string(i.Reason), "stalled_"):
		t.Line("`space.attention` says what it holds up, and what you can do.")
	case i.Reason == api.ReasonTaskRejected:
		t.Line("`next` gives it back to you, unless another has taken it.")
	case i.Reason == api.ReasonTaskLapsed:
		t.Line("%s fell silent, so the task is open again. Its notes are kept.", i.Member)
	case i.Reason == api.ReasonWakeBudget:
		t.Line("%s has had its wakes_per_hour. Its mail is kept, and wakes it again when the hour is over.", i.Member)
	case i.Reason == api.ReasonWakeChain:
		t.Line("Agents kept waking each other while no work moved, so %s was not woken. Its mail is kept.", i.Member)
	}
	if i.NoReply {
		t.Line("The thread is settled: no reply needed.")
	}
}

// Waited says why a wait ended.
func (t *Text) Waited(out api.WaitOut) {
	switch {
	case out.Outcome == api.WaitMail:
		t.Line("You have mail.")
	case out.Outcome == api.WaitJob:
		t.Line("There is a job for you (%s): call `next`.", out.Job)
	case out.Outcome == api.WaitRetired:
		t.Line("A newer waiter of yours took this one's place. There is nothing to do.")
	case out.Held == api.ReachPaused:
		t.Line("Nothing woke you: the space is paused.")
	case out.Held == api.ReachNoBudget:
		t.Line("Nothing woke you: your wake budget has run out.")
	default:
		t.Line("Nothing came.")
	}
}
