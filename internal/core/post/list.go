package post

import (
	"math"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/store"
)

// filter is the conditions of a list. Each repeats that of its partial index.
type filter struct {
	conditions []string
	args       []any
	// count gives the total cheaply if there is only the one condition.
	count func() int64
}

func (f *filter) add(count func() int64, condition string, args ...any) {
	f.conditions, f.args, f.count = append(f.conditions, condition), append(f.args, args...), count
}

func (f *filter) where() string { return strings.Join(append(f.conditions, ""), " AND ") }

func filterOf(c *core.Call, in *api.PostListIn) (*filter, error) {
	counted := func(name string) func() int64 { return func() int64 { return c.Count(name) } }
	inConversations := func(condition string, args ...any) func() int64 {
		return func() (n int64) {
			c.Get(`SELECT CAST(SUM(posts) AS BIGINT) FROM conversations WHERE `+condition+` AND space = ?`, append(args, c.Space)...).Scan(&n)
			return n
		}
	}
	f := &filter{count: counted("posts")}
	if name := strings.TrimPrefix(in.Channel, "#"); name != "" {
		f.add(counted(channelCounter(name)), `channel = ? AND channel <> ''`, name)
	}
	if in.Task != 0 {
		f.add(nil, `task = ? AND task > 0`, in.Task)
	}
	if in.Thread != 0 {
		p, err := Load(c, in.Thread)
		if err != nil {
			return nil, err
		}
		f.add(nil, `number IN (SELECT number FROM posts WHERE space = ? AND thread = ? AND thread > 0 UNION ALL SELECT CAST(? AS BIGINT))`, c.Space, p.Root(), p.Root())
	}
	switch who := Handle(in.Participant); {
	case who != "":
		if err := everMember(c, who); err != nil {
			return nil, err
		}
		f.add(inConversations(`(low = ? OR high = ?)`, who, who), `recipient <> '' AND (author = ? OR recipient = ?)`, who, who)
	case in.Direct && in.Conversation == 0:
		f.add(counted(directCounter), `recipient <> ''`)
	}
	if in.Conversation != 0 {
		f.add(inConversations(`number = ?`, in.Conversation), `conversation = ? AND conversation > 0`, in.Conversation)
	}
	if in.Author != "" {
		f.add(nil, `author = ?`, Handle(in.Author))
	}
	switch in.Kind {
	case "":
	case api.PostMessage:
		f.add(counted(kindCounter(in.Kind)), `kind = 'message'`)
	default:
		f.add(counted(kindCounter(in.Kind)), `kind = ? AND kind <> 'message'`, in.Kind)
	}
	if in.Fingerprint != "" {
		f.add(nil, `number IN (SELECT post FROM fingerprints WHERE space = ? AND fingerprint = ?)`, c.Space, in.Fingerprint)
	}
	if in.Standing {
		f.add(func() int64 { return c.Count("posts") - c.Count(fallenCounter) }, standing)
	}
	return f, nil
}

// everMember refuses a mistyped handle. What a former member wrote can still be listed.
func everMember(c *core.Call, handle string) error {
	if _, ever := member.Find(c.Tx, handle); ever {
		return nil
	}
	_, err := member.Get(c, handle)
	return err
}

func (f *filter) total(c *core.Call) (n int64, capped bool) {
	if f.count != nil && len(f.conditions) <= 1 {
		return f.count(), false
	}
	c.Get(`SELECT COUNT(*) FROM (SELECT 1 FROM posts WHERE `+f.where()+`space = ? LIMIT ?) counted`, append(f.args, c.Space, core.CountCap)...).Scan(&n)
	return n, n == core.CountCap
}

// List lists posts. The feed of direct messages starts with the newest.
func List(c *core.Call, in *api.PostListIn) (api.List[api.Post], error) {
	after, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Post]{}, err
	}
	f, err := filterOf(c, in)
	if err != nil {
		return api.List[api.Post]{}, err
	}
	order := `number > ? ORDER BY number LIMIT ?`
	if in.Order == "newest" || in.Order == "" && (in.Direct || in.Participant != "") {
		if order = `number < ? ORDER BY number DESC LIMIT ?`; after == 0 {
			after = math.MaxInt64
		}
	}
	where, args := f.where(), f.args
	if who := Handle(in.Participant); who != "" && len(f.conditions) == 1 {
		// A page of each direction, merged, costs the same for a rare participant as for a busy one.
		side := func(column string) string {
			return `SELECT number FROM (SELECT number FROM posts WHERE space = ? AND recipient <> '' AND ` + column + ` = ? AND ` + order + `) page`
		}
		where, args = `number IN (`+side("author")+` UNION ALL `+side("recipient")+`) AND `, slices.Repeat([]any{c.Space, who, after, in.Size() + 1}, 2)
	}
	posts := Select(c, where+order, append(args, after, in.Size()+1)...)
	FlagSources(c, posts)
	if in.Detail == api.Headlines {
		for i, p := range posts {
			posts[i] = wordless(p)
			posts[i].Title, posts[i].Confidence = Headline(p).Text, p.Confidence
		}
	}
	page := core.Afford(in.Page, in.Reading, posts, func(p api.Post) int { return len(strings.Join(Texts(&p), " ")) })
	total, capped := f.total(c)
	list := core.PageOf(page, posts, total, func(p api.Post) string { return core.NumberCursor(p.Number) })
	list.TotalCapped = capped
	return list, nil
}

// OfKind keeps those of the numbered posts that are of a kind, in their order.
func OfKind(c *core.Call, numbers []int64, kind api.PostKind) (kept []int64) {
	for chunk := range slices.Chunk(numbers, 512) {
		among, args := store.Among(chunk)
		found := store.Column[int64](c.Tx, `SELECT number FROM posts WHERE number IN `+among+` AND space = ? AND kind = ?`, append(args, c.Space, kind)...)
		kept = append(kept, slices.DeleteFunc(slices.Clone(chunk), func(n int64) bool { return !slices.Contains(found, n) })...)
	}
	return kept
}
