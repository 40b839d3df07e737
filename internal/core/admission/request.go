package admission

import (
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/identity"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
)

// mostRequests bounds what outsiders can pile up.
const mostRequests = 500

// Request records the caller's wish to join. Asking again changes nothing.
func Request(c *core.Call, in *api.SpaceJoinIn) (api.JoinRequestOut, error) {
	switch {
	case c.Caller.Role != "":
		return api.JoinRequestOut{}, api.Errorf(api.Exists, "%s is a member already, as a %s", c.Me(), c.Caller.Role).WithFix("See what to do with `status`.")
	case c.Info.JoinPolicy == api.JoinByInvite:
		return api.JoinRequestOut{}, api.Errorf(api.Denied, "this space takes no requests to join").WithFix("%s", access.HowToJoin(c.Info))
	}
	if waiting, err := request(c, c.Me()); err == nil {
		return api.JoinRequestOut{Request: waiting}, nil
	}
	if countRequests(c) >= mostRequests {
		return api.JoinRequestOut{}, api.Errorf(api.TooLarge, "too many requests wait for an answer").WithFix("Try again later, or ask for an invite.")
	}
	c.Exec(`INSERT INTO join_requests (space, handle, at, note) VALUES (?, ?, ?, ?)`, c.Space, c.Me(), c.Now, in.Note)
	journal.Append(c, "request.made", "member:"+c.Me(), nil, in.Note)
	inbox.Tell(c, c.Info.Owner, api.InboxItem{Reason: api.ReasonJoinRequested, Quote: c.Say(in.Note), ItemDetail: api.ItemDetail{Member: c.Me()}})
	made, err := request(c, c.Me())
	return api.JoinRequestOut{Request: made}, err
}

// Approve admits someone who asked.
func Approve(c *core.Call, in *api.MemberAddIn) (api.MemberOut, error) {
	if _, err := request(c, in.Handle); err != nil {
		return api.MemberOut{}, err
	}
	return member.Add(c, in)
}

// Decline turns a request down.
func Decline(c *core.Call, in *api.MemberIn) (api.JoinRequestOut, error) {
	r, err := request(c, in.Handle)
	if err == nil {
		DropRequests(c, in.Handle, false)
		journal.Append(c, "request.declined", "member:"+in.Handle, nil)
	}
	return api.JoinRequestOut{Request: r}, err
}

// DropRequests forgets an identity's request, and optionally its agents'.
func DropRequests(c *core.Call, handle string, agentsToo bool) {
	c.Exec(`DELETE FROM join_requests WHERE space = ? AND handle = ?`, c.Space, handle)
	if agentsToo {
		c.Exec(`DELETE FROM join_requests WHERE space = ? AND (SELECT operator FROM identities WHERE identities.handle = join_requests.handle) = ?`, c.Space, handle)
	}
}

// ListRequests lists the waiting requests by handle.
func ListRequests(c *core.Call, in *api.Page) (api.List[api.JoinRequest], error) {
	found := requests(c, `join_requests.handle > ? ORDER BY join_requests.handle LIMIT ?`, in.After, in.Size()+1)
	return core.PageOf(*in, found, countRequests(c), func(r api.JoinRequest) string { return r.Handle }), nil
}

// Attention puts the waiting requests before those who can answer them.
func Attention(c *core.Call) (items []api.AttentionItem) {
	if !c.Caller.Role.AtLeast(api.RequestList.Role) {
		return nil
	}
	for _, r := range requests(c, `at > 0 ORDER BY at, join_requests.handle`) {
		what := strings.TrimSuffix(r.Handle+" asks to join; "+r.Origin(r.InvitedBy), "; ")
		items = append(items, api.AttentionItem{
			Kind: api.AwaitsApproval, What: what, Quote: r.Note, Member: c.Info.Owner, Subject: "member:" + r.Handle, Since: r.At,
			Alternative: "Answer with `request.approve` or `request.decline`.",
		})
	}
	return items
}

func countRequests(c *core.Call) (n int64) {
	c.Get(`SELECT COUNT(*) FROM join_requests WHERE space = ?`, c.Space).Scan(&n)
	return n
}

func request(c *core.Call, handle string) (api.JoinRequest, error) {
	if found := requests(c, `join_requests.handle = ?`, handle); len(found) > 0 {
		return found[0], nil
	}
	return api.JoinRequest{}, api.Errorf(api.NotFound, "%.70q has not asked to join", handle).WithFix("See who has with `request.list`.")
}

func requests(c *core.Call, condition string, args ...any) []api.JoinRequest {
	rows := c.Query(`
		SELECT `+identity.Columns+`, at, note FROM join_requests JOIN identities ON identities.handle = join_requests.handle
		WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]api.JoinRequest, len(rows))
	for i, row := range rows {
		r := &found[i]
		row.Scan(append(identity.Into(&r.Identity), &r.At, &r.Note.Text)...)
		r.Note.Byline, r.InvitedBy = r.Byline(), identity.InviterOf(c.Tx, r.Identity)
	}
	return found
}
