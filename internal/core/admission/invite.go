// Package admission holds the ways into a space from outside: invite links and
// requests to join.
package admission

import (
	"cmp"
	"crypto/rand"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/space"
)

// Invite makes a link to the server at address. Only its secret's hash is stored.
func Invite(c *core.Call, in *api.InviteCreateIn, address string) (api.InviteOut, error) {
	if in.PeopleOnly() && c.Caller.Kind != api.Person {
		return api.InviteOut{}, api.Errorf(api.HumanOnly, "only a person can invite a person").WithFix("Ask your operator, %s.", c.Caller.Operator)
	}
	i := api.Invite{
		Space: c.Info.Name, State: api.InviteActive, Role: cmp.Or(in.Role, api.Writer), Kind: cmp.Or(in.Kind, api.Agent), Uses: cmp.Or(in.Uses, 1),
		CreatedBy: c.Me(), CreatedAt: c.Now, ExpiresAt: c.Now.Add(cmp.Or(in.ExpiresIn, 7*api.Day).Std()),
	}
	if err := member.Outranks(c, i.Role); err != nil {
		return api.InviteOut{}, err
	}
	// A link yields an unscoped token. A browser's scopes limit it on the server, not in a space.
	if err := identity.RefuseScoped(c); err != nil && !identity.InBrowser(c) {
		return api.InviteOut{}, err
	}
	i.Number = c.NextNumber("invites")
	secret := rand.Text()
	c.Exec(`
		INSERT INTO invites (space, number, hash, role, kind, uses, used, created_by, created_at, expires_at, revoked)
		VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?, 0)`, c.Space, i.Number, identity.Hash(secret), i.Role, i.Kind, i.Uses, i.CreatedBy, i.CreatedAt, i.ExpiresAt)
	journal.Append(c, "invite.created", subject(i), journal.Facts{"role": i.Role, "kind": i.Kind, "uses": i.Uses})
	return api.InviteOut{Invite: i, Link: address + api.InvitePath + secret}, nil
}

func subject(i api.Invite) string { return core.Subject("invite", i.Number) }

