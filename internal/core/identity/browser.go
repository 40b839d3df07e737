package identity

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
)

const browserLinkTTL = 10 * time.Minute

// NewBrowserCode makes a code that signs the caller in once.
func NewBrowserCode(c *core.Call) (code string, expiresAt time.Time, err error) {
	if err := RefuseScoped(c); err != nil {
		return "", time.Time{}, err
	}
	code, expiresAt = rand.Text(), c.Now.Add(browserLinkTTL)
	c.Exec(`DELETE FROM browser_links WHERE expires_at <= ?`, c.Now)
	c.Exec(`INSERT INTO browser_links (hash, token, expires_at) VALUES (?, ?, ?)`, Hash(code), c.Caller.Token.ID, expiresAt)
	return code, expiresAt, nil
}

// SignInBrowser spends a code on a token for its person.
func SignInBrowser(c *core.Call, in *api.BrowserSignInIn) (api.NewTokenOut, error) {
	var handle string
	c.Get(`
		SELECT tokens.handle FROM browser_links JOIN tokens ON tokens.id = browser_links.token
		WHERE browser_links.hash = ? AND browser_links.expires_at > ? AND tokens.revoked_at = 0`, Hash(in.Code), c.Now).Scan(&handle)
	person, found := Find(c.Tx, handle)
	if !found {
		return api.NewTokenOut{}, api.Errorf(api.Unauthenticated, "this sign-in link was used already, or has expired").WithFix("Run `rota ui` for a new one.")
	}
	c.Exec(`DELETE FROM browser_links WHERE hash = ?`, Hash(in.Code))
	return Issue(c.Tx, person, api.Token{Label: "browser", Scopes: browserScopes(), ExpiresAt: c.Now.Add(api.BrowserTokenLifetime)}), nil
}

// InBrowser reports whether the caller is a person on the pages. Anyone can
// choose a token's label, but only a sign-in makes one that expires.
func InBrowser(c *core.Call) bool {
	return c.Caller.Kind == api.Person && !c.Caller.Token.ExpiresAt.IsZero()
}

// SignOutBrowser revokes the caller's token, if it is a browser's.
func SignOutBrowser(c *core.Call, _ *api.None) (api.TokenOut, error) {
	if !InBrowser(c) {
		return api.TokenOut{}, api.Errorf(api.Invalid, "this call was not made with a browser's token").WithFix("Find that with `token.list`, and end it with `token.revoke`.")
	}
	return RevokeToken(c, &api.TokenIn{ID: c.Caller.Token.ID})
}

// browserScopes leave out what makes tokens or runs the server, so that a
// browser's token cannot be swapped for one that outlives its sign-out.
func browserScopes() []string {
	scopes := []string{"read", api.BrowserSignOut.Name}
	for _, op := range api.Operations() {
		subject, _, dotted := strings.Cut(op.Name, ".")
		switch {
		case !op.Write, slices.Contains([]string{"agent", "browser", "person", "server", "token"}, subject):
		case dotted:
			scopes = append(scopes, subject+".*")
		default:
			scopes = append(scopes, subject)
		}
	}
	return slices.Compact(scopes)
}
