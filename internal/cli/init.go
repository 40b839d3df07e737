package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/core"
	"rota/internal/render"
)

func init() { commands["init"] = (*app).initCommand }

type initialised struct {
	Space   api.Space `json:"space"`
	Created bool      `json:"created"`
}

func (a *app) initCommand() *cobra.Command {
	var join string
	var solo bool
	cmd := &cobra.Command{
		Use: "init [NAME]", GroupID: groupSetup, Short: "Give this repository a space, which all its worktrees share", Args: takes(0, 1),
		Example: "  rota init\n  rota init --solo\n  rota init --join shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			name := cmp.Or(append(args, a.space)...)
			if join != "" && (name != "" || solo) {
				return usage(cmd, "--join takes an existing space as it is, so it goes with neither a name nor --solo")
			}
			options := a.options()
			options.Administer = true
			b, err := a.openWith(cmd.Context(), options)
			if err != nil {
				return err
			}
			var out initialised
			if join != "" {
				out.Space, err = getSpace(cmd.Context(), b, join)
			} else {
				out, err = ensureSpace(cmd.Context(), b, name, solo)
			}
			if err != nil {
				return err
			}
			if err := b.Checkout.Bind(out.Space.Name); err != nil {
				return api.Errorf(api.Blocked, "the space %s exists, but this folder cannot be bound to it: %v", out.Space.Name, err).
					WithFix("Run rota init --join %s in your own terminal.", out.Space.Name)
			}
			return a.print(a.initText(b, out, solo), out)
		},
	}
	cmd.Flags().StringVar(&join, "join", "", "bind this existing space")
	cmd.Flags().BoolVar(&solo, "solo", false, "in a new space, accept results with no check")
	return cmd
}

func getSpace(ctx context.Context, b *bridge.Bridge, name string) (api.Space, error) {
	b.Client.Space = name
	out, err := client.Call(ctx, b.Client, api.SpaceGet, api.None{})
	return out.Space, err
}

// ensureSpace finds the space that is bound already, or else creates one. It
// never changes an existing space, nor binds one that only shares the name.
func ensureSpace(ctx context.Context, b *bridge.Bridge, name string, solo bool) (initialised, error) {
	if bound := b.Checkout.Space(); bound != "" {
		space, err := getSpace(ctx, b, bound)
		switch {
		case err == nil && name != "" && name != bound:
			return initialised{}, api.Errorf(api.Exists, "this repository already has the space %s", bound).
				WithFix("To move it to another, create that with `space.create`, then run rota init --join NAME.")
		case api.CodeOf(err) != api.NotFound:
			return initialised{Space: space}, err
		}
		name = cmp.Or(name, bound)
	}
	in := api.SpaceCreateIn{Name: cmp.Or(name, core.NameFrom(b.Checkout.Name()), "main")}
	if solo {
		in.ReviewPolicy = api.SelfAttested
	}
	for base, n := core.Cut(in.Name, 58), 2; ; n++ {
		out, err := client.Call(ctx, b.Client, api.SpaceCreate, in)
		switch {
		case api.CodeOf(err) != api.Exists:
			return initialised{out.Space, true}, err
		case name != "":
			return initialised{}, api.Errorf(api.Exists, "a space called %s exists", name).WithFix("Bind it with rota init --join %s, or choose another name.", name)
		}
		in.Name = fmt.Sprint(base, "-", n) // another folder has the same name
	}
}

func (a *app) initText(b *bridge.Bridge, out initialised, solo bool) *render.Text {
	text, settings := a.text(a.stdout), out.Space.Settings
	if out.Created {
		text.Heading("Created the space %s for %s.", out.Space.Name, b.Checkout.Root)
	} else {
		text.Heading("%s uses the space %s, which is unchanged.", b.Checkout.Root, out.Space.Name)
	}
	if b.URL != "" {
		text.Line("It is on the server %s.", b.URL)
	}
	text.Line("Review policy: %s. %s", *settings.ReviewPolicy, render.ReviewRule(*settings.ReviewPolicy, settings.ChecksNeeded()))
	if solo && !out.Created {
		text.Line("--solo applies only to a new space.")
		if text.Terminal { // no agent is told how to waive its own review
			text.Line("For this one: rota space set --review-policy %s", api.SelfAttested)
		}
	}
	if out.Created {
		text.Then(`Next: add tasks with rota add "TITLE" or rota import FILE, and connect your agents with rota setup.`)
	} else {
		text.Then("Next: `status` says what to do, and rota setup connects agents.")
	}
	return text
}
