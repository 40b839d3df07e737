package cli

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"rota/internal/bridge"
	"rota/internal/harness"
	"rota/internal/mcpserver"
)

func init() { commands["mcp"] = (*app).mcpCommand }

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", GroupID: groupSetup, Short: "Serve MCP on standard input and output, for an agent client", Args: takes(0, 0),
		Example: "  rota mcp --as builder",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd.Context()) },
	}
}

func (a *app) serveMCP(ctx context.Context) error {
	options := a.options()
	options.Terminal = false // a client may share its person's terminal
	options.Session, _ = harness.OfMCPServer(os.Getenv)
	resident := bridge.NewResident(options)
	var first sync.Once // only a call tells who has read the tools
	// Each call connects afresh, so it sees a new server.
	connect := func(ctx context.Context, req *mcp.CallToolRequest) (*bridge.Bridge, error) {
		b, err := resident.Open(ctx, req.Params.Meta)
		if err == nil {
			first.Do(func() { b.Shown(ctx, mcpserver.Preface()) })
		}
		return b, err
	}
	hasSpace := func() bool { _, space := options.Locate(); return space != "" }

	serving, stop := context.WithCancel(ctx)
	var server *mcp.Server
	if hasSpace() {
		server = mcpserver.New(connect)
		go resident.Beat(serving)
	} else {
		// A client starts this server in every folder, and must pay nothing for it until `rota init`.
		server = mcpserver.Inert()
		go func() {
			for !hasSpace() {
				select {
				case <-time.After(2 * time.Second):
				case <-serving.Done():
					return
				}
			}
			mcpserver.Equip(server, connect)
			resident.Beat(serving)
		}()
	}
	err := server.Run(serving, &mcp.StdioTransport{})
	stop()
	resident.Leave(ctx)
	return err
}
