package post

import (
	"math"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

type conversation struct {
	api.Conversation // with no Number until its first post
	watchers         []string
	same             int64 // the recent post that a draft repeats
}

// loadPair reads, in one round trip, all that a direct message needs: the other
// member, the caller's conversation with it, and any post that stands and was
// just sent with this sameness.
func loadPair(c *core.Call, other string, sameness int64) (*member.State, *conversation) {
	low, high := min(c.Me(), other), max(c.Me(), other)
	to, v := &member.State{Handle: other}, &conversation{Conversation: api.Conversation{Participants: []string{low, high}}}
	c.Get(`
		SELECT `+member.StateColumns+`, v.number, v.archived, v.watchers,
			(SELECT number FROM posts WHERE space = ? AND sameness = ? AND sameness > 0 AND at > ? AND `+standing+` LIMIT 1)
		FROM `+member.StateTables+` LEFT JOIN conversations v ON v.space = m.space AND v.low = ? AND v.high = ? WHERE m.space = ? AND m.handle = ?`,
		c.Space, sameness, c.Now.Add(-sameFor), low, high, c.Space, other).Scan(append(to.Into(), &v.Number, &v.Archived, store.JSON(&v.watchers), &v.same)...)
	return to, v
}

// ensure returns the conversation's number. Writes are serial, so a pair gets one.
func (v *conversation) ensure(c *core.Call) int64 {
	if v.Number == 0 {
		v.Number = c.NextNumber("conversations")
		c.Exec(`INSERT INTO conversations (space, low, high, number, archived, watchers, posts, last_post) VALUES (?, ?, ?, ?, 0, '', 0, 0)`,
			c.Space, v.Participants[0], v.Participants[1], v.Number)
	}
	return v.Number
}

func (v *conversation) advance(c *core.Call, post int64) {
	c.Exec(`UPDATE conversations SET posts = posts + 1, last_post = ? WHERE space = ? AND low = ? AND high = ?`, post, c.Space, v.Participants[0], v.Participants[1])
}

func selectConversations(c *core.Call, condition string, args ...any) []*conversation {
	rows := c.Query(`SELECT number, low, high, archived, watchers, posts, last_post FROM conversations WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found, latest := make([]*conversation, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		v := &conversation{Conversation: api.Conversation{Participants: make([]string, 2)}}
		row.Scan(&v.Number, &v.Participants[0], &v.Participants[1], &v.Archived, store.JSON(&v.watchers), &v.Posts, &v.LastPost)
		v.Watching = slices.Contains(v.watchers, c.Me())
		found[i], latest[i] = v, v.LastPost
	}
	posts := LoadAll(c, latest)
	for _, v := range found {
		v.LastAt, v.Latest = posts[v.LastPost].At, Headline(posts[v.LastPost])
	}
	return found
}

func loadConversation(c *core.Call, number int64) (*conversation, error) {
	if found := selectConversations(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return nil, api.Errorf(api.NotFound, "there is no conversation %d", number).WithFix("See them with `conversation.list`.")
}

// GetConversation shows one conversation.
func GetConversation(c *core.Call, in *api.ConversationGetIn) (api.ConversationOut, error) {
	v, err := loadConversation(c, in.Conversation)
	if err != nil {
		return api.ConversationOut{}, err
	}
	return api.ConversationOut{Conversation: v.Conversation}, nil
}

// Conversations lists pairs by their latest message, whichever thread it is in.
func Conversations(c *core.Call, in *api.ConversationListIn) (api.List[api.Conversation], error) {
	before, err := core.AfterNumber(in.Page)
	if before == 0 {
		before = math.MaxInt64
	}
	if err != nil {
		return api.List[api.Conversation]{}, err
	}
	condition, args := `archived = ?`, []any{in.Archived}
	count := func(condition string, args ...any) (n int64) {
		c.Get(`SELECT COUNT(*) FROM conversations WHERE `+condition+` AND space = ?`, append(args, c.Space)...).Scan(&n)
		return n
	}
	var total int64
	switch who := Handle(in.Participant); {
	case who != "":
		if err := member.CheckEver(c, who); err != nil {
			return api.List[api.Conversation]{}, err
		}
		// The sum keeps the planner off the index of all pairs.
		condition = `archived + 0 = ? AND number IN (
			SELECT number FROM conversations WHERE space = ? AND low = ? UNION ALL SELECT number FROM conversations WHERE space = ? AND high = ?)`
		args = append(args, c.Space, who, c.Space, who)
		total = count(condition, args...)
	case in.Archived:
		total = count(`archived = 1`)
	default:
		total = c.Count("conversations") - count(`archived = 1`)
	}
	var page []api.Conversation
	for _, v := range selectConversations(c, condition+` AND last_post < ? ORDER BY last_post DESC LIMIT ?`, append(args, before, in.Size()+1)...) {
		page = append(page, v.Conversation)
	}
	return core.PageOf(in.Page, page, total, func(v api.Conversation) string { return core.NumberCursor(v.LastPost) }), nil
}

// ArchiveConversation closes a conversation to new posts, or opens it again.
func ArchiveConversation(c *core.Call, in *api.ConversationIn) (api.ConversationOut, error) {
	v, err := loadConversation(c, in.Conversation)
	switch {
	case err != nil:
		return api.ConversationOut{}, err
	case !slices.Contains(v.Participants, c.Me()) && !c.Caller.Role.AtLeast(api.Admin):
		return api.ConversationOut{}, api.Errorf(api.Denied, "conversation %d is between %s and %s", v.Number, v.Participants[0], v.Participants[1]).
			WithFix("Ask one of them, or an admin.")
	case v.Archived == in.Undo:
		v.Archived = !in.Undo
		c.Exec(`UPDATE conversations SET archived = ? WHERE space = ? AND number = ?`, v.Archived, c.Space, v.Number)
		journal.Append(c, "conversation.archived", core.Subject("conversation", v.Number), journal.Facts{"archived": v.Archived})
	}
	return v.changed(), nil
}

// WatchConversation starts or ends the caller's watch. It gives no right to post.
func WatchConversation(c *core.Call, in *api.ConversationIn) (api.ConversationOut, error) {
	v, err := loadConversation(c, in.Conversation)
	if err != nil {
		return api.ConversationOut{}, err
	}
	v.Watching = !in.Undo
	c.Exec(`UPDATE conversations SET watchers = ? WHERE space = ? AND number = ?`, store.JSON(watch(c, v.watchers, in.Undo)), c.Space, v.Number)
	return v.changed(), nil
}

// changed leaves out the latest words: a write's answer is stored, and a post can be hidden.
func (v *conversation) changed() api.ConversationOut {
	v.Latest = api.Quote{}
	return api.ConversationOut{Conversation: v.Conversation}
}
