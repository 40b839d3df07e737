package render

import "rota/api"

func init() {
	show(api.BrowserLink, func(t *Text, out api.BrowserLinkOut) {
		t.Line("%s", out.URL)
		t.Then("It signs you in once, until %s.", t.when(out.ExpiresAt))
	})
	show(api.BrowserSignIn, func(t *Text, out api.NewTokenOut) {
		t.Line("Token %d of %s, shown only now: %s", out.TokenID, out.Identity.Handle, out.Token)
	})
	show(api.BrowserSignOut, func(t *Text, out api.TokenOut) { t.Line("Signed out: token %d is revoked.", out.Token.ID) })
}
