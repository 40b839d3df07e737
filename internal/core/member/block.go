package member

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
)

// Block removes an identity, if it is a member, and keeps it out.
func Block(c *core.Call, in *api.BlockIn) (api.BlockOut, error) {
	who, err := known(c, in.Handle)
	if err != nil {
		return api.BlockOut{}, err
	}
	current, _ := Find(c.Tx, in.Handle)
	if err := Outranks(c, current.Role); err != nil {
		return api.BlockOut{}, err
	}
	removed, err := lower(c, in.Handle, "")
	if err != nil {
		return api.BlockOut{}, err
	}
	b := api.Block{Identity: who, At: c.Now, Reason: c.Say(in.Reason)}
	c.Exec(`DELETE FROM blocks WHERE space = ? AND handle = ?`, c.Space, b.Handle)
	c.Exec(`INSERT INTO blocks (space, handle, at, author, author_kind, reason) VALUES (?, ?, ?, ?, ?, ?)`,
		c.Space, b.Handle, b.At, b.Reason.Author, b.Reason.AuthorKind, in.Reason)
	// With a row and no role, an agent is not admitted on its first call.
	c.Exec(`INSERT INTO members (space, handle, role, joined_at, seen_at) VALUES (?, ?, '', 0, 0) ON CONFLICT (space, handle) DO NOTHING`, c.Space, b.Handle)
	journal.Append(c, "member.blocked", "member:"+b.Handle, nil, in.Reason)
	return api.BlockOut{Block: b, Agents: removed.Agents}, nil
}

// Unblock lets an identity be admitted again.
func Unblock(c *core.Call, in *api.MemberIn) (api.BlockOut, error) {
	found := blocks(c, `blocks.handle = ?`, in.Handle)
	if len(found) == 0 {
		return api.BlockOut{}, api.Errorf(api.NotFound, "%.70q is not blocked", in.Handle).WithFix("See who is with `member.blocked`.")
	}
	c.Exec(`DELETE FROM blocks WHERE space = ? AND handle = ?`, c.Space, in.Handle)
	journal.Append(c, "member.unblocked", "member:"+in.Handle, nil)
	return api.BlockOut{Block: found[0]}, nil
}

// RefuseBlocked keeps a blocked identity from being admitted.
func RefuseBlocked(c *core.Call, who api.Identity) error {
	if c.Info.Blocks(who) {
		return api.Errorf(api.Denied, "%s, or the person who answers for it, is blocked from this space", who.Handle).
			WithFix("An admin can lift that with `member.unblock`.")
	}
	return nil
}

// ListBlocked lists the blocked identities by handle.
func ListBlocked(c *core.Call, in *api.Page) (api.List[api.Block], error) {
	var total int64
	c.Get(`SELECT COUNT(*) FROM blocks WHERE space = ?`, c.Space).Scan(&total)
	found := blocks(c, `blocks.handle > ? ORDER BY blocks.handle LIMIT ?`, in.After, in.Size()+1)
	return core.PageOf(*in, found, total, func(b api.Block) string { return b.Handle }), nil
}

func blocks(c *core.Call, condition string, args ...any) []api.Block {
	rows := c.Query(`
		SELECT `+identity.Columns+`, at, author, author_kind, reason
		FROM blocks JOIN identities ON identities.handle = blocks.handle WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]api.Block, len(rows))
	for i, row := range rows {
		b := &found[i]
		row.Scan(append(identity.Into(&b.Identity), &b.At, &b.Reason.Author, &b.Reason.AuthorKind, &b.Reason.Text)...)
	}
	return found
}
