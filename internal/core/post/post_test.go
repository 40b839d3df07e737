package post_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"rota/api"
	"rota/internal/core/post"
	. "rota/internal/rotatest"
)

func trio(team *Team) (ann, bob, cy *Member) {
	return team.Agent("ann", api.Writer), team.Agent("bob", api.Writer), team.Agent("cy", api.Writer)
}

func listed(m *Member, in api.PostListIn) (numbers []int64, total int64) {
	list := Do(m, api.PostList, in)
	for _, p := range list.Items {
		numbers = append(numbers, p.Number)
	}
	return numbers, list.Total
}

func get(m *Member, n int64) api.PostOut { return Do(m, api.PostGet, api.PostGetIn{Post: n}) }

func TestDirectMessages(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cy := trio(team)

		events := team.Events()
		typo := Refused(ann, api.PostSend, api.PostSendIn{To: "bbo", PostWords: Words("Hello")}, api.NotFound)
		Equal(t, typo.Details["nearest"], any("bob"))
		Refused(ann, api.PostSend, api.PostSendIn{To: "ann", PostWords: Words("Hello")}, api.Invalid)
		Refused(ann, api.PostSend, api.PostSendIn{To: "bob", Channel: "general", PostWords: Words("Hello")}, api.Invalid)
		Refused(ann, api.PostSend, api.PostSendIn{To: "bob", Task: 9, PostWords: Words("Hello")}, api.NotFound)
		Equal(t, team.Events(), events)

		// Both start the conversation at once.
		var racing sync.WaitGroup
		for i := range 10 {
			from, to := []*Member{ann, bob}[i%2], []string{"bob", "ann"}[i%2]
			racing.Go(func() {
				_, _ = Try(from, api.PostSend, api.PostSendIn{To: to, PostWords: Words(fmt.Sprint("Note ", i))})
			})
		}
		racing.Wait()
		pairs := Do(cy, api.ConversationList, api.ConversationListIn{})
		Equal(t, pairs.Total, 1)
		Equal(t, pairs.Items[0].Posts, 10)

		const body = "`rm -rf` \"$(id)\" 🙂 \u202eשלום\r\n\ttail "
		sent := cy.Send("@bob", body).Post
		Equal(t, sent.Number, 11)
		Equal(t, get(ann, 11).Post.Body, body)
		items := bob.Inbox()
		Equal(t, items[len(items)-1].Text, body)

		Refused(cy, api.PostSend, api.PostSendIn{ReplyTo: 1, PostWords: Words("Me too")}, api.Denied)
		Refused(ann, api.PostSend, api.PostSendIn{ReplyTo: 1, To: "cy", PostWords: Words("See this")}, api.Invalid)

		// A reply to an old thread moves its pair to the top, and is in the feed.
		Equal(t, ann.Reply(1, "About that").Post.To, "bob")
		ann.Send("", "Not direct")
		Equal(t, Do(cy, api.ConversationList, api.ConversationListIn{}).Items[0].Participants, []string{"ann", "bob"})
		feed, total := listed(cy, api.PostListIn{Direct: true, Page: api.Page{Limit: 3}})
		Equal(t, feed, []int64{12, 11, 10})
		Equal(t, total, 12)
		feed, total = listed(ann, api.PostListIn{Direct: true, Participant: "cy"})
		Equal(t, feed, []int64{11})
		Equal(t, total, 1)
		feed, _ = listed(ann, api.PostListIn{Participant: "bob", Page: api.Page{Limit: 3, After: "12"}})
		Equal(t, feed, []int64{11, 10, 9})
		thread, _ := listed(cy, api.PostListIn{Thread: 12})
		Equal(t, thread, []int64{1, 12})

		Refused(cy, api.ConversationArchive, api.ConversationIn{ConversationGetIn: api.ConversationGetIn{Conversation: 1}}, api.Denied)
		Do(bob, api.ConversationArchive, api.ConversationIn{ConversationGetIn: api.ConversationGetIn{Conversation: 1}})
		Refused(ann, api.PostSend, api.PostSendIn{To: "bob", PostWords: Words("More")}, api.PlaceArchived)
		Equal(t, Do(cy, api.ConversationList, api.ConversationListIn{}).Total, 1)
	})
}

