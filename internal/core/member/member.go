// Package member keeps who belongs to a space, in which role.
package member

import (
	"math/rand/v2"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
	"rota/internal/store"
	"rota/internal/suggest"
)

const selectMembers = `SELECT ` + identity.Columns + `, role, joined_at, seen_at
	FROM members JOIN identities ON identities.handle = members.handle WHERE space = ?`

func into(m *api.Member) []any {
	return append(identity.Into(&m.Identity), &m.Role, &m.JoinedAt, &m.SeenAt)
}

// Find looks up someone who is or was a member. A removed one has no role.
func Find(tx *store.Tx, handle string) (m api.Member, ever bool) {
	ever = tx.Get(selectMembers+` AND members.handle = ?`, tx.Space, handle).Scan(into(&m)...)
	return m, ever
}

// Get looks up a present member, and suggests the nearest for a mistyped handle.
func Get(c *core.Call, handle string) (api.Member, error) {
	if m, _ := Find(c.Tx, handle); m.Role != "" {
		return m, nil
	}
	return api.Member{}, unknown("member", handle,
		store.Column[string](c.Tx, `SELECT handle FROM members WHERE space = ? AND role <> '' LIMIT ?`, c.Space, core.CountCap),
	).WithFix("See the members with `member.list`.")
}

func unknown(what, handle string, known []string) *api.Error {
	err := api.Errorf(api.NotFound, "there is no %s called %.70q", what, handle)
	if nearest := suggest.Nearest(handle, known); nearest != "" {
		err.Message += "; did you mean " + nearest + "?"
		return err.With("nearest", nearest)
	}
	return err
}

// SetRole admits an identity, changes its role, or with no role removes it.
func SetRole(c *core.Call, handle string, role api.Role) api.Member {
	before, _ := Find(c.Tx, handle)
	if before.Role == role {
		return before
	}
	event := "member.changed"
	switch {
	case before.Role == "":
		event = "member.added"
		c.Bump("members", 1)
	case role == "":
		event = "member.removed"
		c.Bump("members", -1)
	}
	c.Exec(`INSERT INTO members (space, handle, role, joined_at, seen_at) VALUES (?, ?, ?, ?, 0)
		ON CONFLICT (space, handle) DO UPDATE SET role = excluded.role`, c.Space, handle, role, c.Now)
	journal.Append(c, event, "member:"+handle, journal.Facts{"role": role})
	Restamp(c)
	c.In(store.ServerWide).Wake(identity.AccessTopic(handle).Name)
	after, _ := Find(c.Tx, handle)
	return after
}

// Restamp voids what any node has cached about the space's callers.
func Restamp(c *core.Call) {
	c.Info.Stamp.Space = rand.Int64()
	c.Exec(`UPDATE spaces SET access_stamp = ? WHERE id = ?`, c.Info.Stamp.Space, c.Space)
}

// Add admits an identity or changes its role, both below the caller's own.
func Add(c *core.Call, in *api.MemberAddIn) (api.MemberOut, error) {
	if _, found := identity.Find(c.Tx, in.Handle); !found {
		// Only the server's owner learns of identities that are neither its own nor here.
		known := store.Column[string](c.Tx, `
			SELECT handle FROM identities WHERE ? = 1 OR operator = ? OR handle IN (SELECT handle FROM members WHERE space = ?) LIMIT ?`,
			c.Caller.ServerOwner, c.Me(), c.Space, core.CountCap)
		return api.MemberOut{}, unknown("identity", in.Handle, known).WithFix("Check the handle, or create it with `agent.create` or `person.create`.")
	}
	current, _ := Find(c.Tx, in.Handle)
	role := in.Role
	switch {
	case role != "":
	case current.Role != "":
		return api.MemberOut{Member: current}, nil
	default:
		role = api.Writer
	}
	if err := outranks(c, role, current.Role); err != nil {
		return api.MemberOut{}, err
	}
	return api.MemberOut{Member: SetRole(c, in.Handle, role)}, nil
}

// Remove takes a member of a lower rank out of the space.
func Remove(c *core.Call, in *api.MemberIn) (api.MemberOut, error) {
	m, err := Get(c, in.Handle)
	if err == nil {
		err = outranks(c, m.Role)
	}
	if err != nil {
		return api.MemberOut{}, err
	}
	return api.MemberOut{Member: SetRole(c, in.Handle, "")}, nil
}

func outranks(c *core.Call, roles ...api.Role) error {
	for _, role := range roles {
		if role.AtLeast(c.Caller.Role) {
			return api.Errorf(api.Denied, "your role, %s, does not rank above %s", c.Caller.Role, role).
				WithFix("Members manage only lower ranks. Ask the owner, %s.", c.Info.Owner)
		}
	}
	return nil
}

// List lists the present members by handle.
func List(c *core.Call, in *api.Page) (api.List[api.Member], error) {
	rows := c.Query(selectMembers+` AND role <> '' AND members.handle > ? ORDER BY members.handle LIMIT ?`, c.Space, in.After, in.Size()+1)
	members := make([]api.Member, len(rows))
	for i, row := range rows {
		row.Scan(into(&members[i])...)
	}
	return core.PageOf(*in, members, c.Count("members"), func(m api.Member) string { return m.Handle }), nil
}
