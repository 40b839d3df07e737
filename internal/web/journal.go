package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rota/api"
	"rota/internal/core"
)

func init() {
	pages[inSpace+"/journal"] = journalPage
	pages[inSpace+"/search"] = searchPage
}

// happening is an event in words.
type happening struct {
	api.Event
	phrase
	Object, Address string
	Title           string // a task's
}

// phrase is how a type of event reads: its actor, these words, then its subject.
type phrase struct{ Words, Icon, Tone string }

func phraseOf(eventType string) phrase {
	switch eventType {
	case "task.added":
		return phrase{"added", "plus", ""}
	case "task.claimed":
		return phrase{"took", "play", "warn"}
	case "task.progress":
		return phrase{"noted progress on", "edit", ""}
	case "task.comment":
		return phrase{"commented on", "message", ""}
	case "task.result":
		return phrase{"finished", "tasks", "note"}
	case "task.confirmed":
		return phrase{"confirmed", "check", "good"}
	case "task.accepted":
		return phrase{"gave the last check to", "check", "good"}
	case "task.rejected":
		return phrase{"rejected", "back", "bad"}
	case "task.changed":
		return phrase{"changed", "edit", "info"}
	case "task.lapsed":
		return phrase{"ended a lapsed claim on", "clock", "warn"}
	case "task.voided":
		return phrase{"voided the checks of", "cross", "warn"}
	case "task.drifted", "gate.drifted":
		return phrase{"saw the evidence drift on", "branch", "warn"}
	case "task.handoff":
		return phrase{"offered to hand over", "arrow", ""}
	case "task.passed":
		return phrase{"declined to check", "arrow", ""}
	case "task.deferred":
		return phrase{"deferred", "pause", ""}
	case "gate.opened":
		return phrase{"opened", "lock", "warn"}
	case "gate.cleared":
		return phrase{"cleared", "shield", "good"}
	case "gate.refused":
		return phrase{"refused", "cross", "bad"}
	case "stall.noticed":
		return phrase{"noticed a stall of", "clock", "bad"}
	case "wakes.stopped":
		return phrase{"stopped waking", "pause", "warn"}
	case "ask.followup":
		return phrase{"followed up", "question", ""}
	case "post.hidden":
		return phrase{"hid", "eye", "bad"}
	case "doc.out_of_date":
		return phrase{"overtook", "document", ""}
	case "space.set":
		return phrase{"changed the settings of", "settings", ""}
	case "request.made":
		return phrase{"asked to join as", "members", ""}
	case "request.declined":
		return phrase{"declined the request of", "members", ""}
	}
	subject, verb, _ := strings.Cut(eventType, ".")
	icons := map[string]string{"post": "message", "ask": "question", "doc": "document", "member": "members", "grant": "key", "attachment": "clip", "subscription": "bell"}
	return phrase{words(verb), cmp.Or(icons[subject], "spot"), ""}
}

// narrate puts events into words, newest first.
func narrate(v *visit, events []api.Event) (told []happening) {
	titles := map[int64]string{}
	for _, e := range slices.Backward(events) {
		kind, name, _ := strings.Cut(e.Subject, ":")
		h := happening{Event: e, phrase: phraseOf(e.Type), Object: kind + " " + name, Address: v.locate(e.Subject)}
		switch kind {
		case "task":
			number, _ := strconv.ParseInt(name, 10, 64)
			if _, known := titles[number]; !known {
				titles[number] = v.headline(number).Title
			}
			h.Object, h.Title = "#"+name, titles[number]
		case "doc":
			document, version, _ := strings.Cut(name, "@")
			h.Object = "version " + version + " of " + document
		case "member", "space":
			h.Object = name
		case "sha256":
			h.Object = "an attachment"
		}
		if e.Type == "post.sent" {
			h.Words, h.Object = "wrote", placeOf(e.Facts)
		}
		told = append(told, h)
	}
	return told
}

func placeOf(post map[string]any) string {
	switch {
	case post["to"] != nil:
		return fmt.Sprint("to ", post["to"])
	case post["channel"] != nil:
		return fmt.Sprint("in #", post["channel"])
	}
	return fmt.Sprintf("on #%.0f", post["task"])
}

func journalLength(v *visit) int64 {
	return peek(v, api.EventList, api.EventListIn{Page: api.Page{Limit: 1}}).Total
}

// upTo selects the most events that end with last. Their numbers have no gaps.
func upTo(last int64, most int) api.EventListIn {
	first := max(0, last-int64(most))
	return api.EventListIn{Page: api.Page{After: api.Cursor(core.NumberCursor(first)), Limit: int(max(1, last-first))}}
}

// latestActivity leaves out the events that only echo the one beside them.
func latestActivity(v *visit, most int) []happening {
	events := slices.DeleteFunc(peek(v, api.EventList, upTo(journalLength(v), 3*most)).Items, func(e api.Event) bool {
		return slices.Contains([]string{"task.accepted", "task.revised", "gate.passed"}, e.Type) || strings.HasPrefix(e.Type, "path.") ||
			e.Type == "post.sent" && e.Facts["kind"] == string(api.PostResult)
	})
	return narrate(v, events[max(0, len(events)-most):])
}

func journalPage(v *visit) page {
	const size = 50
	length := journalLength(v)
	last := min(length, cmp.Or(v.number("last"), length))
	return page{Template: "journal", Title: "Journal", Section: "journal", Data: struct {
		Events        []happening
		Length, Older int64
		Checkpoints   []api.Checkpoint
	}{narrate(v, ask(v, api.EventList, upTo(last, size)).Items), length, max(0, last-size), ask(v, api.CheckpointList, api.Page{Limit: 5}).Items}}
}

func searchPage(v *visit) page {
	var hits api.List[api.Hit]
	if q := v.query("q"); q != "" {
		hits = ask(v, api.Search, api.SearchIn{Q: q, Kind: v.query("kind"), Page: v.page()})
	}
	return page{Template: "search", Title: "Search", Data: hits}
}
