package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"rota/api"
)

// readable is said wherever a direct conversation is shown.
const readable = "Everyone who can read the space can read direct messages."

func init() {
	show(api.PostSend, (*Text).sent)
	show(api.PostReplace, (*Text).sent)
	for _, op := range []api.Op[api.PostReasonIn, api.PostOut]{api.PostRetract, api.PostHide} {
		show(op, func(t *Text, out api.PostOut) { t.Line("Post %d is %s.", out.Post.Number, fate(out.Post.PostFate)) })
	}
	show(api.PostGet, func(t *Text, out api.PostOut) {
		t.posts(out.Post)
		t.shortened(out.Shortened)
		t.receipts(out.Receipts)
		t.thread(out.Thread)
	})
	show(api.PostList, func(t *Text, page api.List[api.Post]) {
		t.posts(page.Items...)
		list(t, page, "posts", func(api.Post) {})
	})
	show(api.PostReceipts, func(t *Text, out api.ReceiptsOut) {
		if t.receipts(out.Receipts); len(out.Receipts) == 0 {
			t.Line("No recipients.")
		}
	})
	show(api.ChannelList, func(t *Text, page api.List[api.Channel]) { list(t, page, "channels", t.channel) })
	show(api.ConversationList, func(t *Text, page api.List[api.Conversation]) {
		t.Line(readable)
		list(t, page, "conversations", t.conversation)
	})
	for _, op := range []api.Op[api.ChannelIn, api.ChannelOut]{api.ChannelArchive, api.ChannelWatch} {
		show(op, func(t *Text, out api.ChannelOut) { t.channel(out.Channel) })
	}
	oneConversation := func(t *Text, out api.ConversationOut) { t.conversation(out.Conversation); t.Line(readable) }
	show(api.ConversationGet, oneConversation)
	show(api.ConversationArchive, oneConversation)
	show(api.ConversationWatch, oneConversation)
	show(api.AttachmentAdd, func(t *Text, out api.AttachmentOut) { t.Line("sha256:%s", out.Attachment.SHA256) })
	show(api.AttachmentGet, func(t *Text, out api.AttachmentOut) {
		a := out.Attachment
		if !utf8.Valid(a.Content) {
			t.Line("The attachment is %s that are not text. Read it as JSON, in base64.", plural(a.Size, "byte"))
			return
		}
		t.Quote("Attachment of "+plural(a.Size, "byte"), api.Quote{Byline: a.Byline, Text: string(a.Content)})
	})
	show(api.Search, func(t *Text, page api.List[api.Hit]) {
		list(t, page, "matches", func(h api.Hit) {
			t.Row(api.Quote{Byline: h.Byline, Text: h.Title}, strings.TrimSpace(h.Kind+" "+h.Name), fmt.Sprint(h.Number), string(h.PostKind), h.State)
		})
	})
}

func (t *Text) sent(out api.PostSendOut) {
	p, stored := out.Post, "is stored"
	if out.Duplicate {
		stored = "was already stored"
	}
	if p.To != "" {
		t.Line("Post %d %s for %s; the whole space can read it.", p.Number, stored, p.To)
	} else {
		t.Line("Post %d %s %s.", p.Number, stored, placeOf(p))
	}
	t.staleSources(p.StaleSources)
	t.recipients(out.Recipients)
	t.thread(out.Thread)
}

func (t *Text) recipients(recipients []api.Recipient) {
	for _, r := range recipients {
		presence := string(r.Presence)
		switch {
		case r.WaiterDied:
			presence += " and its waiter died"
		case r.Presence == api.Gone && r.SeenAt.IsZero():
			presence += " (never seen)"
		case r.Presence == api.Gone || r.Presence == api.Idle:
			presence += " (seen " + t.when(r.SeenAt) + ")"
		}
		t.Line("%s is %s: %s.", r.To, presence, ReachWords(r.Reach))
	}
}

// ReachWords says when mail gets to a member.
func ReachWords(reach api.Reach) string {
	switch reach {
	case api.ReachNow:
		return "it is being woken"
	case api.ReachRun:
		return "its runner starts a run"
	case api.ReachWebhook:
		return "its webhook is called"
	case api.ReachNextStep:
		return "it gets this at its next step"
	case api.ReachTurnEnd:
		return "it gets this when its turn ends"
	case api.ReachNextTurn:
		return "this waits for its next turn"
	case api.ReachOnReturn:
		return "nobody sees this until it comes back"
	case api.ReachPaused:
		return "the space is paused, so it is not woken"
	case api.ReachNoBudget:
		return "its wake budget has run out, so it is not woken"
	}
	return "it learns of this with its next call"
}

func placeOf(p api.Post) string {
	switch {
	case p.To != "":
		return "to " + p.To
	case p.Channel != "":
		return "in #" + p.Channel
	}
	return fmt.Sprintf("on task %d", p.Task)
}

