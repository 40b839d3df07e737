package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const tokenColumns = "tokens.id, tokens.handle, tokens.label, tokens.spaces, tokens.scopes, tokens.parent, tokens.created_at, tokens.expires_at, tokens.revoked_at"

func intoToken(t *api.Token) []any {
	return []any{&t.ID, &t.Handle, &t.Label, store.JSON(&t.Spaces), store.JSON(&t.Scopes), &t.Parent, &t.CreatedAt, &t.ExpiresAt, &t.RevokedAt}
}

// Hash is all that is stored of a secret.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Issue makes a token with t's label and limits. One with a parent expires with
// it. Only its hash is stored.
func Issue(tx *store.Tx, i api.Identity, t api.Token) api.NewTokenOut {
	if t.Parent != 0 {
		tx.Get(`SELECT expires_at FROM tokens WHERE id = ?`, t.Parent).Scan(&t.ExpiresAt)
	}
	secret, id := "rota_"+rand.Text(), tx.NextNumber("tokens")
	tx.Exec(`INSERT INTO tokens (id, hash, handle, label, spaces, scopes, parent, created_at, expires_at, revoked_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)`,
		id, Hash(secret), i.Handle, t.Label, store.JSON(t.Spaces), store.JSON(t.Scopes), t.Parent, tx.Now, t.ExpiresAt)
	return api.NewTokenOut{Identity: i, Token: secret, TokenID: id}
}

// Authenticate finds the live token with this secret, and whose it is.
func Authenticate(tx *store.Tx, secret string) (i api.Identity, t api.Token, ok bool) {
	ok = tx.Get(`
		SELECT `+Columns+`, `+tokenColumns+` FROM tokens JOIN identities ON identities.handle = tokens.handle
		WHERE hash = ? AND revoked_at = 0`, Hash(secret)).Scan(append(Into(&i), intoToken(&t)...)...)
	return i, t, ok && !t.Expired(tx.Now)
}

// InScope reports whether a token's scopes cover an operation.
func InScope(t api.Token, op *api.Spec) bool {
	return len(t.Scopes) == 0 || slices.ContainsFunc(t.Scopes, func(scope string) bool { return covers(scope, op) })
}

func covers(scope string, op *api.Spec) bool {
	group, isGroup := strings.CutSuffix(scope, "*")
	return scope == op.Name || scope == "read" && !op.Write || isGroup && strings.HasPrefix(op.Name, group)
}

// RefuseScoped keeps a limited token from minting or revoking a wider one.
func RefuseScoped(c *core.Call) error {
	if len(c.Caller.Token.Scopes)+len(c.Caller.Token.Spaces) > 0 {
		return api.Errorf(api.Denied, "a scoped token cannot make, copy or end other credentials").WithFix("Use an unscoped token.")
	}
	return nil
}

// CreateToken issues a token for the caller or one of its agents. The server's
// owner also lets in a person who lost theirs, or came with a restored space.
func CreateToken(c *core.Call, in *api.TokenCreateIn) (api.NewTokenOut, error) {
	if err := RefuseScoped(c); err != nil {
		return api.NewTokenOut{}, err
	}
	i := c.Caller.Identity
	if in.Handle != "" && in.Handle != c.Me() {
		i, _ = Find(c.Tx, in.Handle)
		if letIn := c.Caller.ServerOwner && i.Kind == api.Person; i.Operator != c.Me() && !letIn {
			return api.NewTokenOut{}, api.Errorf(api.NotFound, "you have no agent called %q", in.Handle).WithFix("Create it with `agent.create`.")
		}
	}
	for _, scope := range in.Scopes {
		if !slices.ContainsFunc(append(api.Operations(), api.Transfers()...), func(op *api.Spec) bool { return covers(scope, op) }) {
			return api.NewTokenOut{}, api.Errorf(api.Invalid, "the scope %q covers no operation", scope).
				WithFix("Use read, an operation's name, or a group such as task.*.").With("field", "scopes")
		}
	}
	for _, space := range in.Spaces {
		if err := core.CheckName("spaces", space); err != nil {
			return api.NewTokenOut{}, err
		}
	}
	return Issue(c.Tx, i, api.Token{Label: in.Label, Spaces: in.Spaces, Scopes: in.Scopes}), nil
}

// ListTokens lists the caller's tokens and its agents'. The server's owner, who
// can end any, sees all.
func ListTokens(c *core.Call, in *api.Page) (api.List[api.Token], error) {
	after, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Token]{}, err
	}
	const from = ` FROM tokens JOIN identities ON identities.handle = tokens.handle WHERE (? = 1 OR identities.handle = ? OR identities.operator = ?)`
	whose := []any{c.Caller.ServerOwner, c.Me(), c.Me()}
	var total int64
	c.Get(`SELECT COUNT(*)`+from, whose...).Scan(&total)
	rows := c.Query(`SELECT `+tokenColumns+from+` AND tokens.id > ? ORDER BY tokens.id LIMIT ?`, append(whose, after, in.Size()+1)...)
	tokens := make([]api.Token, len(rows))
	for i, row := range rows {
		row.Scan(intoToken(&tokens[i])...)
	}
	return core.PageOf(*in, tokens, total, func(t api.Token) string { return core.NumberCursor(t.ID) }), nil
}

// RevokeToken ends one of the caller's tokens or its agents'. The server's
// owner can end any.
func RevokeToken(c *core.Call, in *api.TokenIn) (out api.TokenOut, err error) {
	t := &out.Token
	if err := RefuseScoped(c); err != nil && in.ID != c.Caller.Token.ID {
		return out, err
	}
	c.Get(`SELECT `+tokenColumns+` FROM tokens WHERE id = ?`, in.ID).Scan(intoToken(t)...)
	holder, found := Find(c.Tx, t.Handle)
	if !found || holder.Handle != c.Me() && holder.Operator != c.Me() && !c.Caller.ServerOwner {
		return api.TokenOut{}, api.Errorf(api.NotFound, "you have no token %d", in.ID).WithFix("See yours with `token.list`.")
	}
	if t.RevokedAt.IsZero() {
		t.RevokedAt = c.Now
		Revoke(c.Tx, *t)
	}
	return out, nil
}

// Revoke ends a token and those narrowed from it. It needs a server-wide transaction.
func Revoke(tx *store.Tx, t api.Token) {
	tx.Exec(`UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at = 0`, tx.Now, t.ID)
	restamp(tx, t.Handle)
	for _, row := range tx.Query(`SELECT id, handle FROM tokens WHERE parent > 0 AND parent = ? AND revoked_at = 0`, t.ID) {
		var child api.Token
		row.Scan(&child.ID, &child.Handle)
		Revoke(tx, child)
	}
}
