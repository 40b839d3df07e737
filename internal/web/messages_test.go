package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"rota/api"
	. "rota/internal/rotatest"
)

func say(from *Member, in api.PostSendIn, body string) int64 {
	in.Body = body
	return Do(from, api.PostSend, in).Post.Number
}

func TestAnOpenConversationStaysCurrentAroundItsReader(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder, toOwner := team.Agent("builder", api.Writer), api.PostSendIn{To: team.Owner.Handle}
		for i := range 50 {
			say(builder, toOwner, fmt.Sprint("Note ", i))
		}
		b := newTab(t, team, team.Owner)
		b.open(space + "/conversations/1")
		b.sees("#composer", "Everyone in this space can read this")
		b.fill("#composer textarea", "Half a thought")
		b.value(`(window.unreloaded = true, scrollTo(0, 300))`)
		const reader = `[window.unreloaded, document.getElementById("post-8").getBoundingClientRect().top, document.activeElement.value]`
		before := b.value(reader)
		Contains(t, before, "true", "Half a thought")

		say(builder, toOwner, "One more")
		b.sees(".post", "One more")
		Equal(t, b.value(reader), before)

		// What was written while the server was away comes too, and sending meanwhile keeps the draft.
		team.Server.Close()
		b.click("#composer button", "Send")
		b.sees("#composer", "The server did not answer")
		team.Start()
		say(builder, toOwner, "Back again")
		b.sees(".post", "Back again")
		b.click("#composer button", "Send")
		b.sees(".post", "builder: stored")
		Equal(t, b.value(`[window.unreloaded, document.querySelector("#composer textarea").value]`), "true,")
		mail := Do(builder, api.InboxRead, api.InboxReadIn{}).Items
		Equal(t, []any{len(mail), mail[0].Text}, []any{1, "Half a thought"})
		Do(builder, api.InboxAck, api.InboxAckIn{IDs: []int64{mail[0].ID}})
		b.open(space + "/conversations/1")
		b.sees(".post", "builder: acknowledged")
	})
}

func TestAPostTakesFiles(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		content, path := []byte("\x00\xffA log\r\n"), filepath.Join(t.TempDir(), "test.log")
		Must(t, os.WriteFile(path, content, 0o600))
		b := newTab(t, team, team.Owner)
		b.open(space + "/channels/general")
		b.fill("#composer textarea", "It failed.\nSee the log")
		chooser, err := b.page.Element("#composer [type=file]")
		Must(t, err)
		Must(t, chooser.SetFiles([]string{path}))
		b.sees("#composer", "1 attached")
		b.click("#composer button", "Send")
		b.sees(".post", "See the log")
		b.sees("#composer", "Attach")
		p := Do(team.Owner, api.PostGet, api.PostGetIn{Post: 1}).Post
		Equal(t, []any{p.Body, len(p.Attachments)}, []any{"It failed.\nSee the log", 1})
		Equal(t, Do(team.Owner, api.AttachmentGet, api.AttachmentIn{SHA256: p.Attachments[0]}).Attachment.Content, content)
	})
}

func TestAnObserverHasNoComposer(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Agent("tester", api.Writer)
		say(team.Agent("builder", api.Writer), api.PostSendIn{To: "tester"}, "Between us")
		b := newTab(t, team, team.Owner)
		for _, address := range []string{"/conversations/1", "/posts/1"} {
			b.open(space + address)
			b.sees(".post", "Between us")
			b.sees(".dock", "can write here")
			b.counts("#composer", 0)
		}
	})
}

func TestTheFeedAndTheConversations(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder, tester, planner := team.Agent("builder", api.Writer), team.Agent("tester", api.Writer), team.Agent("planner", api.Writer)
		old := say(builder, api.PostSendIn{To: "tester"}, "An old thread")
		for i := range 60 {
			say(planner, api.PostSendIn{To: "builder"}, fmt.Sprint("Note ", i))
		}
		say(planner, api.PostSendIn{To: team.Owner.Handle}, "For the owner")

		b := newTab(t, team, team.Owner)
		b.open(space + "/messages")
		b.counts(".post", 50)
		b.sees(".post:first-child", "For the owner")
		b.click("[rel=next]", "Older")
		b.counts(".post", 12)
		b.sees(".post:last-child", "An old thread")

		b.fill("[name=participant]", "builder")
		Must(t, b.page.Keyboard.Type(input.Enter))
		b.sees(".pager", "50 of 61 messages")
		b.click(".tabs a", "Conversations")
		b.counts("[id^=conversation-]", 2)
		Equal(t, b.value(`document.querySelector("[name=participant]").value`), "builder")
		b.sees("[id^=conversation-]:first-child", "Note 59")
		say(tester, api.PostSendIn{ReplyTo: old}, "A late reply")
		b.sees("[id^=conversation-]:first-child", "A late reply")

		b.click(".tabs a", "Feed")
		b.fill("#composer textarea", "Worth keeping")
		b.fill("#composer [name=to]", "biulder")
		b.click("#composer button", "Send")
		b.sees("#composer [data-problem]", "builder")
		Equal(t, b.value(`document.querySelector("#composer textarea").value`), "Worth keeping")
	})
}
