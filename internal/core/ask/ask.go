// Package ask keeps the open items that one member owes another, and says when
// a thread of them is settled.
package ask

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/core/tally"
	"rota/internal/store"
)

// owed is the condition of api.AskState.Owed.
const owed = `state IN ('open', 'blocked', 'deferred')`

// record is an ask as it is stored, without its words.
type record struct {
	api.Ask
	lifetime time.Duration
	dueAt    time.Time
	sameness string
}

const changingColumns = `state, post, last_post, round, blocked_on, updated_at, answered_at, due_at, sameness, outcome`

func (a *record) changing() []any {
	return []any{&a.State, &a.Post, &a.LastPost, &a.Round, &a.BlockedOn, &a.UpdatedAt, &a.AnsweredAt, &a.dueAt, &a.sameness, store.JSON(&a.AskOutcome)}
}

const fixedColumns = `number, asker, recipient, thread, task, chosen_by, opened_at, lifetime`

func (a *record) fixed() []any {
	return []any{&a.Number, &a.Author, &a.To, &a.Thread, &a.Task, &a.ChosenBy, &a.OpenedAt, &a.lifetime}
}

func find(c *core.Call, condition string, args ...any) []*record {
	rows := c.Query(`SELECT `+fixedColumns+`, `+changingColumns+` FROM asks WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]*record, len(rows))
	for i, row := range rows {
		found[i] = &record{}
		row.Scan(append(found[i].fixed(), found[i].changing()...)...)
	}
	return found
}

func load(c *core.Call, number int64) (*record, error) {
	if found := find(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return nil, api.Errorf(api.NotFound, "there is no ask %d", number).WithFix("Check the number with `ask.list`.")
}

func (a *record) save(c *core.Call) {
	c.Exec(`INSERT INTO asks (space, `+fixedColumns+`, `+changingColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (space, number) DO UPDATE SET (`+changingColumns+`) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		slices.Concat([]any{c.Space}, a.fixed(), a.changing(), a.changing())...)
}

func (a *record) subject() string { return core.Subject("ask", a.Number) }

// enter moves the ask to a state and saves it, with its timers. A deferral's
// end must already be in dueAt.
func (a *record) enter(c *core.Call, state api.AskState, event string, texts ...string) {
	if a.State == api.AskIsOpen && state != api.AskCancelled && state != api.AskClosed {
		tally.AskWaited(c, a.UpdatedAt)
	}
	switch {
	case state == api.AskIsOpen, state == api.AskBlocked && a.State == api.AskDeferred:
		a.dueAt = c.Now.Add(a.lifetime)
	case !state.Owed():
		a.dueAt, a.sameness = time.Time{}, ""
	}
	if state != api.AskBlocked {
		a.BlockedOn = ""
	}
	if a.State, a.UpdatedAt = state, c.Now; state.Owed() {
		c.DueBy(a.dueAt)
		c.DueBy(c.Now.Add(c.Settings().StallAfter.Std()))
	}
	a.save(c)
	tally.Ask(c, state)
	facts := journal.Facts{"from": a.Author, "to": a.To}
	if state == api.AskClosed {
		facts["outcome"], facts["changed_artifact"] = a.Outcome, a.Before != a.After
	}
	journal.Append(c, "ask."+event, a.subject(), facts, texts...)
}

// views adds the asks' words, from their posts.
func views(c *core.Call, records ...*record) []api.Ask {
	var numbers []int64
	for _, a := range records {
		numbers = append(numbers, a.Post, a.LastPost)
	}
	posts, asks := post.LoadAll(c, numbers), make([]api.Ask, len(records))
	for i, a := range records {
		v, opening, last := a.Ask, posts[a.Post], posts[a.LastPost]
		v.Byline, v.Question, v.AskBrief, v.Latest = opening.Byline, opening.Body, opening.Brief, api.Quote{Byline: last.Byline, Text: last.Body}
		if n := slices.IndexFunc(opening.Items, func(item api.PostItem) bool { return item.Ask == a.Number }); n >= 0 {
			v.Question = opening.Items[n].Text
		}
		if a.State == api.AskDeferred {
			v.ResumesAt = a.dueAt
		} else {
			v.ExpiresAt = a.dueAt
		}
		asks[i] = v
	}
	return asks
}

// headlines are views with only the start of their words.
func headlines(c *core.Call, records []*record) []api.Ask {
	asks := views(c, records...)
	for i := range asks {
		a := &asks[i]
		a.Question, a.Latest.Text = core.Headline(a.Question), core.Headline(a.Latest.Text)
		a.AskBrief = api.AskBrief{Blocks: core.Headline(a.Blocks), Fallback: core.Headline(a.Fallback)}
	}
	return asks
}

func (a *record) answer(c *core.Call, recipients []api.Recipient) api.AskOut {
	c.About = a.subject()
	return api.AskOut{Ask: views(c, a)[0], Thread: ThreadOf(c, a.Thread), Recipients: recipients}
}

// Get shows an ask.
func Get(c *core.Call, in *api.AskGetIn) (api.AskOut, error) {
	a, err := load(c, in.Ask)
	if err != nil {
		return api.AskOut{}, err
	}
	out := a.answer(c, nil)
	out.Shortened = core.Abridge(in.Reading, &out.Ask.Question, &out.Ask.Latest.Text)
	return out, nil
}

// List lists asks by number.
func List(c *core.Call, in *api.AskListIn) (api.List[api.Ask], error) {
	after, err := core.AfterNumber(in.Page)
	if err := cmp.Or(err, member.CheckEver(c, post.Handle(in.To)), member.CheckEver(c, post.Handle(in.From))); err != nil {
		return api.List[api.Ask]{}, err
	}
	var where strings.Builder
	var args []any
	for _, f := range []struct {
		given     bool
		condition string
		value     any
	}{
		{in.State != "", `state = ?`, in.State},
		{in.To != "", `recipient = ?`, post.Handle(in.To)},
		{in.From != "", `asker = ?`, post.Handle(in.From)},
		{in.Task != 0, `task = ? AND task > 0`, in.Task},
	} {
		if f.given {
			where.WriteString(f.condition + ` AND `)
			args = append(args, f.value)
		}
	}
	total := c.Count("asks")
	if len(args) > 0 {
		c.Get(`SELECT COUNT(*) FROM (SELECT 1 FROM asks WHERE `+where.String()+`space = ? LIMIT ?) counted`, append(args, c.Space, core.CountCap)...).Scan(&total)
	}
	asks := views(c, find(c, where.String()+`number > ? ORDER BY number LIMIT ?`, append(args, after, in.Size()+1)...)...)
	page := core.AbridgePage(in.Page, in.Reading, asks, func(a *api.Ask) []*string { return []*string{&a.Question, &a.Latest.Text} })
	list := core.PageOf(page, asks, total, func(a api.Ask) string { return core.NumberCursor(a.Number) })
	list.TotalCapped = len(args) > 0 && total == core.CountCap
	return list, nil
}

// Pending lists the oldest asks that the caller owes, and those that it is owed.
func Pending(c *core.Call) (owes, awaits []api.Ask) {
	if c.Count("asks") == 0 {
		return nil, nil
	}
	const oldest = ` = ? AND ` + owed + ` ORDER BY number LIMIT 20`
	return headlines(c, find(c, `recipient`+oldest, c.Me())), headlines(c, find(c, `asker`+oldest, c.Me()))
}

// Expected lists, without their words, the asks that someone should be answering, the least recently moved first.
func Expected(c *core.Call, limit int) (asks []api.Ask) {
	for _, a := range find(c, `due_at > 0 AND state <> 'deferred' ORDER BY updated_at, number LIMIT ?`, limit) {
		asks = append(asks, a.Ask)
	}
	return asks
}

// Headlines loads those of the numbered asks that exist, with the start of their words.
func Headlines(c *core.Call, numbers []int64) []api.Ask {
	among, args := store.Among(append(numbers, 0))
	return headlines(c, find(c, `number IN `+among, args...))
}