func fate(f api.PostFate) string {
	switch {
	case f.Hidden:
		return "hidden"
	case f.Retracted:
		return "retracted"
	case f.ReplacedBy != 0:
		return fmt.Sprintf("replaced by post %d", f.ReplacedBy)
	case f.Rejected:
		return "rejected"
	}
	return ""
}

// phrase joins the parts that are not empty.
func phrase(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ", ")
}

// naming is "label N", or nothing for 0.
func naming(label string, n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(label, " ", n)
}

// marks are what a reader must know before believing a post.
func marks(parts api.PostParts, f api.PostFate) string {
	var confidence, outsider string
	if parts.Confidence != "" {
		confidence = parts.Confidence + " confidence"
	}
	if parts.NoRole {
		outsider = "from a non-member"
	}
	return phrase(naming("ask", parts.Ask), naming("replaces post", parts.Replaces), confidence, outsider, strings.ToUpper(fate(f)))
}

func (t *Text) posts(posts ...api.Post) {
	direct := false
	for _, p := range posts {
		direct = direct || p.To != ""
		label := phrase(fmt.Sprintf("Post %d", p.Number), fmt.Sprint(p.Kind, " ", placeOf(p)), naming("reply to", p.ReplyTo), marks(p.PostParts, p.PostFate), t.when(p.At))
		if p.Body == "" {
			t.Row(api.Quote{Byline: p.Byline, Text: p.Title}, label)
		} else {
			t.postWords(label, p)
		}
		t.staleSources(p.StaleSources)
	}
	if direct {
		t.Line(readable)
	}
}

// postWords writes all that an author said in a post.
func (t *Text) postWords(label string, p api.Post) {
	q := api.Quote{Byline: p.Byline, Text: p.Body}
	if p.Title != "" {
		q.Text = p.Title + "\n" + q.Text
	}
	if q.Text == "" {
		t.Line("%s%s.", label, by(q.Byline))
	}
	t.Quote(label, q)
	t.Items("Verified", p.Verified)
	t.Items("Assumed", p.Assumed)
	t.brief(p.Brief)
	for _, item := range p.Items {
		t.Quote(fmt.Sprintf("Ask %d, owed by %s", item.Ask, item.To), api.Quote{Text: item.Text})
	}
	t.Items("Fingerprints", p.Fingerprints)
	if len(p.Sources) > 0 {
		t.Line("Sources: posts %s", strings.Trim(fmt.Sprint(p.Sources), "[]"))
	} else if p.Confidence != "" {
		t.Line("It gives no sources.")
	}
	for _, name := range p.Attachments {
		t.Line("Attached: sha256:%s", name)
	}
}

func (t *Text) brief(b api.AskBrief) {
	for _, part := range [][2]string{{"Tried", b.Tried}, {"Baseline", b.Baseline}, {"Needs", b.Needs}, {"Holds up", b.Blocks}, {"With no answer", b.Fallback}} {
		t.Quote(part[0], api.Quote{Text: part[1]})
	}
}

func (t *Text) staleSources(posts []int64) {
	for _, n := range posts {
		t.Line("Its source, post %d, no longer stands.", n)
	}
}

func (t *Text) receipts(receipts []api.Receipt) {
	for _, r := range receipts {
		steps := "stored " + t.when(r.StoredAt)
		if !r.DeliveredAt.IsZero() {
			steps += fmt.Sprintf(", delivered by %s %s", r.Route, t.when(r.DeliveredAt))
		}
		if !r.AcknowledgedAt.IsZero() {
			steps += ", acknowledged " + t.when(r.AcknowledgedAt)
		}
		if !r.RepliedAt.IsZero() {
			steps += ", replied " + t.when(r.RepliedAt)
		}
		t.Line("Post %d to %s: %s.", r.Post, r.To, steps)
	}
}

func (t *Text) thread(thread *api.Thread) {
	if thread == nil {
		return
	}
	var items []string
	for _, item := range thread.Items {
		if item.WaitsOn != "" {
			items = append(items, fmt.Sprintf("ask %d waits on %s", item.Ask, item.WaitsOn))
		}
	}
	switch {
	case !thread.Settled:
		t.Line("In this thread, %s.", phrase(items...))
	case len(items) > 0:
		t.Line("The thread is settled (%s): no reply needed.", phrase(items...))
	default:
		t.Line("The thread is settled: no reply needed.")
	}
}

func (t *Text) place(p api.Place) string {
	words := []string{plural(p.Posts, "post")}
	if !p.LastAt.IsZero() {
		words = append(words, "last "+t.when(p.LastAt))
	}
	if p.Archived {
		words = append(words, "archived")
	}
	if p.Watching {
		words = append(words, "watched")
	}
	return t.cell(phrase(words...))
}

func (t *Text) channel(ch api.Channel) { t.Row(api.Quote{}, "#"+ch.Name, t.place(ch.Place)) }

func (t *Text) conversation(v api.Conversation) {
	t.Row(v.Latest, fmt.Sprint(v.Number), strings.Join(v.Participants, " and "), t.place(v.Place))
}
