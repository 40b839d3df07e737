package identity_test

import (
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestABrowsersTokenExpiresWithThoseNarrowedFromIt(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Agent("builder", api.Writer)
		_, code, _ := strings.Cut(Do(team.Owner, api.BrowserLink, api.None{}).URL, "=")
		browser := team.WithToken(Do(team.WithToken(""), api.BrowserSignIn, api.BrowserSignInIn{Code: code}).Token)
		browser.As = "builder"
		narrowed := team.WithToken(Do(browser, api.RunnerToken, api.RunnerTokenIn{For: SpaceName}).Token)
		browser.As = ""

		team.Advance(api.BrowserTokenLifetime - time.Second)
		Do(browser, api.Status, api.None{})
		team.Advance(time.Second)
		Refused(browser, api.Status, api.None{}, api.Unauthenticated)
		Refused(narrowed, api.Status, api.None{}, api.Unauthenticated)
	})
}

func TestALabelDoesNotMakeAScopedTokenABrowsers(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		scoped := team.WithToken(Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Label: "browser", Spaces: []string{SpaceName}}).Token)
		Refused(scoped, api.InviteCreate, api.InviteCreateIn{}, api.Denied)
	})
}

func TestTheServersOwnerFindsAndEndsAnyonesToken(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		leaver := team.Person("leaver", api.Writer)
		Equal(t, Do(leaver, api.TokenList, api.Page{}).Total, 1)
		all := Do(team.Owner, api.TokenList, api.Page{}).Items
		Equal(t, all[1].Handle, "leaver")
		Do(team.Owner, api.TokenRevoke, api.TokenIn{ID: all[1].ID})
		Refused(leaver, api.Whoami, api.None{}, api.Unauthenticated)
	})
}
