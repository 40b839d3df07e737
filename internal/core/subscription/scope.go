package subscription

import (
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/store"
)

// eventsAtOnce bounds one reading of the journal.
const eventsAtOnce = 2000

func checkScope(c *core.Call, in *api.SubscriptionCreateIn) error {
	for _, field := range []struct {
		name  string
		scope api.Scope
		given bool
	}{
		{"conversation", api.ScopeConversation, in.Conversation != 0},
		{"channel", api.ScopeChannel, in.Channel != ""},
		{"events", api.ScopeSpace, len(in.Events) > 0},
	} {
		switch {
		case field.given && in.Scope != field.scope:
			return api.Errorf(api.Invalid, "%s goes only with the scope %s", field.name, field.scope).
				WithFix("Leave it out, or change the scope.").With("field", field.name)
		case !field.given && in.Scope == field.scope && in.Scope != api.ScopeSpace:
			return api.Errorf(api.Invalid, "the scope %s needs the field %s", in.Scope, field.name).
				WithFix("Say which %s to follow.", field.name).With("field", field.name)
		}
	}
	for _, filter := range in.Events {
		subject, change, _ := strings.Cut(filter, ".")
		if filter != "*" && (!isWord(subject) || change != "*" && !isWord(change)) {
			return api.Errorf(api.Invalid, "%q is not an event's type", filter).
				WithFix("Give one such as task.done, or a group such as task.*; `event.list` shows them.").With("field", "events")
		}
	}
	switch in.Scope {
	case api.ScopeChannel: // which may have no post yet
		return core.CheckName("channel", in.Channel)
	case api.ScopeConversation:
		_, err := post.GetConversation(c, &api.ConversationGetIn{Conversation: in.Conversation})
		return err
	}
	return nil
}

func isWord(s string) bool { return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_") == "" }

// source is the topic that is woken when the subscription may have news.
func (r *record) source() string {
	if r.Scope == api.ScopeInbox {
		return inbox.Topic(r.Owner)
	}
	return journal.Topic
}

// newest is the position of the present.
func (r *record) newest(c *core.Call) (position int64) {
	if r.Scope == api.ScopeInbox {
		return inbox.Latest(c, r.Owner)
	}
	c.Get(`SELECT seq FROM events WHERE space = ? ORDER BY seq DESC LIMIT 1`, c.Space).Scan(&position)
	return position
}

// cursor is a position as the list of the subscription's scope takes it.
func (r *record) cursor(position int64) api.Cursor {
	if r.Scope == api.ScopeInbox {
		return inbox.CursorAt(position)
	}
	return api.Cursor(core.NumberCursor(position))
}

// withinBudget charges a wake for mail to the owner, as any other route does.
func (r *record) withinBudget(c *core.Call) bool {
	return r.Scope != api.ScopeInbox || inbox.Wake(c, member.StateOf(c, r.Owner))
}

// news is what a subscription has to deliver.
type news struct {
	since  time.Time // of the oldest; zero if there is none
	newest int64
	// With no news, quietTo is how far the journal holds none, and more is set if it goes on.
	quietTo int64
	more    bool
}

// newsAfter looks past the subscription's position, and past quietTo.
func (r *record) newsAfter(c *core.Call, quietTo int64) (n news) {
	if r.Scope == api.ScopeInbox {
		n.since, n.newest = inbox.WakingAfter(c, r.Owner, r.position)
		return n
	}
	n.quietTo = max(r.position, quietTo)
	rows := c.Query(`SELECT seq, type, at, actor, facts FROM events WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?`, c.Space, n.quietTo, eventsAtOnce)
	n.more = len(rows) == eventsAtOnce
	for _, row := range rows {
		var e api.Event
		row.Scan(&e.Seq, &e.Type, &e.At, &e.Actor, store.JSON(&e.Facts))
		switch matches := r.matches(e); {
		case matches && n.since.IsZero():
			n.since, n.newest = e.At, e.Seq
		case matches:
			n.newest = e.Seq
		case n.since.IsZero():
			n.quietTo = e.Seq
		}
	}
	return n
}

func (r *record) matches(e api.Event) bool {
	posted := e.Type == "post.sent" && e.Actor != r.Owner
	switch r.Scope {
	case api.ScopeConversation:
		return posted && e.Facts["conversation"] == float64(r.Conversation)
	case api.ScopeChannel:
		return posted && e.Facts["channel"] == r.Channel
	}
	return len(r.Events) == 0 || slices.ContainsFunc(r.Events, func(filter string) bool {
		group, isGroup := strings.CutSuffix(filter, "*")
		return filter == e.Type || isGroup && strings.HasPrefix(e.Type, group)
	})
}
