package post

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/attachment"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
)

const (
	// Within sameFor, the same direct message is stored once.
	sameFor     = time.Minute
	maxMentions = 32
)

// Draft is a post that has been checked and placed, but not stored.
type Draft struct {
	api.Post
	// NoReply tells the recipients that the thread is settled.
	NoReply bool

	parent       api.Post
	channel      *channel
	conversation *conversation
	sameness     int64
	addressees   []addressee
}

type addressee struct {
	*member.State
	reason api.Reason
}

// Handle reads a member's name as people type it.
func Handle(typed string) string { return strings.TrimPrefix(typed, "@") }

// Written is a post with an author's words.
func Written(w api.PostWords) api.Post {
	return api.Post{Title: w.Title, Body: w.Body, Verified: w.Verified, Assumed: w.Assumed, PostParts: api.PostParts{
		Sources: w.Sources, Confidence: w.Confidence, Fingerprints: w.Fingerprints, Attachments: slices.Clone(w.Attachments),
	}}
}

// Compose checks a post by the caller and finds its place: with To the pair's
// conversation, else that of the post it replies to, else a channel or a task's thread.
func Compose(c *core.Call, p api.Post) (*Draft, error) {
	d := &Draft{Post: p}
	d.To, d.Channel, d.NoRole = Handle(d.To), strings.TrimPrefix(d.Channel, "#"), c.Caller.Role == ""
	if d.To != "" && d.Channel != "" {
		return nil, api.Errorf(api.Invalid, "a post goes to a member or to a channel, not both").With("field", "channel").
			WithFix("Leave out one. To tell a member of a channel's post, write @handle in it.")
	}
	if err := d.checkReferences(c); err != nil {
		return nil, err
	}
	if d.ReplyTo != 0 {
		if err := d.follow(c); err != nil {
			return nil, err
		}
	}
	if d.To != "" {
		return d, d.placeInConversation(c)
	}
	if d.Channel == "" && d.Task != 0 {
		return d, nil
	}
	d.Channel = cmp.Or(d.Channel, api.General)
	if err := core.CheckName("channel", d.Channel); err != nil {
		return nil, err
	}
	if d.channel = loadChannel(c, d.Channel); d.channel.archived {
		return nil, api.Errorf(api.PlaceArchived, "the channel %s is archived", d.Channel).
			WithFix("Post elsewhere, or have a coordinator open it again: `channel.archive` with undo.")
	}
	return d, nil
}

func (d *Draft) checkReferences(c *core.Call) error {
	for _, source := range d.Sources {
		if source > c.Count("posts") {
			return notFound(source).WithFix("Name earlier posts of this space as sources.").With("field", "sources")
		}
	}
	for i, name := range d.Attachments {
		a, err := attachment.Describe(c, name)
		if err != nil {
			return err
		}
		d.Attachments[i] = a.SHA256
	}
	return nil
}

// follow puts a reply in its parent's thread and, unless it names a place, in its place.
func (d *Draft) follow(c *core.Call) (err error) {
	if d.parent, err = Load(c, d.ReplyTo); err != nil {
		return err
	}
	p := d.parent
	d.Thread, d.Task = p.Root(), cmp.Or(d.Task, p.Task)
	if p.Conversation == 0 {
		if d.To == "" {
			d.Channel = cmp.Or(d.Channel, p.Channel)
		}
		return nil
	}
	other := p.Author
	if other == c.Me() {
		other = p.To
	}
	// Whoever owes one of a handoff's items answers its author, in their own conversation.
	owesItem := slices.ContainsFunc(p.Items, func(item api.PostItem) bool { return item.To == c.Me() || p.Author == c.Me() && item.To == d.To })
	switch {
	case p.Author != c.Me() && p.To != c.Me() && !owesItem:
		return api.Errorf(api.Denied, "post %d is in the conversation of %s and %s, where only they can reply", p.Number, p.Author, p.To).
			WithFix("Write to one of them with to and no reply_to, and name the post.")
	case d.Channel != "" || d.To != "" && d.To != other && !owesItem:
		return api.Errorf(api.Invalid, "a reply to post %d goes to %s, in the same conversation", p.Number, other).
			WithFix("Leave out to and channel, or reply_to.").With("field", "reply_to")
	}
	d.To = cmp.Or(d.To, other)
	return nil
}

// Recipient looks up a member that a post can be for.
func Recipient(c *core.Call, field, handle string) (*member.State, error) {
	to := member.StateOf(c, handle)
	return to, checkRecipient(c, field, to)
}

func checkRecipient(c *core.Call, field string, to *member.State) error {
	switch {
	case c.Caller.Role == "":
		return api.Errorf(api.Denied, "only a member can write to a member").WithFix("Post in a channel, or join the space.")
	case to.Handle == c.Me():
		return api.Errorf(api.Invalid, "%s is you", to.Handle).WithFix("Name another member. To keep a note for yourself, post a dossier.").With("field", field)
	case to.Role == "":
		_, err := member.Get(c, to.Handle)
		return err
	}
	return nil
}