func invites(c *core.Call, condition string, args ...any) []api.Invite {
	rows := c.Query(`
		SELECT number, invites.role, kind, uses, used, created_by, created_at, expires_at, revoked, members.role
		FROM invites JOIN members ON members.space = invites.space AND members.handle = created_by
		WHERE invites.space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]api.Invite, len(rows))
	for n, row := range rows {
		i := &found[n]
		var revoked bool
		var maker api.Role
		row.Scan(&i.Number, &i.Role, &i.Kind, &i.Uses, &i.Used, &i.CreatedBy, &i.CreatedAt, &i.ExpiresAt, &revoked, &maker)
		switch i.Space = c.Info.Name; {
		case i.Used >= i.Uses:
			i.State = api.InviteUsedUp
		case revoked || !maker.AtLeast(api.InviteCreate.Role) || i.Role.AtLeast(maker):
			i.State = api.InviteRevoked
		case !c.Now.Before(i.ExpiresAt):
			i.State = api.InviteExpired
		default:
			i.State = api.InviteActive
		}
	}
	return found
}

// ListInvites lists the space's invites, oldest first.
func ListInvites(c *core.Call, in *api.Page) (api.List[api.Invite], error) {
	after, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Invite]{}, err
	}
	var total int64
	c.Get(`SELECT COUNT(*) FROM invites WHERE space = ?`, c.Space).Scan(&total)
	found := invites(c, `number > ? ORDER BY number LIMIT ?`, after, in.Size()+1)
	return core.PageOf(*in, found, total, func(i api.Invite) string { return core.NumberCursor(i.Number) }), nil
}

// Revoke ends an invite.
func Revoke(c *core.Call, in *api.InviteIn) (api.InviteOut, error) {
	found := invites(c, `number = ?`, in.Invite)
	if len(found) == 0 {
		return api.InviteOut{}, api.Errorf(api.NotFound, "there is no invite %d", in.Invite).WithFix("See them with `invite.list`.")
	}
	i := found[0]
	c.Exec(`UPDATE invites SET revoked = 1 WHERE space = ? AND number = ?`, c.Space, i.Number)
	if i.State == api.InviteActive {
		i.State = api.InviteRevoked
		journal.Append(c, "invite.revoked", subject(i), nil)
	}
	return api.InviteOut{Invite: i}, nil
}

// Preview shows a live invite to whoever has its link.
func Preview(c *core.Call, in *api.InviteLinkIn) (api.InviteOut, error) {
	id, number, err := locate(c, in.Link)
	if err != nil {
		return api.InviteOut{}, err
	}
	i, err := live(&core.Call{Tx: c.In(id), Info: core.LoadSpace(c.In(id))}, number)
	return api.InviteOut{Invite: i}, err
}

func locate(c *core.Call, link string) (id, number int64, err error) {
	link = strings.TrimSpace(link)
	secret := link[strings.LastIndex(link, "/")+1:]
	if !c.Get(`SELECT space, number FROM invites WHERE hash = ?`, identity.Hash(secret)).Scan(&id, &number) {
		return 0, 0, api.Errorf(api.NotFound, "this server has no such invite").WithFix("Check that the link is whole, or ask for a new one.")
	}
	return id, number, nil
}

func live(c *core.Call, number int64) (api.Invite, error) {
	i := invites(c, `number = ?`, number)[0]
	switch {
	case i.State != api.InviteActive:
		return api.Invite{}, api.Errorf(api.InviteEnded, "this invite is %s", strings.ReplaceAll(i.State, "_", " ")).
			WithFix("Ask for a new one.").With("state", i.State)
	case c.Info.Archived():
		return api.Invite{}, access.Archived(c.Info)
	}
	return i, nil
}

// Accept admits the caller, or a new identity, by an invite. The identity, the
// use and the membership are one transaction.
func Accept(server *core.Call, in *api.InviteAcceptIn) (out api.JoinedOut, err error) {
	id, number, err := locate(server, in.Link)
	if err != nil {
		return out, err
	}
	c := space.Enter(server, id)
	i, err := live(c, number)
	if err != nil {
		return out, err
	}
	out.Space = i.Space
	if err := mayAccept(c, i, in.Handle); err != nil {
		return out, err
	}
	if in.Handle != "" {
		created, err := createNewcomer(server, i, in.Handle)
		if err != nil {
			return out, err
		}
		out.Token, c.Caller = created.Token, core.Caller{Identity: created.Identity}
	}
	if out.Member, _ = member.Find(c.Tx, c.Me()); out.Member.Role.AtLeast(i.Role) {
		return out, nil // it has all that the invite gives, so no use is spent
	}
	c.Exec(`UPDATE invites SET used = used + 1 WHERE space = ? AND number = ?`, c.Space, i.Number)
	journal.Append(c, "invite.accepted", subject(i), nil)
	DropRequests(c, c.Me(), false)
	out.Member = member.SetRole(c, c.Me(), i.Role)
	return out, nil
}

// createNewcomer makes the identity that a link admits. An agent answers to
// whoever gets its token, if rota knows who that is, and else to the link's maker.
func createNewcomer(server *core.Call, i api.Invite, handle string) (api.NewTokenOut, error) {
	if i.Kind == api.Agent {
		maker, _ := identity.Find(server.Tx, i.CreatedBy)
		return identity.Create(server, api.Identity{Handle: handle, Kind: api.Agent, Operator: cmp.Or(server.Caller.Answerable(), maker.Answerable())})
	}
	created, err := identity.Create(server, api.Identity{Handle: handle, Kind: api.Person})
	if err == nil {
		identity.SetInviter(server.Tx, handle, i.CreatedBy)
	}
	return created, err
}

func mayAccept(c *core.Call, i api.Invite, newHandle string) error {
	switch {
	case c.Me() == "" && newHandle == "":
		return api.Errorf(api.Invalid, "handle is required of a newcomer").WithFix("Give handle: the name that you will go by.").With("field", "handle")
	case c.Me() == "":
		return nil
	case !c.Caller.Reaches(i.Space):
		return api.Errorf(api.Denied, "this token is limited to other spaces").WithFix("Use an unscoped token.")
	case i.Kind == api.Person && c.Caller.Kind != api.Person:
		return api.Errorf(api.HumanOnly, "this invite is for a person").WithFix("Pass it to your operator, %s.", c.Caller.Operator)
	case i.Kind == api.Agent && newHandle == "" && (c.Caller.Kind != api.Agent || c.Caller.Unnamed):
		return api.Errorf(api.Denied, "this invite is for an agent with a name").WithFix("Add --as NAME to join as an agent of yours.")
	}
	return member.RefuseBlocked(c, c.Caller.Identity)
}
