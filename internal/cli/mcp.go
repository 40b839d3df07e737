package cli

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"rota/internal/bridge"
	"rota/internal/mcpserver"
)

func init() { commands["mcp"] = (*app).mcpCommand }

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", GroupID: groupSetup, Short: "Serve MCP on standard input and output, for an agent client", Args: takes(0, 0),
		Example: "  rota mcp --as builder",
		RunE: func(cmd *cobra.Command, _ []string) error {
			options := a.options()
			options.Terminal = false // a client may share its person's terminal
			// Each call connects afresh, so it sees a later `rota init` or a new server.
			server := mcpserver.New(func(ctx context.Context, _ *mcp.CallToolRequest) (*bridge.Bridge, error) {
				return bridge.Open(ctx, options)
			})
			return server.Run(cmd.Context(), &mcp.StdioTransport{})
		},
	}
}
