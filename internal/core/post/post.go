// Package post keeps what members have said, where, and to whom.
package post

import (
	"cmp"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// Add stores a post by the caller in a channel or a task's thread, tells
// nobody, and returns its number. A zero At is now.
func Add(c *core.Call, p api.Post) int64 {
	if p.Task == 0 {
		p.Channel = cmp.Or(p.Channel, api.General)
	}
	if p.Channel != "" {
		loadChannel(c, p.Channel).ensure(c)
	}
	insert(c, &p, 0)
	return p.Number
}

func insert(c *core.Call, p *api.Post, sameness int64) {
	p.Number, p.Byline, p.Kind = c.NextNumber("posts"), c.Caller.Byline(), cmp.Or(p.Kind, api.PostMessage)
	if p.At.IsZero() {
		p.At = c.Now
	}
	facts := journal.Facts{"kind": p.Kind}
	c.Bump(kindCounter(p.Kind), 1)
	if p.Channel != "" {
		facts["channel"] = p.Channel
		c.Bump(channelCounter(p.Channel), 1)
	}
	if p.Conversation != 0 {
		facts["conversation"], facts["to"] = p.Conversation, p.To
		c.Bump(directCounter, 1)
	}
	if p.Task != 0 {
		facts["task"] = p.Task
	}
	texts := Texts(p)
	index(c, p, texts)
	event := journal.Append(c, "post.sent", subject(p.Number), facts, texts...)

	c.Exec(`
		INSERT INTO posts (space, number, kind, author, author_kind, at, channel, task, conversation, recipient, reply_to, thread, sameness,
			event, title, verified, assumed, parts, body)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, p.Number, p.Kind, p.Author, p.AuthorKind, p.At, p.Channel, p.Task, p.Conversation, p.To, p.ReplyTo, p.Thread, sameness,
		event, p.Title, store.JSON(p.Verified), store.JSON(p.Assumed), store.JSON(&p.PostParts), p.Body)
	for _, fingerprint := range p.Fingerprints {
		c.Exec(`INSERT INTO fingerprints (space, fingerprint, post) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, c.Space, fingerprint, p.Number)
	}
}

// Texts lists all that the author wrote in a post.
func Texts(p *api.Post) []string {
	texts := slices.Concat([]string{p.Title, p.Body}, p.Verified, p.Assumed, p.Fingerprints)
	for _, item := range p.Items {
		texts = append(texts, item.Text)
	}
	if b := p.Brief; b != (api.AskBrief{}) {
		texts = append(texts, b.Tried, b.Baseline, b.Needs, b.Blocks, b.Fallback)
	}
	return texts
}

const (
	directCounter = "posts/direct"
	fallenCounter = "posts/fallen" // those that no longer stand
)

func kindCounter(kind api.PostKind) string { return "posts/kind/" + string(kind) }
func channelCounter(name string) string    { return "posts/channel/" + name }
func subject(number int64) string          { return core.Subject("post", number) }

// Select loads the space's posts that meet a condition, which may end in an
// order and a limit.
func Select(c *core.Call, condition string, args ...any) []api.Post {
	rows := c.Query(`
		SELECT number, kind, author, author_kind, at, channel, task, conversation, recipient, reply_to, thread, replaced_by, retracted, rejected, hidden,
			title, verified, assumed, parts, body
		FROM posts WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	posts := make([]api.Post, len(rows))
	for i, row := range rows {
		p := &posts[i]
		row.Scan(&p.Number, &p.Kind, &p.Author, &p.AuthorKind, &p.At, &p.Channel, &p.Task, &p.Conversation, &p.To, &p.ReplyTo, &p.Thread,
			&p.ReplacedBy, &p.Retracted, &p.Rejected, &p.Hidden, &p.Title, store.JSON(&p.Verified), store.JSON(&p.Assumed), store.JSON(&p.PostParts), &p.Body)
	}
	return posts
}

// Load reads a post.
func Load(c *core.Call, number int64) (api.Post, error) {
	if found := Select(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return api.Post{}, notFound(number)
}

func notFound(number int64) *api.Error {
	return api.Errorf(api.NotFound, "there is no post %d", number).WithFix("Check the number, or find the post with `search`.")
}

// LoadAll loads those of the numbered posts that exist.
func LoadAll(c *core.Call, numbers []int64) map[int64]api.Post {
	found := map[int64]api.Post{}
	for chunk := range slices.Chunk(numbers, 256) {
		among, args := store.Among(chunk)
		for _, p := range Select(c, `number IN `+among, args...) {
			found[p.Number] = p
		}
	}
	return found
}

const standing = `replaced_by = 0 AND retracted = 0 AND rejected = 0 AND hidden = 0`

// FlagSources fills in StaleSources.
func FlagSources(c *core.Call, posts []api.Post) {
	var sources, fallen []int64
	for _, p := range posts {
		sources = append(sources, p.Sources...)
	}
	for chunk := range slices.Chunk(sources, 256) {
		among, args := store.Among(chunk)
		fallen = append(fallen, store.Column[int64](c.Tx, `SELECT number FROM posts WHERE number IN `+among+` AND space = ? AND NOT (`+standing+`)`, append(args, c.Space)...)...)
	}
	for i := range posts {
		posts[i].StaleSources = slices.DeleteFunc(slices.Clone(posts[i].Sources), func(n int64) bool { return !slices.Contains(fallen, n) })
	}
}

// Marked lists the newest posts that have exactly this fingerprint.
func Marked(c *core.Call, fingerprint string) []int64 {
	return store.Column[int64](c.Tx, `SELECT post FROM fingerprints WHERE space = ? AND fingerprint = ? ORDER BY post DESC LIMIT ?`, c.Space, fingerprint, core.CountCap)
}

// Dossier is the caller's latest saved state that stands, or 0.
func Dossier(c *core.Call) (number int64) {
	c.Get(`SELECT number FROM posts WHERE space = ? AND author = ? AND kind = 'dossier' AND `+standing+` ORDER BY number DESC LIMIT 1`, c.Space, c.Me()).Scan(&number)
	return number
}

// Headline is a post's title, or the start of its body.
func Headline(p api.Post) api.Quote {
	return api.Quote{Byline: p.Byline, Text: core.Headline(cmp.Or(p.Title, p.Body))}
}

// KindMark is the word by which a search finds posts of one kind.
func KindMark(kind api.PostKind) string { return "0" + string(kind) + "0" }

func index(c *core.Call, p *api.Post, texts []string) {
	search.Add(c, search.Posts, p.Number, append(slices.Clip(texts), KindMark(p.Kind))...)
}

// Reindex makes some posts after a number findable again, and returns the last, or 0 if none is left.
func Reindex(c *core.Call, after int64) (last int64) {
	for _, p := range Select(c, `number > ? ORDER BY number LIMIT 500`, after) {
		if last = p.Number; !p.Hidden {
			index(c, &p, Texts(&p))
		}
	}
	return last
}

// wordless is a post with nothing that its author wrote.
func wordless(p api.Post) api.Post {
	p.Title, p.Body, p.Verified, p.Assumed, p.PostParts = "", "", nil, nil, api.PostParts{Ask: p.Ask, Replaces: p.Replaces, NoRole: p.NoRole}
	return p
}
