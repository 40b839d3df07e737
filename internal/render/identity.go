package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.Whoami, func(t *Text, out api.IdentityOut) { t.Line("You are %s.", who(out.Identity)) })
	show(api.PersonCreate, (*Text).newToken)
	show(api.AgentCreate, (*Text).newToken)
	show(api.TokenCreate, (*Text).newToken)
	show(api.TokenList, func(t *Text, page api.List[api.Token]) { list(t, page, "tokens", t.tokenRow) })
	show(api.TokenRevoke, func(t *Text, out api.TokenOut) { t.tokenRow(out.Token) })
}

func who(i api.Identity) string {
	switch {
	case i.Unnamed:
		return i.Handle + " (a caller of " + i.Operator + "'s that gave no name)"
	case i.Kind == api.Agent:
		return i.Handle + " (agent of " + i.Operator + ")"
	}
	return i.Handle + " (person)"
}

func (t *Text) newToken(out api.NewTokenOut) {
	t.Line("Token %d, for %s. It is shown only now:", out.TokenID, who(out.Identity))
	t.Line("%s", out.Token)
}

func (t *Text) tokenRow(token api.Token) {
	state := "made " + t.when(token.CreatedAt)
	switch {
	case !token.RevokedAt.IsZero():
		state = "revoked " + t.when(token.RevokedAt)
	case !token.ExpiresAt.IsZero():
		state = "until " + t.when(token.ExpiresAt)
	}
	t.Row(api.Quote{Text: token.Label}, fmt.Sprint(token.ID), token.Handle, state, strings.Join(token.Spaces, ","), strings.Join(token.Scopes, ","))
}
