package post

import (
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/store"
)

type channel struct {
	name             string
	exists, archived bool
	watchers         []string
}

// loadChannel is read once for all the posts of a batch.
func loadChannel(c *core.Call, name string) *channel {
	return store.Memo(c.Tx, "channel/"+name, func() *channel {
		ch := &channel{name: name}
		ch.exists = c.Get(`SELECT archived, watchers FROM channels WHERE space = ? AND name = ?`, c.Space, name).Scan(&ch.archived, store.JSON(&ch.watchers))
		return ch
	})
}

func (ch *channel) ensure(c *core.Call) {
	if !ch.exists {
		ch.save(c)
	}
}

func (ch *channel) save(c *core.Call) {
	ch.exists = true
	c.Exec(`INSERT INTO channels (space, name, archived, watchers) VALUES (?, ?, ?, ?)
		ON CONFLICT (space, name) DO UPDATE SET archived = excluded.archived, watchers = excluded.watchers`, c.Space, ch.name, ch.archived, store.JSON(ch.watchers))
}

func selectChannels(c *core.Call, condition string, args ...any) []api.Channel {
	rows := c.Query(`
		SELECT name, archived, watchers, p.number, p.at FROM channels h LEFT JOIN posts p ON p.space = h.space
		AND p.number = (SELECT MAX(number) FROM posts WHERE space = h.space AND channel = h.name AND channel <> '')
		WHERE h.space = ? AND `+condition, append([]any{c.Space}, args...)...)
	channels, counters := make([]api.Channel, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		ch := &channels[i]
		var watchers []string
		row.Scan(&ch.Name, &ch.Archived, store.JSON(&watchers), &ch.LastPost, &ch.LastAt)
		ch.Watching, counters[i] = slices.Contains(watchers, c.Me()), channelCounter(ch.Name)
	}
	for i, n := range c.Counts(counters...) {
		channels[i].Posts = n
	}
	return channels
}

// Channels lists the open or the archived channels by name.
func Channels(c *core.Call, in *api.ChannelListIn) (api.List[api.Channel], error) {
	var total int64
	c.Get(`SELECT COUNT(*) FROM channels WHERE space = ? AND archived = ?`, c.Space, in.Archived).Scan(&total)
	channels := selectChannels(c, `archived = ? AND name > ? ORDER BY name LIMIT ?`, in.Archived, in.After, in.Size()+1)
	return core.PageOf(in.Page, channels, total, func(ch api.Channel) string { return ch.Name }), nil
}

// changeChannel applies a change to a channel that exists. The default one always does.
func changeChannel(c *core.Call, name string, change func(*channel)) (out api.ChannelOut, err error) {
	ch := loadChannel(c, strings.TrimPrefix(name, "#"))
	if !ch.exists && ch.name != api.General {
		return out, api.Errorf(api.NotFound, "there is no channel called %q", name).WithFix("See them with `channel.list`. A channel's first post makes it.")
	}
	change(ch)
	ch.save(c)
	if saved := selectChannels(c, `name = ?`, ch.name); len(saved) > 0 {
		out.Channel = saved[0]
	}
	return out, nil
}

// ArchiveChannel closes a channel to new posts, or opens it again.
func ArchiveChannel(c *core.Call, in *api.ChannelIn) (api.ChannelOut, error) {
	return changeChannel(c, in.Channel, func(ch *channel) {
		if ch.archived == in.Undo {
			ch.archived = !in.Undo
			journal.Append(c, "channel.archived", "channel:"+ch.name, journal.Facts{"archived": ch.archived})
		}
	})
}

// WatchChannel starts or ends the caller's watch.
func WatchChannel(c *core.Call, in *api.ChannelIn) (api.ChannelOut, error) {
	return changeChannel(c, in.Channel, func(ch *channel) { ch.watchers = watch(c, ch.watchers, in.Undo) })
}

func watch(c *core.Call, watchers []string, undo bool) []string {
	watchers = slices.DeleteFunc(watchers, func(handle string) bool { return handle == c.Me() })
	if undo {
		return watchers
	}
	return append(watchers, c.Me())
}
