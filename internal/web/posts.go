package web

import (
	"fmt"
	"slices"

	"rota/api"
	"rota/internal/core"
)

func init() {
	pages[inSpace+"/posts/{post}"] = threadPage
	pages[inSpace+"/asks/{ask}"] = func(v *visit) page {
		return page{Redirect: v.at("posts", peek(v, api.AskGet, api.AskGetIn{Ask: v.number("ask")}).Ask.Post)}
	}
}

// postView is a post with what has become of it.
type postView struct {
	api.Post
	Receipts []api.Receipt
	Asks     []api.Ask // those that it opened
	Answers  string    // the headline of the post that it replies to, if that is at hand
	Cited    []api.Link
	Apart    bool // it stands outside its place, so it says where that is
}

func viewPosts(v *visit, posts []api.Post, apart bool) []postView {
	if len(posts) == 0 {
		return nil
	}
	views, place := make([]postView, len(posts)), map[int64]*postView{}
	var in api.PostsIn
	for i, p := range posts {
		views[i], place[p.Number], in.Posts = postView{Post: p, Apart: apart}, &views[i], append(in.Posts, p.Number)
	}
	receipts := peek(v, api.PostReceipts, in).Receipts
	if slices.ContainsFunc(receipts, func(r api.Receipt) bool { return r.To == v.Me.Handle && r.State == api.Stored }) {
		mail, _ := try(v, api.InboxList, api.InboxListIn{Page: all})
		v.deliver(slices.DeleteFunc(mail.Items, func(item api.InboxItem) bool { return place[item.Post] == nil }))
		receipts = peek(v, api.PostReceipts, in).Receipts
	}
	for _, r := range receipts {
		place[r.Post].Receipts = append(place[r.Post].Receipts, r)
	}
	for i := range views {
		p := &views[i]
		if earlier := place[p.ReplyTo]; earlier != nil {
			p.Answers = earlier.Author + ": " + core.Headline(earlier.Body)
		}
		p.findAsks(v)
		p.findSources(v)
	}
	return views
}

// deliver records that a person has been shown some mail. An agent that reads
// a page still gets its mail the usual way.
func (v *visit) deliver(shown []api.InboxItem) {
	in := api.InboxConfirmIn{Route: api.RouteWeb}
	for _, item := range shown {
		if item.DeliveredAt.IsZero() {
			in.IDs = append(in.IDs, item.ID)
		}
	}
	if in.IDs != nil && v.Me.Kind == api.Person && !isTwin(v.r) {
		_, _ = try(v, api.InboxConfirm, in) // an archived space refuses it, and can still be read
	}
}

func (p *postView) findAsks(v *visit) {
	for _, item := range append([]api.PostItem{{Ask: p.Ask}}, p.Items...) {
		if item.Ask == 0 {
			continue
		}
		if ask := peek(v, api.AskGet, api.AskGetIn{Ask: item.Ask}).Ask; ask.Post == p.Number {
			p.Asks = append(p.Asks, ask)
		}
	}
}

func (p *postView) findSources(v *visit) {
	var in api.LinkResolveIn
	for _, source := range p.Sources {
		in.Links = append(in.Links, fmt.Sprint(source))
	}
	if in.Links != nil {
		p.Cited = peek(v, api.LinkResolve, in).Links
	}
}

// Stale reports whether one of the post's sources no longer stands.
func (p postView) Stale(source int64) bool { return slices.Contains(p.StaleSources, source) }

// transcript is the latest page of some posts, in the order they were written.
type transcript struct {
	List  api.List[api.Post]
	Posts []postView
}

func transcriptOf(v *visit, in api.PostListIn) transcript {
	in.Order, in.Page = "newest", v.page()
	t := transcript{List: ask(v, api.PostList, in)}
	t.Posts = viewPosts(v, t.List.Items, false)
	slices.Reverse(t.Posts)
	return t
}

func threadPage(v *visit) page {
	opened := ask(v, api.PostGet, api.PostGetIn{Post: v.number("post")})
	p := page{Template: "thread", Title: "Thread", Section: "messages"}
	if opened.Post.Channel != "" {
		p.Section = "#" + opened.Post.Channel
	} else if opened.Post.To == "" {
		p.Section = "tasks"
	}
	p.Data = struct {
		transcript
		api.PostOut
	}{transcriptOf(v, api.PostListIn{Thread: opened.Post.Number}), opened}
	return p
}

func findingsPage(v *visit) page {
	list := ask(v, api.PostList, api.PostListIn{Kind: api.PostFinding, Order: "newest", Page: v.page()})
	return page{Template: "findings", Title: "Findings", Section: "documents", Data: transcript{list, viewPosts(v, list.Items, true)}}
}
