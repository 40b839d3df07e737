package gate

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

func counter(kind api.GateKind, state api.GateState) string {
	return "gates/" + string(kind) + "/" + string(state)
}

// count counts the gates of a kind in a state; "" stands for any.
func count(c *core.Call, kind api.GateKind, state api.GateState) (total int64) {
	var names []string
	for _, k := range []api.GateKind{api.Condition, api.Approval} {
		for _, s := range []api.GateState{api.GateIsOpen, api.GateCleared, api.GateRefused} {
			if (kind == "" || kind == k) && (state == "" || state == s) {
				names = append(names, counter(k, s))
			}
		}
	}
	for _, n := range c.Counts(names...) {
		total += n
	}
	return total
}

// AnyUnclearedApproval reports whether any work at all can be waiting on a person's word.
func AnyUnclearedApproval(c *core.Call) bool {
	return count(c, api.Approval, "") > count(c, api.Approval, api.GateCleared)
}

// List lists gates by number.
func List(c *core.Call, in *api.GateListIn) (api.List[api.Gate], error) {
	after, err := core.AfterNumber(in.Page)
	if err != nil {
		return api.List[api.Gate]{}, err
	}
	condition, args := `number > ?`, []any{after}
	if in.State != "" {
		condition, args = condition+` AND state = ?`, append(args, in.State)
	}
	if in.Kind != "" {
		condition, args = condition+` AND kind = ?`, append(args, in.Kind)
	}
	gates := Select(c, condition+` ORDER BY number LIMIT ?`, append(args, in.Size()+1)...)
	page := core.AbridgePage(in.Page, in.Reading, gates, func(g *api.Gate) []*string { return []*string{&g.Title, &g.Decision.Text} })
	return core.PageOf(page, gates, count(c, in.Kind, in.State), func(g api.Gate) string { return core.NumberCursor(g.Number) }), nil
}

// ListGrants lists grants by number.
func ListGrants(c *core.Call, in *api.GrantListIn) (api.List[api.Grant], error) {
	after, err := core.AfterNumber(in.Page)
	if err := cmp.Or(err, member.CheckEver(c, in.To)); err != nil {
		return api.List[api.Grant]{}, err
	}
	var filter string
	var args []any
	if in.To != "" {
		filter, args = `agent = ? AND `, append(args, in.To)
	}
	if in.Gate != 0 {
		filter, args = filter+`gate = ? AND `, append(args, in.Gate)
	}
	total := c.Count("grants")
	if filter != "" {
		c.Get(`SELECT COUNT(*) FROM grants WHERE `+filter+`space = ?`, append(args, c.Space)...).Scan(&total)
	}
	grants := selectGrants(c, filter+`number > ? ORDER BY number LIMIT ?`, append(args, after, in.Size()+1)...)
	return core.PageOf(in.Page, grants, total, func(g api.Grant) string { return core.NumberCursor(g.Number) }), nil
}
