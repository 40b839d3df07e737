package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"rota/internal/version"
)

func init() { commands["version"] = (*app).versionCommand }

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", GroupID: groupSetup, Short: "Show this binary's version", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			text, platform := a.text(a.stdout), runtime.GOOS+"/"+runtime.GOARCH
			text.Line("rota %s, built with %s for %s", version.String(), runtime.Version(), platform)
			return a.print(text, map[string]string{"version": version.String(), "go": runtime.Version(), "platform": platform})
		},
	}
}
