package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rota/client"
	"rota/internal/demo"
)

func init() { commands["demo"] = (*app).demoCommand }

func (a *app) demoCommand() *cobra.Command {
	var fast, pages bool
	cmd := &cobra.Command{
		Use: "demo", GroupID: groupSetup, Short: "Watch scripted agents work through a plan, then see the pages; it touches nothing of yours", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			style := a.text(a.stdout).Style
			options := demo.Options{Out: a.stdout, Colour: style.Colour}
			if style.Terminal && !fast {
				options.Pause = 450 * time.Millisecond
			}
			if pages || style.Terminal && !cmd.Flags().Changed("pages") {
				options.ShowPages = func(person *client.Client) error { return a.showPages(ctx, person, true) }
			}
			if err := demo.Run(ctx, options); ctx.Err() == nil {
				return err
			}
			return nil // interrupted, which is how a viewer leaves
		},
	}
	cmd.Flags().BoolVar(&fast, "fast", false, "do not pause between steps")
	cmd.Flags().BoolVar(&pages, "pages", false, "then open the pages on a team at work, until interrupted; the default on a terminal")
	return cmd
}
