package web

import "rota/api"

func init() {
	pages[inSpace+"/members"] = membersPage
	after(api.InviteCreate, func(_ *visit, out api.InviteOut) outcome {
		return outcome{Secret: &secret{"Your invite link", "It is shown only now. Whoever has it joins with `rota join LINK`.", out.Link}}
	})
}

// all is the largest page, for the lists that have no page of their own.
var all = api.Page{Limit: 200}

// ifAllowed is ask for a part of a page that only some viewers get.
func ifAllowed[In, Out any](v *visit, op api.Op[In, Out], in In) (out Out) {
	if v.may(op.Spec) {
		out = ask(v, op, in)
	}
	return out
}

func membersPage(v *visit) page {
	some := api.Page{Limit: 10}
	if v.query("all") != "" {
		some = all
	}
	return page{Template: "members", Title: "Members", Section: "members", Data: struct {
		Members  api.List[api.Member]
		Sessions api.List[api.Session]
		Runners  api.List[api.Runner]
		Paths    api.List[api.Reservation]
		Requests api.List[api.JoinRequest]
		Invites  api.List[api.Invite]
		Contacts api.List[api.Contact]
		Blocked  api.List[api.Block]
	}{
		ask(v, api.MemberList, api.Page{After: v.page().After, Limit: 25}), ifAllowed(v, api.SessionList, some), ifAllowed(v, api.RunnerList, some), ask(v, api.PathList, some),
		ifAllowed(v, api.RequestList, some), ifAllowed(v, api.InviteList, some), ifAllowed(v, api.ContactList, some), ifAllowed(v, api.MemberBlocked, some),
	}}
}