func TestTheSameMessageIsStoredOnceAMinute(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, _ := trio(team)
		ann.Send("bob", "Ping")
		ann.Send("bob", "Other")
		again := ann.Send("bob", "Ping")
		Equal(t, []any{again.Duplicate, again.Post.Number}, []any{true, int64(1)})
		Equal(t, ann.Send("cy", "Ping").Duplicate, false)
		Equal(t, bob.Send("ann", "Ping").Duplicate, false)
		team.Advance(time.Minute)
		Equal(t, ann.Send("bob", "Ping").Duplicate, false)
		Equal(t, len(bob.Inbox()), 3)
	})
}

func TestTheSettingNarrowsDirectMessages(t *testing.T) {
	Each(t, func(_ *testing.T, team *Team) {
		ann, _, _ := trio(team)
		boss := team.Agent("boss", api.Coordinator)
		team.Set(api.Settings{DirectMessages: new("coordinator")})
		Refused(ann, api.PostSend, api.PostSendIn{To: "bob", PostWords: Words("Hi")}, api.Denied)
		Refused(ann, api.AskOpen, api.AskOpenIn{To: "bob", Question: "Hi?"}, api.Denied)
		ann.Send("boss", "Hi")
		boss.Send("ann", "Hi")
		team.Set(api.Settings{DirectMessages: new("off")})
		Refused(boss, api.PostSend, api.PostSendIn{To: "ann", PostWords: Words("Again")}, api.Denied)
	})
}

func TestWhoHearsOfAPost(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cy := trio(team)
		Do(cy, api.ChannelWatch, api.ChannelIn{Channel: "general"})
		sent := ann.Send("", "@ann, @Bob. and @bob again; not mail@cy, lib/@cy or @nobody")
		Equal(t, len(sent.Recipients), 1)
		Equal(t, bob.Told(), []api.Reason{api.ReasonMention})
		Equal(t, cy.Told(), []api.Reason{api.ReasonWatched})
		Equal(t, cy.Woken(), false)
		bob.Reply(sent.Post.Number, "Seen")
		Equal(t, ann.Told(), []api.Reason{api.ReasonReply})

		n := ann.Add("Parse")
		bob.Take(n)
		Do(ann, api.PostSend, api.PostSendIn{Task: n, Kind: api.PostWarn, PostWords: Words("The grammar changed")})
		Equal(t, bob.Told(), []api.Reason{api.ReasonTaskPost})

		Do(cy, api.InboxRead, api.InboxReadIn{})
		Do(ann, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: sent.Post.Number}})
		Equal(t, cy.Woken(), false)

		// Watching a conversation gives no right to post in it.
		direct := ann.Send("bob", "One").Post
		Do(cy, api.ConversationWatch, api.ConversationIn{ConversationGetIn: api.ConversationGetIn{Conversation: direct.Conversation}})
		ann.Send("bob", "Two")
		Equal(t, len(cy.Inbox()), 3)
		Refused(cy, api.PostSend, api.PostSendIn{ReplyTo: direct.Number, PostWords: Words("Three")}, api.Denied)

		Refused(ann, api.PostSend, api.PostSendIn{Channel: "A b", PostWords: Words("Hi")}, api.Invalid)
		Do(ann, api.PostSend, api.PostSendIn{Channel: "#launch", PostWords: Words("Go")})
		Refused(ann, api.ChannelArchive, api.ChannelIn{Channel: "launch"}, api.Denied)
		Equal(t, Do(team.Owner, api.ChannelArchive, api.ChannelIn{Channel: "launch"}).Channel.Posts, 1)
		Refused(ann, api.PostSend, api.PostSendIn{Channel: "launch", PostWords: Words("Late")}, api.PlaceArchived)
		channels := Do(cy, api.ChannelList, api.ChannelListIn{}).Items
		Equal(t, channels, []api.Channel{{Name: "general", Place: api.Place{Posts: 2, LastPost: 2, LastAt: team.Now(), Watching: true}}})
	})
}

