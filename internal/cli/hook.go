package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"rota/internal/harness"
	"rota/internal/hook"
)

// exitWake makes Claude Code start a turn with what a background hook wrote to
// standard error. From any other hook it would block the agent's tool or prompt.
const exitWake = exitCode(2)

func init() { commands["hook"] = (*app).hookCommand }

func (a *app) hookCommand() *cobra.Command {
	var wake, park bool
	cmd := &cobra.Command{
		Use: "hook HARNESS", GroupID: groupSetup, Short: "Answer an agent client's hook event; rota setup installs this",
		Example: "  rota hook claude < event.json",
	}
	complain := func(code exitCode, err error) error {
		_, _ = fmt.Fprintln(a.stderr, "rota hook:", err)
		return code
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return complain(ExitRefused, err) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := harness.Named(append(args, "")[0])
		if err != nil {
			return complain(ExitRefused, err)
		}
		h, err := hook.Read(client, a.options(), a.stdin, a.stdout)
		switch {
		case err != nil:
			return complain(0, err)
		case h == nil:
		case wake:
			if words := h.Wake(cmd.Context()); words != "" {
				_, _ = fmt.Fprint(a.stderr, words)
				return exitWake
			}
		case park:
			h.Park(cmd.Context())
		default:
			h.Answer(cmd.Context())
		}
		return nil
	}
	cmd.Flags().BoolVar(&wake, "wake", false, "wait in the background, and exit with 2 when the session should wake")
	cmd.Flags().BoolVar(&park, "park", false, "at the end of a turn, wait for mail or a job")
	return cmd
}
