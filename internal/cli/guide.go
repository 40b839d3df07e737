package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rota/internal/guide"
	"rota/internal/render"
)

func init() { commands["guide"] = (*app).guideCommand }

func (a *app) guideCommand() *cobra.Command {
	return &cobra.Command{
		Use: "guide [TOPIC]", GroupID: groupEveryday, Short: "Show an agent's routine, or more on one topic",
		Args: takes(0, 1), ValidArgs: guide.Topics(), Example: "  rota guide asking",
		RunE: func(cmd *cobra.Command, args []string) error {
			text, found := guide.Routine(render.Style{}), true
			if len(args) > 0 {
				text, found = guide.Topic(args[0], render.Style{})
			}
			switch {
			case !found:
				return usage(cmd, "there is no topic %.70q", args[0]).WithFix("Choose one of %s.", strings.Join(guide.Topics(), ", "))
			case a.json:
				return a.print(nil, map[string]any{"version": guide.Version, "text": text})
			}
			_, err := io.WriteString(a.stdout, text)
			return err
		},
	}
}
