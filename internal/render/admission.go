package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.InviteCreate, func(t *Text, out api.InviteOut) {
		t.Invitation(out)
		t.Then("The link is shown only now, and admits whoever has it.")
		if strings.HasPrefix(out.Link, "http://127.") {
			t.Then("It works only on this machine. For others, run rota serve with --listen and --public-url.")
		}
	})
	show(api.InviteGet, (*Text).Invitation)
	show(api.InviteRevoke, func(t *Text, out api.InviteOut) { t.inviteRow(out.Invite) })
	show(api.InviteList, func(t *Text, page api.List[api.Invite]) { list(t, page, "invites", t.inviteRow) })
	show(api.InviteAccept, func(t *Text, out api.JoinedOut) {
		t.Joined(out)
		if out.Token != "" {
			t.Line("Its token is shown only now:")
			t.Line("%s", out.Token)
		}
	})
	show(api.SpaceJoin, func(t *Text, out api.JoinRequestOut) {
		t.Line("%s has asked to join, and is a member once an admin approves.", out.Request.Handle)
	})
	show(api.RequestList, func(t *Text, page api.List[api.JoinRequest]) {
		list(t, page, "requests", func(r api.JoinRequest) {
			t.Row(r.Note, who(r.Identity), phrase("asked "+t.when(r.At), r.Origin(r.InvitedBy)))
		})
	})
	show(api.RequestApprove, (*Text).memberChanged)
	show(api.RequestDecline, func(t *Text, out api.JoinRequestOut) { t.Line("The request of %s is declined.", out.Request.Handle) })
}

// Invitation says what an invite offers and, if its link is known, how to use it.
func (t *Text) Invitation(out api.InviteOut) {
	i := out.Invite
	t.Heading("Invite %d by %s admits %s to the space %s as %s, until %s.",
		i.Number, i.CreatedBy, plural(i.Uses-i.Used, string(i.Kind)), i.Space, i.Role, t.when(i.ExpiresAt))
	if out.Link != "" {
		t.Line("To join, run this in the repository:")
		t.Line("rota join %s NAME", out.Link)
	}
}

// Joined says who has joined which space.
func (t *Text) Joined(out api.JoinedOut) {
	t.Heading("%s is in the space %s as %s.", who(out.Member.Identity), out.Space, out.Member.Role)
}

func (t *Text) inviteRow(i api.Invite) {
	t.Row(api.Quote{}, fmt.Sprint(i.Number), words(i.State), string(i.Kind), string(i.Role),
		t.cell(fmt.Sprintf("%d of %d used", i.Used, i.Uses)), "by "+i.CreatedBy, "until "+t.when(i.ExpiresAt))
}