func TestListsPageWithTheTrueTotal(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, _, _ := trio(team)
		for i := range 23 {
			Do(ann, api.PostSend, api.PostSendIn{Kind: []api.PostKind{api.PostMessage, api.PostFinding}[i%2], PostWords: Words(fmt.Sprint("Line ", i, "\n", strings.Repeat("x", 290)))})
		}
		for _, c := range []struct {
			in   api.PostListIn
			want int64
		}{
			{api.PostListIn{}, 23}, {api.PostListIn{Order: "newest", Channel: "general"}, 23}, {api.PostListIn{Kind: api.PostFinding}, 11},
			{api.PostListIn{Kind: api.PostMessage, Author: "ann", Standing: true}, 12}, {api.PostListIn{Reading: api.Reading{Budget: 250}}, 23},
		} {
			seen := map[int64]bool{}
			c.in.Limit = 5
			for more := true; more; {
				page := Do(ann, api.PostList, c.in)
				Equal(t, page.Total, c.want)
				Equal(t, c.in.Budget == 0 || len(page.Items) <= 2, true)
				for _, p := range page.Items {
					Equal(t, seen[p.Number], false)
					seen[p.Number] = true
				}
				more, c.in.After = page.More, api.Cursor(page.Cursor)
			}
			Equal(t, int64(len(seen)), c.want)
		}
		first := Do(ann, api.PostList, api.PostListIn{Reading: api.Reading{Detail: api.Headlines}}).Items[0]
		Equal(t, []string{first.Title, first.Body}, []string{"Line 0…", ""})
	})
}

func TestCorrections(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, cy := trio(team)
		old := ann.Send("", "@bob @cy the limit is 32").Post.Number
		finding := Do(bob, api.PostSend, api.PostSendIn{Kind: api.PostFinding, PostWords: api.PostWords{Body: "32 is too low", Sources: []int64{old}, Confidence: "high"}}).Post.Number
		Refused(bob, api.PostSend, api.PostSendIn{Kind: api.PostFinding, PostWords: api.PostWords{Body: "Later", Sources: []int64{3}}}, api.NotFound)
		Equal(t, get(cy, finding).Post.StaleSources, nil)
		bob.ReadMail()

		correction := api.PostReplaceIn{PostIn: api.PostIn{Post: old}, PostWords: Words("The limit is 64")}
		Refused(bob, api.PostReplace, correction, api.Denied)
		fresh := Do(ann, api.PostReplace, correction).Post.Number
		Refused(ann, api.PostReplace, correction, api.PostNotStanding)
		Equal(t, get(cy, old).Post.Body, "@bob @cy the limit is 32")
		Equal(t, get(cy, finding).Post.StaleSources, []int64{old})
		// Whoever saw the old one hears that it was replaced; whoever did not gets only the new.
		Equal(t, bob.Told(), []api.Reason{api.ReasonReplaced, api.ReasonMention})
		Equal(t, []any{len(cy.Inbox()), cy.Inbox()[0].Text}, []any{1, "The limit is 64"})

		bob.ReadMail()
		Do(ann, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: fresh}, Reason: "Wrong branch"})
		Equal(t, bob.Inbox()[0].Reason, api.ReasonRetracted)
		Equal(t, cy.Told(), nil)
		standing, total := listed(cy, api.PostListIn{Standing: true})
		Equal(t, standing, []int64{finding})
		Equal(t, total, 1)

		for _, state := range []string{"First", "Second"} {
			Do(ann, api.PostSend, api.PostSendIn{Kind: api.PostDossier, PostWords: Words(state)})
		}
		Equal(t, get(ann, Do(ann, api.Status, api.None{}).Dossier).Post.Body, "Second")
	})
}