// MayMessage refuses a direct message that the space's settings do not allow.
func MayMessage(c *core.Call, to *member.State) error {
	switch policy := *c.Settings().DirectMessages; {
	case policy == "off":
		return api.Errorf(api.Denied, "direct messages are off in this space").WithFix("Post in a channel, and write @%s in it.", to.Handle)
	case policy == "coordinator" && !c.Caller.Role.AtLeast(api.Coordinator) && !to.Role.AtLeast(api.Coordinator):
		return api.Errorf(api.Denied, "in this space a direct message must be from or to a coordinator").WithFix("Write to a coordinator, or post in a channel.")
	}
	return nil
}

func (d *Draft) placeInConversation(c *core.Call) error {
	hash := sha256.New()
	_ = json.MarshalWrite(hash, []any{c.Me(), &d.Post}) // plain values
	d.sameness = int64(binary.BigEndian.Uint64(hash.Sum(nil))>>1) | 1
	to, pair := loadPair(c, d.To, d.sameness)
	if err := cmp.Or(checkRecipient(c, "to", to), MayMessage(c, to)); err != nil {
		return err
	}
	d.Tell(to, api.ReasonDirect)
	if d.conversation = pair; pair.Archived {
		return api.Errorf(api.PlaceArchived, "your conversation with %s, number %d, is archived", d.To, pair.Number).
			WithFix("Open it again: `conversation.archive` with undo.").With("conversation", pair.Number)
	}
	return nil
}

// Repeated answers for a direct message that the caller has just sent before.
func (d *Draft) Repeated(c *core.Call) (out api.PostSendOut, repeated bool) {
	if d.conversation == nil || d.conversation.same == 0 {
		return out, false
	}
	out.Post, _ = Load(c, d.conversation.same)
	out.Recipients, out.Duplicate, c.About = d.recipients(c), true, subject(out.Post.Number)
	return out, true
}

// Tell makes a member a recipient, or gives one another reason.
func (d *Draft) Tell(to *member.State, reason api.Reason) {
	d.addressees = slices.DeleteFunc(d.addressees, func(a addressee) bool { return a.Handle == to.Handle })
	d.addressees = append(d.addressees, addressee{to, reason})
}

// AlsoTell adds those of some handles who are members and not yet recipients.
func (d *Draft) AlsoTell(c *core.Call, reason api.Reason, handles ...string) {
	handles = slices.DeleteFunc(slices.Clone(handles), func(h string) bool { return h == "" || h == c.Me() || d.tells(h) })
	if len(handles) == 0 {
		return
	}
	members := member.StatesOf(c, handles)
	for _, handle := range handles {
		if s := members[handle]; s != nil && !d.tells(handle) {
			d.addressees = append(d.addressees, addressee{s, reason})
		}
	}
}

func (d *Draft) tells(handle string) bool {
	return slices.ContainsFunc(d.addressees, func(a addressee) bool { return a.Handle == handle })
}

// Send stores the post, tells its recipients, and says what is known of them.
func (d *Draft) Send(c *core.Call) api.PostSendOut {
	d.AlsoTell(c, api.ReasonReply, d.parent.Author)
	d.AlsoTell(c, api.ReasonMention, mentions(d.Body)...)
	out := api.PostSendOut{Recipients: d.recipients(c)}
	if d.ReplyTo != 0 && d.Replaces == 0 {
		inbox.Replied(c, d.ReplyTo)
	}

	var watchers []string
	switch {
	case d.conversation != nil:
		d.Conversation, watchers = d.conversation.ensure(c), d.conversation.watchers
	case d.channel != nil:
		d.channel.ensure(c)
		watchers = d.channel.watchers
	}
	insert(c, &d.Post, d.sameness)
	if d.conversation != nil {
		d.conversation.advance(c, d.Number)
	}

	item := api.InboxItem{Post: d.Number, Task: d.Task, Quote: c.Say(""), PostParts: api.PostParts{Ask: d.Ask}, ItemDetail: api.ItemDetail{NoReply: d.NoReply}}
	item.Quiet = d.NoRole // a stranger's words are kept for a member, but never start its turn
	for _, a := range d.addressees {
		item.Reason = a.reason
		inbox.Tell(c, a.Handle, item)
	}
	item.Reason = api.ReasonWatched
	for _, handle := range watchers {
		if !d.tells(handle) {
			inbox.Tell(c, handle, item)
		}
	}
	posts := []api.Post{d.Post}
	FlagSources(c, posts)
	out.Post, c.About = posts[0], subject(d.Number)
	return out
}

func (d *Draft) recipients(c *core.Call) []api.Recipient {
	recipients := make([]api.Recipient, len(d.addressees))
	for i, a := range d.addressees {
		recipients[i] = api.Recipient{To: a.Handle, Availability: a.Availability(c)}
		if r := &recipients[i]; d.NoRole && r.Reach == api.ReachNow {
			r.Reach = api.ReachNextTurn
		}
	}
	return recipients
}

// mentions finds the names after an @ that starts a word.
func mentions(body string) (names []string) {
	inName := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("._-", r)
	}
	if !strings.Contains(body, "@") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(body), func(r rune) bool { return r != '@' && r != '/' && !inName(r) }) {
		name, mentioned := strings.CutPrefix(strings.Trim(word, "._-"), "@")
		if mentioned && len(names) < maxMentions && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
