package gate

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
)

func selectGrants(c *core.Call, condition string, args ...any) []api.Grant {
	rows := c.Query(`SELECT number, agent, gate, action, issued_by, issued_at, expires_at, revoked_at FROM grants WHERE space = ? AND `+condition,
		append([]any{c.Space}, args...)...)
	grants := make([]api.Grant, len(rows))
	for i, row := range rows {
		g := &grants[i]
		row.Scan(&g.Number, &g.To, &g.Gate, &g.Action, &g.IssuedBy, &g.IssuedAt, &g.ExpiresAt, &g.RevokedAt)
		switch {
		case !g.RevokedAt.IsZero():
			g.State = api.GrantRevoked
		case g.ExpiresAt.After(c.Now):
			g.State = api.GrantActive
		default:
			g.State = api.GrantExpired
		}
	}
	return grants
}

// Grants lists a gate's grants, in any state.
func Grants(c *core.Call, gate int64) []api.Grant {
	return selectGrants(c, `gate = ? ORDER BY number`, gate)
}

// Covering lists the grants that let this very agent act on this very gate now.
func Covering(c *core.Call, gate int64, agent string) []api.Grant {
	return selectGrants(c, `gate = ? AND agent = ? AND revoked_at = 0 AND expires_at > ? ORDER BY number`, gate, agent, c.Now)
}

// LoadGrant loads one grant.
func LoadGrant(c *core.Call, number int64) (api.Grant, error) {
	if found := selectGrants(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return api.Grant{}, api.Errorf(api.NotFound, "there is no grant %d", number).WithFix("Check the number with `grant.list`.")
}

// Issue records a person's permission to one agent.
func Issue(c *core.Call, in *api.GrantIssueIn) (grant api.Grant, err error) {
	g, err := Load(c, in.Gate)
	if err != nil {
		return grant, err
	}
	agent, err := member.Get(c, in.To)
	switch {
	case err != nil:
		return grant, err
	case agent.Kind != api.Agent || agent.Unnamed || !agent.Role.AtLeast(api.Writer):
		return grant, api.Errorf(api.Invalid, "%s cannot be given a grant", in.To).
			WithFix("Name an agent that has a name and is a writer or higher. A person needs none.").With("field", "to")
	case g.State == api.GateRefused:
		return grant, Decided(g).WithFix("It will never clear. Open a new one with `gate.open`.")
	}
	if err := mayGrant(c, g, agent.Identity); err != nil {
		return grant, err
	}
	grant = api.Grant{
		Number: c.NextNumber("grants"), State: api.GrantActive, To: in.To, Gate: in.Gate, Action: in.Action,
		IssuedBy: c.Me(), IssuedAt: c.Now, ExpiresAt: c.Now.Add(cmp.Or(in.ExpiresIn, api.Day).Std()),
	}
	c.Exec(`INSERT INTO grants (space, number, agent, gate, action, issued_by, issued_at, expires_at, revoked_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)`,
		c.Space, grant.Number, grant.To, grant.Gate, grant.Action, grant.IssuedBy, c.Now, grant.ExpiresAt)
	journal.Append(c, "grant.issued", core.Subject("grant", grant.Number), journal.Facts{"to": grant.To, "gate": grant.Gate, "expires_at": grant.ExpiresAt}, grant.Action)
	return grant, nil
}

// mayGrant admits the people who have a say over the agent or over the gate.
func mayGrant(c *core.Call, g api.Gate, agent api.Identity) error {
	if agent.Operator == c.Me() || g.Owner == c.Me() || c.Caller.Role.AtLeast(api.Coordinator) {
		return nil
	}
	return api.Errorf(api.Denied, "a grant to %s for gate %d is for its operator, the gate's owner or a coordinator to decide", agent.Handle, g.Number).
		WithFix("Ask %s.", PersonFor(c, agent))
}

// Revoke takes a grant back. Whoever gave it, or could give it, may.
func Revoke(c *core.Call, in *api.GrantIn) (api.GrantOut, error) {
	grant, err := LoadGrant(c, in.Grant)
	if err == nil && grant.IssuedBy != c.Me() {
		g, _ := Load(c, grant.Gate)
		agent, _ := member.Find(c.Tx, grant.To)
		err = mayGrant(c, g, agent.Identity)
	}
	if err == nil && grant.State == api.GrantActive {
		revoke(c, &grant)
	}
	return api.GrantOut{Grant: grant}, err
}

func revoke(c *core.Call, grant *api.Grant) {
	grant.State, grant.RevokedAt = api.GrantRevoked, c.Now
	c.Exec(`UPDATE grants SET revoked_at = ? WHERE space = ? AND number = ?`, c.Now, c.Space, grant.Number)
	journal.Append(c, "grant.revoked", core.Subject("grant", grant.Number), journal.Facts{"to": grant.To, "gate": grant.Gate})
	inbox.Tell(c, grant.To, api.InboxItem{Reason: api.ReasonGrantRevoked, Quote: grant.Words(), ItemDetail: api.ItemDetail{Gate: grant.Gate, Subject: core.Subject("grant", grant.Number)}})
}
