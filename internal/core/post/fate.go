package post

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/attachment"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// loadOwn loads a post of the caller's that still stands.
func loadOwn(c *core.Call, number int64) (api.Post, error) {
	p, err := Load(c, number)
	switch {
	case err != nil:
		return p, err
	case p.Author != c.Me():
		return p, api.Errorf(api.Denied, "post %d is by %s, and only its author can replace or retract it", p.Number, p.Author).WithFix("Reply to it with `post.send`.")
	case p.ReplacedBy != 0:
		return p, api.Errorf(api.PostNotStanding, "post %d was replaced by post %d", p.Number, p.ReplacedBy).WithFix("Name that one.").With("replaced_by", p.ReplacedBy)
	case p.Retracted, p.Hidden:
		return p, api.Errorf(api.PostNotStanding, "post %d is already retracted or hidden", p.Number).WithFix("Say what holds now with `post.send`.")
	}
	return p, nil
}

// setFate records whether, and why, a post no longer stands.
func setFate(c *core.Call, p *api.Post, fate api.PostFate) {
	if p.Standing() {
		c.Bump(fallenCounter, 1)
	}
	if p.PostFate = fate; p.Standing() {
		c.Bump(fallenCounter, -1)
	}
	c.Exec(`UPDATE posts SET replaced_by = ?, retracted = ?, rejected = ?, hidden = ? WHERE space = ? AND number = ?`,
		fate.ReplacedBy, fate.Retracted, fate.Rejected, fate.Hidden, c.Space, p.Number)
}

// SetRejected marks a result as sent back, or as offered again. A post of another kind stands by itself.
func SetRejected(c *core.Call, number int64, rejected bool) {
	if p, err := Load(c, number); err == nil && p.Kind == api.PostResult {
		fate := p.PostFate
		fate.Rejected = rejected
		setFate(c, &p, fate)
	}
}

// Replace posts a correction in the place of a post of the caller's, with its
// items. Whoever has yet to see the old one gets only the new.
func Replace(c *core.Call, in *api.PostReplaceIn) (api.PostSendOut, error) {
	old, err := loadOwn(c, in.Post)
	if err != nil {
		return api.PostSendOut{}, err
	}
	p := Written(in.PostWords)
	p.Kind, p.Channel, p.Task, p.To, p.ReplyTo, p.Thread = old.Kind, old.Channel, old.Task, old.To, old.ReplyTo, old.Root()
	p.Replaces, p.Ask, p.Items, p.Brief = old.Number, old.Ask, old.Items, old.Brief
	d, err := Compose(c, p)
	if err != nil {
		return api.PostSendOut{}, err
	}
	unseen, seen := inbox.WithdrawPost(c, old.Number)
	d.addressees = nil
	for _, handle := range slices.Sorted(maps.Keys(unseen)) {
		d.AlsoTell(c, unseen[handle], handle)
	}
	d.AlsoTell(c, api.ReasonReplaced, append(seen, old.To)...)
	out := d.Send(c)
	setFate(c, &old, api.PostFate{ReplacedBy: out.Post.Number})
	journal.Append(c, "post.replaced", subject(old.Number), journal.Facts{"by": out.Post.Number})
	return out, nil
}

// Retract takes back a post of the caller's, and tells those who may have seen it.
func Retract(c *core.Call, in *api.PostReasonIn) (api.Post, error) {
	p, err := loadOwn(c, in.Post)
	if err != nil {
		return p, err
	}
	_, seen := inbox.WithdrawPost(c, p.Number)
	for _, handle := range seen {
		inbox.Tell(c, handle, api.InboxItem{Reason: api.ReasonRetracted, Quote: c.Say(in.Reason), ItemDetail: api.ItemDetail{Subject: subject(p.Number)}})
	}
	setFate(c, &p, api.PostFate{Retracted: true})
	journal.Append(c, "post.retracted", subject(p.Number), nil, in.Reason)
	c.About = subject(p.Number)
	return p, nil
}

// Hide erases a post's words wherever they are kept, with its author's attachments.
func Hide(c *core.Call, in *api.PostReasonIn) (api.Post, error) {
	p, err := Load(c, in.Post)
	if err != nil || p.Hidden {
		return p, err
	}
	for _, fingerprint := range p.Fingerprints {
		c.Exec(`DELETE FROM fingerprints WHERE space = ? AND fingerprint = ? AND post = ?`, c.Space, fingerprint, p.Number)
	}
	for _, name := range p.Attachments {
		attachment.Erase(c, name, p.Author)
	}
	p = wordless(p)
	c.Exec(`UPDATE posts SET title = '', body = '', verified = '', assumed = '', parts = ?, sameness = 0 WHERE space = ? AND number = ?`, store.JSON(p.PostParts), c.Space, p.Number)
	setFate(c, &p, api.PostFate{ReplacedBy: p.ReplacedBy, Retracted: p.Retracted, Rejected: p.Rejected, Hidden: true})
	search.Remove(c, search.Posts, p.Number)
	journal.Erase(c, store.Column[int64](c.Tx, `SELECT event FROM posts WHERE space = ? AND number = ?`, c.Space, p.Number)...)
	journal.Append(c, "post.hidden", subject(p.Number), nil, in.Reason)
	inbox.WithdrawPost(c, p.Number)
	inbox.EraseAnswers(c)
	inbox.Tell(c, p.Author, api.InboxItem{Reason: api.ReasonHidden, Quote: c.Say(in.Reason), ItemDetail: api.ItemDetail{Subject: subject(p.Number)}})
	erased, err := json.Marshal(api.PostOut{Post: p})
	c.EraseReplays(subject(p.Number), erased)
	return p, err
}
