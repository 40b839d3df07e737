package cli

import (
	"bufio"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/checkout"
	"rota/internal/core/evidence"
)

func init() { commands["push"] = (*app).pushCommand }

// pushCommand is the group of the operations on pushes, with the hook added.
func (a *app) pushCommand() *cobra.Command {
	group := &cobra.Command{Use: "push", GroupID: groupRest, Short: "hook"}
	asGroup(group)
	group.AddCommand(&cobra.Command{
		Use: "hook", Short: "Report the pushes that git gives a post-receive hook on standard input", Args: takes(0, 0),
		Example: "  exec rota push hook --space shop     # in hooks/post-receive", RunE: a.reportPushes,
	})
	return group
}

func (a *app) reportPushes(cmd *cobra.Command, _ []string) error {
	ctx := cmd.Context()
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(a.stdin)
	for lines.Scan() {
		switch f := strings.Fields(lines.Text()); {
		case len(f) == 0:
		case len(f) != 3 || !evidence.IsCommit(f[0]) || !evidence.IsCommit(f[1]):
			return usage(cmd, "%.120q is not an old head, a new head and a ref", lines.Text())
		case strings.HasPrefix(f[2], "refs/heads/"):
			in, err := checkout.Received(ctx, f[0], f[1], f[2])
			if err != nil {
				return usage(cmd, "git cannot read the pushed commits here: %v", err)
			}
			if _, err := client.Call(ctx, b.Client, api.PushReport, in); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}
