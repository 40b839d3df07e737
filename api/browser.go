package api

import "time"

// Inputs and outputs of the operations that sign a browser in and out.
type (
	BrowserLinkOut struct {
		URL       string    `json:"url"`
		ExpiresAt time.Time `json:"expires_at"`
	}
	BrowserSignInIn struct {
		Code string `json:"code" is:"required,max=100" doc:"the code in a sign-in link"`
	}
)

// Operations that sign a browser in and out.
var (
	BrowserLink = declare[None, BrowserLinkOut](Spec{
		Name: "browser.link", Summary: "Make a link that signs you in to the pages, once.",
		Write: true, Who: People, Secret: true,
	})
	BrowserSignIn = declare[BrowserSignInIn, NewTokenOut](Spec{
		Name: "browser.signin", Summary: "Spend a sign-in link's code on a token, as the pages do.",
		Write: true, Who: Anyone, Secret: true, Args: []string{"code"},
	})
	BrowserSignOut = declare[None, TokenOut](Spec{
		Name: "browser.signout", Summary: "Revoke the browser's token that this call is made with.", Write: true, Who: People,
	})
)
