package cli

import (
	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/input"
)

func init() { commands["import"] = (*app).importCommand }

func (a *app) importCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use: "import FILE", GroupID: groupSetup, Short: "Import a Beads or GitHub issue export, all or nothing", Args: takes(1, 1),
		Example: "  rota import .beads/issues.jsonl --dry-run\n" +
			"  gh issue list --state all --limit 5000 --json number,title,body,state,labels,comments,url | rota import -",
		RunE: func(cmd *cobra.Command, args []string) error {
			content, err := a.readField(api.Import.Spec, input.Field{Kind: input.String}, args[0])
			if err != nil {
				return err
			}
			return a.call(cmd.Context(), api.Import.Spec, input.Values{"content": content, "dry_run": dryRun}, input.Strict)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "report, and write nothing")
	return cmd
}
