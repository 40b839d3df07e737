package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/checkout"
	"rota/internal/core"
	"rota/internal/local"
)

func init() { commands["join"] = (*app).joinCommand }

func (a *app) joinCommand() *cobra.Command {
	return &cobra.Command{
		Use: "join LINK [NAME]", GroupID: groupSetup, Short: "Join a space by an invite link, and bind this repository to it", Args: takes(1, 2),
		Long: "Join a space by an invite link, and bind this repository to it.\n" +
			"A newcomer gives a NAME, and is signed in under it. Whoever is signed in to that server joins as they are.",
		Example: "  rota join https://rota.example.com/invite/SECRET colleague",
		RunE: func(cmd *cobra.Command, args []string) error {
			link := strings.TrimSpace(args[0])
			address, _, isLink := strings.Cut(link, api.InvitePath)
			if !isLink {
				return usage(cmd, "an invite link looks like https://rota.example.com%sSECRET", api.InvitePath)
			}
			j := &joiner{app: a, link: link, address: address, name: cmp.Or(append(args[1:], a.as, os.Getenv("ROTA_AS"))...)}
			joined, err := j.join(cmd.Context())
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			text.Joined(joined)
			text.Line("Commands in %s now use that space, at %s.", j.checkout.Root, address)
			if j.before != "" && j.before != j.checkout.Space() {
				text.Line("They used the space %s, which is unchanged. To go back: rota logout, then rota init --join %[1]s.", j.before)
			}
			noteCleartext(text, address)
			text.Then("Next: `status` says what to do, and rota setup connects agents.")
			return a.print(text, joined)
		},
	}
}

type joiner struct {
	*app
	link, address, name string

	home     local.Home
	checkout checkout.Checkout
	before   string // the space that the checkout had
}

// join never returns the new token, which an agent must not read.
func (j *joiner) join(ctx context.Context) (joined api.JoinedOut, err error) {
	if j.home, err = local.FindHome(); err != nil {
		return joined, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return joined, err
	}
	j.checkout = checkout.Find(dir)
	c := client.New(j.address, "")
	c.Patience = 0 // a wrong address should fail at once
	offer, err := client.Call(ctx, c, api.InviteGet, api.InviteLinkIn{Link: j.link})
	if err != nil {
		return joined, err
	}
	if err := cmp.Or(core.CheckName("space", offer.Invite.Space), j.mayJoin(offer.Invite), j.home.CheckLogins()); err != nil {
		return joined, err
	}
	in := api.InviteAcceptIn{InviteLinkIn: api.InviteLinkIn{Link: j.link}}
	login, err := j.present(ctx, c, offer.Invite.Kind, &in)
	if err != nil {
		return joined, err
	}
	c.Patience = client.DefaultPatience
	if joined, err = client.Call(ctx, c, api.InviteAccept, in); err != nil {
		return joined, err
	}
	if joined.Token != "" {
		login = local.Login{Token: joined.Token, Handle: joined.Member.Handle, Kind: joined.Member.Kind}
	}
	// The local server is reached over its socket, whatever port it has next time.
	if joined.Token = ""; login.Token != "" && login.Token != j.home.Read(local.OwnerTokenFile) {
		login.URL, login.Repository = j.address, local.Repository(j.checkout)
		err = j.home.Remember(login)
	}
	j.before = j.checkout.Space()
	return joined, cmp.Or(err, j.checkout.Bind(offer.Invite.Space))
}

// mayJoin keeps a link in an agent's context from making a person, or from
// sending a repository's work to another server.
func (j *joiner) mayJoin(offer api.Invite) error {
	switch bound := j.checkout.Space(); {
	case !bridge.InHarness():
		return nil
	case offer.Kind == api.Person:
		return api.Errorf(api.HumanOnly, "this invite is for a person").WithFix("Pass it to your operator, to use in their own terminal.")
	case bound != "":
		return api.Errorf(api.HumanOnly, "this repository has the space %s, and only a person can move it to another", bound).
			WithFix("Ask your operator, or join from another folder.")
	}
	return nil
}

// present has whoever is signed in at the server join, and returns their login.
// If nobody is, it asks for a new identity.
func (j *joiner) present(ctx context.Context, c *client.Client, kind api.IdentityKind, in *api.InviteAcceptIn) (local.Login, error) {
	c.Token = j.home.SignInAt(ctx, j.address).Token
	if given := strings.TrimSpace(os.Getenv("ROTA_TOKEN")); given != "" && local.SameServer(os.Getenv("ROTA_URL"), j.address) {
		c.Token = given
	}
	me, err := client.Call(ctx, c, api.Whoami, api.None{})
	switch known := me.Identity; {
	case err != nil && api.CodeOf(err) != api.Unauthenticated:
		return local.Login{}, err
	case err == nil && kind == api.Agent && known.Kind == api.Person:
		c.As = cmp.Or(j.name, api.AsUnnamed)
	case err == nil && known.Kind == kind && (j.name == "" || j.name == known.Handle):
	case j.name == "":
		return local.Login{}, api.Errorf(api.Invalid, "a newcomer needs a name").WithFix("Add the one that you will go by: rota join LINK NAME.")
	default:
		c.Token, in.Handle = "", j.name
	}
	return local.Login{Token: c.Token, Handle: me.Identity.Handle, Kind: me.Identity.Kind}, nil
}
