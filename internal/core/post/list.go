package post

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/store"
)

// condition is one of a list's filters. It repeats the condition of its partial index.
type condition struct {
	sql     string
	args    []any
	reach   int64    // the posts that a walk along its index reads
	matches int64    // the posts that meet it; -1 if no counter says
	sides   []string // the two walks that stand in for it, if it needs two
}

// filter walks the index of its first condition, and tests the others on the way.
// A planner would not know that one channel or kind holds most posts, and another few.
type filter []condition

const allPosts = `1 = 1`

// filterOf puts first the condition whose walk is shortest.
func filterOf(c *core.Call, in *api.PostListIn) (all filter, err error) {
	everything := c.Count("posts")
	counted := func(n int64, sql string, args ...any) {
		all = append(all, condition{sql: sql, args: args, reach: n, matches: n})
	}
	few := func(sql string, args ...any) { all = append(all, condition{sql: sql, args: args, matches: -1}) }
	unindexed := func(n int64, sql string, args ...any) {
		all = append(all, condition{sql: sql, args: args, reach: math.MaxInt64, matches: n})
	}
	inConversations := func(where string, arg any) (n int64) {
		c.Get(`SELECT CAST(SUM(posts) AS BIGINT) FROM conversations WHERE space = ? AND `+where, c.Space, arg).Scan(&n)
		return n
	}
	who := Handle(in.Participant)
	if name := strings.TrimPrefix(in.Channel, "#"); name != "" {
		n := c.Count(channelCounter(name))
		if in.Direct || who != "" || in.Conversation != 0 {
			n = 0 // no direct message is in a channel
		}
		counted(n, `channel = ? AND channel <> ''`, name)
	}
	if in.Task != 0 {
		few(`task = ? AND task > 0`, in.Task)
	}
	if in.Thread != 0 {
		p, err := Load(c, in.Thread)
		if err != nil {
			return nil, err
		}
		few(`number IN (SELECT number FROM posts WHERE space = ? AND thread = ? AND thread > 0 UNION ALL SELECT CAST(? AS BIGINT))`, c.Space, p.Root(), p.Root())
	}
	switch {
	case who != "":
		if err := member.CheckEver(c, who); err != nil {
			return nil, err
		}
		counted(inConversations(`low = ?`, who)+inConversations(`high = ?`, who), `recipient <> '' AND ? IN (author, recipient)`, who)
		all[len(all)-1].sides = []string{`recipient <> '' AND author = ?`, `recipient <> '' AND recipient = ?`}
	case in.Direct && in.Conversation == 0:
		counted(c.Count(directCounter), `recipient <> ''`)
	}
	if in.Conversation != 0 {
		counted(inConversations(`number = ?`, in.Conversation), `conversation = ? AND conversation > 0`, in.Conversation)
	}
	if author := Handle(in.Author); author != "" && in.Direct {
		few(`recipient <> '' AND author = ?`, author)
	} else if author != "" {
		// No counter says how many they are, so any walk that is known to be short goes first.
		all = append(all, condition{
			sql: `author = ?`, args: []any{author}, reach: min(everything, core.CountCap), matches: -1,
			sides: []string{`recipient = '' AND author = ?`, `recipient <> '' AND author = ?`},
		})
	}
	switch in.Kind {
	case "":
	case api.PostMessage:
		unindexed(c.Count(kindCounter(in.Kind)), `kind = 'message'`)
	default:
		counted(c.Count(kindCounter(in.Kind)), `kind = ? AND kind <> 'message'`, in.Kind)
	}
	if in.Fingerprint != "" {
		few(`number IN (SELECT post FROM fingerprints WHERE space = ? AND fingerprint = ?)`, c.Space, in.Fingerprint)
	}
	if in.Standing {
		unindexed(everything-c.Count(fallenCounter), standing)
	}
	if !slices.ContainsFunc(all, func(f condition) bool { return f.reach <= everything }) {
		counted(everything, allPosts)
	}
	slices.SortStableFunc(all, func(a, b condition) int { return cmp.Compare(a.reach, b.reach) })
	return all, nil
}

func (f filter) walks() []string {
	switch first := f[0]; {
	case first.matches == 0:
		return nil
	case first.sides != nil:
		return first.sides
	}
	return []string{f[0].sql}
}

// others is 1 for a post that meets the other conditions, in a form that no index serves.
func (f filter) others() (sql string, args []any) {
	sql = allPosts
	for _, other := range f[1:] {
		sql, args = sql+` AND `+other.sql, append(args, other.args...)
	}
	return `CASE WHEN ` + sql + ` THEN 1 ELSE 0 END`, args
}

// numbers finds the first posts after a cursor.
func (f filter) numbers(c *core.Call, newest bool, after int64, limit int) (found []int64) {
	order := `number > ? ORDER BY number LIMIT ?`
	if newest {
		order, after = `number < ? ORDER BY number DESC LIMIT ?`, cmp.Or(after, math.MaxInt64)
	}
	others, args := f.others()
	for _, walk := range f.walks() {
		found = append(found, store.Column[int64](c.Tx, `SELECT number FROM posts WHERE `+walk+` AND `+others+` = 1 AND space = ? AND `+order,
			slices.Concat(f[0].args, args, []any{c.Space, after, limit})...)...)
	}
	if slices.Sort(found); newest {
		slices.Reverse(found)
	}
	return found[:min(len(found), limit)]
}

// total is capped if no counter knows it and the walk is long.
func (f filter) total(c *core.Call) (total int64, capped bool) {
	if last := f[len(f)-1]; last.matches >= 0 && (len(f) == 1 || len(f) == 2 && f[0].sql == allPosts) {
		return last.matches, false
	}
	others, args := f.others()
	for _, walk := range f.walks() {
		var walked, met int64
		c.Get(`SELECT COUNT(*), CAST(SUM(met) AS BIGINT) FROM (SELECT `+others+` AS met FROM posts WHERE `+walk+` AND space = ? LIMIT ?) walked`,
			slices.Concat(args, f[0].args, []any{c.Space, core.CountCap})...).Scan(&walked, &met)
		total, capped = total+met, capped || walked == core.CountCap
	}
	return total, capped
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
	numbers := f.numbers(c, in.Order == "newest" || in.Order == "" && (in.Direct || in.Participant != ""), after, in.Size()+1)
	if len(numbers) == 0 && after == 0 { // only now, since an outsider can post in an open space
		if err := member.CheckEver(c, Handle(in.Author)); err != nil {
			return api.List[api.Post]{}, err
		}
	}
	posts, found := make([]api.Post, len(numbers)), LoadAll(c, numbers)
	for i, n := range numbers {
		posts[i] = found[n]
	}
	FlagSources(c, posts)
	if in.Detail == api.Headlines {
		for i, p := range posts {
			posts[i] = wordless(p)
			posts[i].Title, posts[i].Confidence = Headline(p).Text, p.Confidence
		}
	}
	page := core.Afford(in.Page, in.Reading, posts, func(p api.Post) int { return len(strings.Join(Texts(&p), " ")) })
	total, capped := int64(len(posts)), false
	if after != 0 || len(posts) > in.Size() {
		total, capped = f.total(c)
	}
	list := core.PageOf(page, posts, max(total, int64(len(posts))), func(p api.Post) string { return core.NumberCursor(p.Number) })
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
