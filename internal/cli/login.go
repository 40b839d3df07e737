package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/input"
	"rota/internal/local"
	"rota/internal/render"
)

func init() {
	commands["login"] = (*app).loginCommand
	commands["logout"] = (*app).logoutCommand
}

type signedIn struct {
	URL      string       `json:"url"`
	Identity api.Identity `json:"identity"`
}

func (a *app) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: "login URL", GroupID: groupSetup, Short: "Sign in to a shared server, which your commands and agents then use", Args: takes(1, 1),
		Long:    "Sign in to a shared server, which your commands and agents then use.\nYour token comes from ROTA_TOKEN or standard input, or is asked for. If you have joined that server before, give none.",
		Example: "  rota login https://rota.example.com\n  rota login https://rota.example.com < token.txt",
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := local.FindHome()
			if err != nil {
				return err
			}
			if bridge.InHarness() {
				return api.Errorf(api.HumanOnly, "only a person can sign in").WithFix("Ask your operator to run this in their own terminal.")
			}
			address := strings.TrimSuffix(args[0], "/")
			token, err := a.readToken(home.SignInAt(cmd.Context(), address).Token)
			if err != nil {
				return err
			}
			c := client.New(address, token)
			c.Patience = 0
			me, err := client.Call(cmd.Context(), c, api.Whoami, api.None{})
			if api.CodeOf(err) == api.Unauthenticated {
				return api.Errorf(api.Unauthenticated, "%s does not know this token", address).
					WithFix("Check it and the address. The server's owner makes a new one with rota token create HANDLE.")
			} else if err != nil {
				return err
			}
			if me.Identity.Kind != api.Person {
				return api.Errorf(api.HumanOnly, "this token is an agent's").WithFix("Sign in with your own. An agent's token goes in ROTA_TOKEN, with ROTA_URL.")
			}
			if err := home.Remember(local.Login{URL: address, Token: token, Handle: me.Identity.Handle, Kind: api.Person}); err != nil {
				return err
			}
			text := a.text(a.stdout)
			text.Heading("Signed in to %s as %s.", address, me.Identity.Handle)
			text.Line("Your commands and agents now go there, until rota logout.")
			noteCleartext(text, address)
			text.Then("Next, in a repository: rota init makes a space there, and rota init --join SPACE binds one from `space.list`.")
			return a.print(text, signedIn{address, me.Identity})
		},
	}
}

// readToken never takes a token from the command line, where other users can see it.
func (a *app) readToken(stored string) (string, error) {
	typed, err := []byte(os.Getenv("ROTA_TOKEN")), error(nil)
	switch {
	case len(typed) > 0:
	case isTerminal(a.stdin):
		prompt := "Your token (not shown): "
		if stored != "" {
			prompt = "Your token (not shown), or Enter for the one that you have: "
		}
		_, _ = io.WriteString(a.stderr, prompt)
		typed, err = term.ReadPassword(int(a.stdin.(*os.File).Fd()))
		_, _ = fmt.Fprintln(a.stderr)
	default:
		typed, err = io.ReadAll(io.LimitReader(a.stdin, 4096))
	}
	if err != nil {
		return "", err
	}
	token, err := input.Text(typed)
	if token = cmp.Or(strings.TrimSpace(token), stored); token == "" && err == nil {
		err = api.Errorf(api.Invalid, "no token was given").WithFix("Ask the server's owner for one, or for a link to use with rota join.")
	}
	return token, err
}

func noteCleartext(text *render.Text, address string) {
	u, _ := url.Parse(address) // it has just answered
	if ip, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "http" && !ip.IsLoopback() && u.Hostname() != "localhost" {
		text.Line("This address is not https, so anyone on the network can read the token.")
	}
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "logout", GroupID: groupSetup, Short: "Forget the shared server's token that commands here use", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			home, err := local.FindHome()
			if err != nil {
				return err
			}
			// After joining by a link, the stored token is the person's only one.
			if bridge.InHarness() {
				return api.Errorf(api.HumanOnly, "only a person can sign out").WithFix("Ask your operator to run this in their own terminal.")
			}
			l, found, err := home.Forget()
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			if found {
				text.Line("%s is signed out of %s. The token stays valid there until it is revoked.", l.Handle, l.URL)
			} else {
				text.Line("Nobody was signed in to a shared server.")
			}
			return a.print(text, map[string]bool{"signed_out": found})
		},
	}
}