func TestHidingErasesEveryCopy(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, bob, _ := trio(team)
		// Stored answers are read back by repeating a call with its key.
		repeatable := func(m *Member, op, input string) func() string {
			call := func() string {
				reply, err := m.Do(t.Context(), api.Request{Operation: op, Input: []byte(input), IdempotencyKey: op})
				Must(t, err)
				return string(reply.Output)
			}
			Contains(t, call(), "hunter2")
			return call
		}
		file := Do(ann, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte("hunter2")}).Attachment.SHA256
		n := ann.Add("Deploy")
		ann.Take(n)
		copies := []func() string{
			repeatable(ann, "post.send", `{"to":"bob","title":"hunter2","body":"hunter2","verified":["hunter2"],"fingerprints":["hunter2"],"attachments":["`+file+`"]}`),
			repeatable(ann, "ask.open", `{"to":"bob","question":"hunter2?","fallback":"hunter2"}`),
			repeatable(ann, "task.done", `{"task":1,"result":"hunter2"}`),
			repeatable(bob, "inbox.read", `{}`),
			repeatable(bob, "inbox.list", `{}`), repeatable(bob, "post.list", `{}`), repeatable(bob, "ask.list", `{}`),
			repeatable(bob, "task.get", `{"task":1,"history":true}`), repeatable(bob, "search", `{"q":"hunter2"}`), repeatable(bob, "conversation.list", `{}`),
		}
		Refused(bob, api.PostHide, api.PostReasonIn{PostIn: api.PostIn{Post: 1}}, api.Denied)
		for post := range int64(3) {
			Do(team.Owner, api.PostHide, api.PostReasonIn{PostIn: api.PostIn{Post: post + 1}, Reason: "A password"})
		}
		for _, read := range copies {
			if answer := read(); strings.Contains(answer, "hunter2") {
				t.Fatalf("hidden text is in %s", answer)
			}
		}
		Refused(bob, api.AttachmentGet, api.AttachmentIn{SHA256: file}, api.NotFound)
		Equal(t, Do(bob, api.Search, api.SearchIn{Q: "hunter2"}).Total, 0)
		places, _ := listed(bob, api.PostListIn{})
		Equal(t, places, []int64{1, 2, 3})
		Equal(t, Do(bob, api.Status, api.None{}).Owes, nil)
	})
}

func TestSearch(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		ann, _, _ := trio(team)
		Do(ann, api.PostSend, api.PostSendIn{Kind: api.PostWarn, PostWords: api.PostWords{Body: "Borrowed twice", Fingerprints: []string{"error:E0502"}}})
		ann.Send("bob", "That error, E0502, again")
		ann.Add("Fix error E0502")
		Do(team.Owner, api.DocPropose, api.DocProposeIn{Name: "main", Body: "# Notes\nOn error E0502", Summary: "Start"})
		found := func(in api.SearchIn) (hits []string) {
			for _, h := range Do(ann, api.Search, in).Items {
				hits = append(hits, fmt.Sprint(h.Kind, h.Name, h.Number))
			}
			return hits
		}
		Equal(t, found(api.SearchIn{Q: "error:E0502"}), []string{"post1", "task1", "docmain1", "post2"})
		Equal(t, found(api.SearchIn{Fingerprint: "error:E0502"}), []string{"post1"})
		Equal(t, found(api.SearchIn{Fingerprint: "error:E05"}), nil)
		Equal(t, found(api.SearchIn{Q: "e0502", Kind: "message"}), []string{"post2"})
		Equal(t, found(api.SearchIn{Q: "e0502", Kind: "doc"}), []string{"docmain1"})
		Equal(t, found(api.SearchIn{Q: "borrowing"}), []string{"post1"})
		for _, q := range []string{`"`, `a AND (`, `NEAR(*`, `'; --`, `!&|:*`, `%_\`} {
			Equal(t, found(api.SearchIn{Q: q}), nil)
		}
		Refused(ann, api.Search, api.SearchIn{}, api.Invalid)

		Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "other"})
		team.Owner.Space = "other"
		Equal(t, Do(team.Owner, api.Search, api.SearchIn{Q: "error:E0502"}).Total, 0)
	})
}

func TestSearchFindsAnOldPostOfAKindBehindAnyNumberOfOthers(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		decision := Do(team.Owner, api.PostSend, api.PostSendIn{Kind: api.PostDecision, PostWords: api.PostWords{Body: "We keep the cache"}}).Post.Number
		var memories strings.Builder
		for i := range 1500 {
			fmt.Fprintf(&memories, `{"_type": "memory", "key": "k%d", "value": "The cache again"}`+"\n", i)
		}
		Do(team.Owner, api.Import, api.ImportIn{Content: memories.String()})
		Do(team.Owner, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: "The cache, as " + post.KindMark(api.PostDecision)}})
		found := Do(team.Owner, api.Search, api.SearchIn{Q: "cache", Kind: "decision"})
		Equal(t, found.Total, 1)
		Equal(t, found.Items[0].Number, decision)
	})
}
