// Package member keeps who belongs to a space, in which role.
package member

import (
	"cmp"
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

// Show is Get that also knows a former member, whose name stays on what it did.
func Show(c *core.Call, in *api.MemberIn) (api.MemberOut, error) {
	m, ever := Find(c.Tx, in.Handle)
	if !ever {
		_, err := Get(c, in.Handle)
		return api.MemberOut{}, err
	}
	m.Presence = StateOf(c, m.Handle).Presence(c)
	return api.MemberOut{Member: m}, nil
}

// CheckEver refuses a list's filter that names nobody who is or was a member,
// so that a mistyped handle does not pass for an empty list.
func CheckEver(c *core.Call, handle string) error {
	if handle == "" {
		return nil
	}
	if _, ever := Find(c.Tx, handle); ever {
		return nil
	}
	_, err := Get(c, handle)
	return err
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

// Forget takes a member out as if it had never joined, so that unlike a removed
// one it is admitted again by its next call.
func Forget(c *core.Call, handle string) {
	SetRole(c, handle, "")
	c.Exec(`DELETE FROM members WHERE space = ? AND handle = ?`, c.Space, handle)
	c.Exec(`DELETE FROM presence WHERE space = ? AND handle = ?`, c.Space, handle)
}

// Restamp voids what any node has cached about the space's callers.
func Restamp(c *core.Call) {
	c.Info.Stamp.Space = rand.Int64()
	c.Exec(`UPDATE spaces SET access_stamp = ? WHERE id = ?`, c.Info.Stamp.Space, c.Space)
}

// Add admits an identity or changes its role, both below the caller's own. When
// a person's role falls, that of their agents falls at least as far.
func Add(c *core.Call, in *api.MemberAddIn) (api.MemberOut, error) {
	who, err := known(c, in.Handle)
	if err != nil {
		return api.MemberOut{}, err
	}
	current, _ := Find(c.Tx, in.Handle)
	role := cmp.Or(in.Role, current.Role, api.Writer)
	if in.Role == "" && current.Role != "" {
		return api.MemberOut{Member: current}, nil
	}
	if err := cmp.Or(Outranks(c, role, current.Role), RefuseBlocked(c, who)); err != nil {
		return api.MemberOut{}, err
	}
	if who.Unnamed && role.AtLeast(api.Coordinator) {
		return api.MemberOut{}, api.Errorf(api.Invalid, "%s stands for every caller that gives no name, so it ranks no higher than writer", who.Handle).
			WithFix("Give the role to an agent with a name.").With("field", "role")
	}
	if !role.AtLeast(current.Role) {
		return lower(c, in.Handle, role)
	}
	return api.MemberOut{Member: SetRole(c, in.Handle, role), InvitedBy: identity.InviterOf(c.Tx, who)}, nil
}

func known(c *core.Call, handle string) (api.Identity, error) {
	if i, found := identity.Find(c.Tx, handle); found {
		return i, nil
	}
	// Only the server's owner learns of identities that are neither its own nor here.
	handles := store.Column[string](c.Tx, `
		SELECT handle FROM identities WHERE ? = 1 OR operator = ? OR handle IN (SELECT handle FROM members WHERE space = ?) LIMIT ?`,
		c.Caller.ServerOwner, c.Me(), c.Space, core.CountCap)
	return api.Identity{}, unknown("identity", handle, handles).WithFix("Check the handle, or create it with `agent.create` or `person.create`.")
}

// Remove takes a member of a lower rank out of the space.
func Remove(c *core.Call, in *api.MemberIn) (api.MemberOut, error) {
	m, err := Get(c, in.Handle)
	if err == nil {
		err = Outranks(c, m.Role)
	}
	if err != nil {
		return api.MemberOut{}, err
	}
	return lower(c, in.Handle, "")
}

// Leave takes the caller out of the space.
func Leave(c *core.Call, _ *api.None) (api.MemberOut, error) {
	if c.Caller.Role == api.Owner {
		return api.MemberOut{}, api.Errorf(api.Denied, "a space cannot be left without an owner").
			WithFix("Hand it over with `space.transfer`, or close it with `space.archive`.")
	}
	return lower(c, c.Me(), "")
}

// lower gives a member a lower role, or none. A person can act as any of their
// agents, so those that rank higher go down too.
func lower(c *core.Call, handle string, role api.Role) (out api.MemberOut, err error) {
	for _, agent := range Select(c, `operator = ?`, handle) {
		if role.AtLeast(agent.Role) {
			continue
		}
		if handle != c.Me() && agent.Role.AtLeast(c.Caller.Role) {
			return out, api.Errorf(api.Denied, "%s answers for %s, whose role, %s, is not below yours", handle, agent.Handle, agent.Role).
				WithFix("Ask the owner, %s.", c.Info.Owner)
		}
		out.Agents = append(out.Agents, agent.Handle)
	}
	for _, agent := range out.Agents {
		SetRole(c, agent, role)
	}
	out.Member = SetRole(c, handle, role)
	return out, nil
}

// Select loads the present members that meet a condition, by handle.
func Select(c *core.Call, condition string, args ...any) []api.Member {
	return scan(c.Query(selectMembers+` AND role <> '' AND `+condition+` ORDER BY members.handle`, append([]any{c.Space}, args...)...))
}

func scan(rows []store.Row) []api.Member {
	members := make([]api.Member, len(rows))
	for i, row := range rows {
		row.Scan(into(&members[i])...)
	}
	return members
}

// Outranks refuses unless the caller ranks above each of the roles.
func Outranks(c *core.Call, roles ...api.Role) error {
	for _, role := range roles {
		if role.AtLeast(c.Caller.Role) {
			return api.Errorf(api.Denied, "your role, %s, does not rank above %s", c.Caller.Role, role).
				WithFix("Members manage only lower ranks. Ask the owner, %s.", c.Info.Owner)
		}
	}
	return nil
}

// sessionEnded finds a member that was made for one session, which is gone. It
// keeps its role, since the session may be resumed.
const sessionEnded = `EXISTS (SELECT 1 FROM sessions s WHERE s.space = members.space AND s.handle = members.handle AND minted = 1 AND deadline = 0)`

// List lists the present members by handle.
func List(c *core.Call, in *api.Page) (api.List[api.Member], error) {
	members := scan(c.Query(selectMembers+` AND role <> '' AND members.handle > ? AND NOT `+sessionEnded+` ORDER BY members.handle LIMIT ?`,
		c.Space, in.After, in.Size()+1))
	var ended int64
	c.Get(`
		SELECT COUNT(*) FROM sessions JOIN members USING (space, handle) WHERE space = ? AND minted = 1 AND deadline = 0 AND role <> ''`, c.Space).Scan(&ended)
	handles := make([]string, len(members))
	for i, m := range members {
		handles[i] = m.Handle
	}
	states := StatesOf(c, handles)
	for i, m := range members {
		members[i].Presence = states[m.Handle].Presence(c)
	}
	return core.PageOf(*in, members, c.Count("members")-ended, func(m api.Member) string { return m.Handle }), nil
}
