// Package inbox keeps what each member has been told, how far each item has
// come, and the one rule for what wakes a member.
package inbox

import (
	"cmp"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// stage is how far an item has come. These numbers are stored, and queries use them.
type stage int

const (
	waking stage = iota // undelivered
	quiet               // undelivered, and no reason to wake anyone
	delivered
	over // acknowledged, expired or withdrawn
)

// goodNews asks nothing of whoever hears it.
var goodNews = []api.Reason{api.ReasonTaskAccepted, api.ReasonTaskHanded, api.ReasonWatched, api.ReasonHidden, api.ReasonVersionApproved}

// AnswerSubject is the About of every answer that holds items' text.
const AnswerSubject = "inbox"

// Topic is woken when a member gets an item.
func Topic(handle string) string { return "inbox/" + handle }

func counter(handle string, s stage) string {
	if s == delivered {
		return "inbox/" + handle + "/delivered"
	}
	return "inbox/" + handle
}

// Tell puts an item in a member's inbox and returns its id. Nobody hears of its
// own action. The item wakes the member unless it is Quiet or good news, and is
// over at its ExpiresAt. An item with a Post shows that post's words.
func Tell(c *core.Call, to string, item api.InboxItem) int64 {
	if to == "" || to == c.Me() {
		return 0
	}
	s := stageOf(item)
	var detail any = ""
	if item.ItemDetail != (api.ItemDetail{}) {
		detail = store.JSON(item.ItemDetail)
	}
	id := c.NextNumber("inbox")
	c.Exec(`INSERT INTO inbox (space, id, handle, stage, reason, at, post, ask, task, author, author_kind, expires_at, detail, text)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, id, to, s, item.Reason, c.Now, item.Post, item.Ask, item.Task, item.Author, item.AuthorKind, item.ExpiresAt, detail, item.Text)
	c.Bump(counter(to, s), 1)
	c.DueBy(item.ExpiresAt)
	c.Wake(Topic(to))
	return id
}

func stageOf(item api.InboxItem) stage {
	if item.Quiet || slices.Contains(goodNews, item.Reason) {
		return quiet
	}
	return waking
}

// entry is an item with its place in an inbox.
type entry struct {
	api.InboxItem
	handle string
	stage  stage
}

// load reads the items that meet a condition on the table inbox, as i.
func load(c *core.Call, condition string, args ...any) []entry {
	rows := c.Query(`
		SELECT i.id, i.handle, i.stage, i.reason, i.at, i.post, i.task, i.author, i.author_kind, i.expires_at, i.delivered_at, i.leased_until, i.detail,
			COALESCE(p.body, i.text), p.kind, p.replaced_by, p.retracted, p.hidden, p.title, p.verified, p.assumed, p.parts, i.ask
		FROM inbox i LEFT JOIN posts p ON p.space = i.space AND p.number = i.post WHERE i.space = ? AND `+condition, append([]any{c.Space}, args...)...)
	entries := make([]entry, len(rows))
	for n, row := range rows {
		e := &entries[n]
		var ask int64
		row.Scan(&e.ID, &e.handle, &e.stage, &e.Reason, &e.At, &e.Post, &e.Task, &e.Author, &e.AuthorKind, &e.ExpiresAt, &e.DeliveredAt, &e.Repeat, store.JSON(&e.ItemDetail),
			&e.Text, &e.Kind, &e.ReplacedBy, &e.Retracted, &e.Hidden, &e.Title, store.JSON(&e.Verified), store.JSON(&e.Assumed), store.JSON(&e.PostParts), &ask)
		e.Ask, e.Quiet, e.Repeat = cmp.Or(ask, e.Ask), e.stage == quiet, e.Repeat && e.stage < delivered
	}
	return entries
}

func itemsOf(entries []entry) []api.InboxItem {
	items := make([]api.InboxItem, len(entries))
	for i, e := range entries {
		items[i] = e.InboxItem
	}
	return items
}

// move takes an item to a later stage. set may assign more columns, from args.
func move(c *core.Call, e entry, to stage, set string, args ...any) {
	c.Exec(`UPDATE inbox SET stage = ?`+set+` WHERE space = ? AND id = ?`, slices.Concat([]any{to}, args, []any{c.Space, e.ID})...)
	if e.stage != over {
		c.Bump(counter(e.handle, e.stage), -1)
	}
	if to != over {
		c.Bump(counter(e.handle, to), 1)
	}
}

func withdraw(c *core.Call, condition string, args ...any) {
	for _, e := range load(c, condition, args...) {
		move(c, e, over, `, expires_at = 0`)
	}
}

// Withdraw ends an item, delivered or not. Its receipt stays as it is.
func Withdraw(c *core.Call, id int64) { withdraw(c, `i.id = ?`, id) }

// WithdrawPost ends the undelivered items of a post, and returns the recipients
// who had yet to see it and those who may have.
func WithdrawPost(c *core.Call, post int64) (unseen map[string]api.Reason, seen []string) {
	unseen = map[string]api.Reason{}
	for _, e := range load(c, `i.post = ? AND i.post > 0 ORDER BY i.id`, post) {
		if e.stage < delivered {
			move(c, e, over, ``)
		}
		if e.Reason == api.ReasonWatched {
			continue // watching is never a reason to be woken
		}
		if e.stage < delivered {
			unseen[e.handle] = e.Reason
		}
		if e.stage >= delivered || e.Repeat {
			seen = append(seen, e.handle)
		}
	}
	return unseen, seen
}

// WithdrawFrom ends one member's items of a post.
func WithdrawFrom(c *core.Call, handle string, post int64) {
	withdraw(c, `i.post = ? AND i.post > 0 AND i.handle || '' = ?`, post, handle)
}

// Sweep ends the items whose time is up.
func Sweep(c *core.Call) {
	withdraw(c, `i.expires_at > 0 AND i.expires_at <= ?`, c.Now)
	c.DueByEarliest(`SELECT MIN(expires_at) FROM inbox WHERE space = ? AND expires_at > 0`)
}

// EraseTask blanks the text of every item about a task.
func EraseTask(c *core.Call, task int64) {
	c.Exec(`UPDATE inbox SET text = '' WHERE space = ? AND task = ? AND task > 0 AND text <> ''`, c.Space, task)
	EraseAnswers(c)
}

// EraseAsk blanks the text of every item about an ask.
func EraseAsk(c *core.Call, ask int64) {
	c.Exec(`UPDATE inbox SET text = '' WHERE space = ? AND ask = ? AND ask > 0 AND text <> ''`, c.Space, ask)
}

// EraseAnswers empties the stored answers that hold items, after some text was erased.
func EraseAnswers(c *core.Call) { c.EraseReplays(AnswerSubject, []byte(`{"items":[],"left":0}`)) }

// Latest is the id of the newest item that a member was ever told, or 0.
func Latest(c *core.Call, handle string) (latest int64) {
	const newest = `(SELECT MAX(id) FROM inbox WHERE space = ? AND handle = ? AND stage = ?)`
	var ids [over + 1]int64
	var args, into []any
	for s := range ids {
		args, into = append(args, c.Space, handle, s), append(into, &ids[s])
	}
	c.Get(`SELECT `+newest+`, `+newest+`, `+newest+`, `+newest, args...).Scan(into...)
	return slices.Max(ids[:])
}

// Recount rebuilds the counters of a restored space, all at once.
func Recount(c *core.Call, _ int64) int64 {
	for _, row := range c.Query(`SELECT handle, stage, COUNT(*) FROM inbox WHERE space = ? AND stage < 3 GROUP BY handle, stage`, c.Space) {
		var e entry
		var n int64
		row.Scan(&e.handle, &e.stage, &n)
		c.Bump(counter(e.handle, e.stage), n)
	}
	return 0
}
