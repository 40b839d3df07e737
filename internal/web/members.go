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
		ask(v, api.MemberList, v.page()), ifAllowed(v, api.SessionList, all), ifAllowed(v, api.RunnerList, all), ask(v, api.PathList, all),
		ifAllowed(v, api.RequestList, all), ifAllowed(v, api.InviteList, all), ifAllowed(v, api.ContactList, all), ifAllowed(v, api.MemberBlocked, all),
	}}
}
