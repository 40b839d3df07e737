package service

import (
	"rota/api"
	"rota/internal/core/identity"
)

func init() {
	handle(api.BrowserSignIn, identity.SignInBrowser)
	handle(api.BrowserSignOut, identity.SignOutBrowser)
}
