package rotatest

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCP is a client of `rota mcp`.
type MCP struct {
	*mcp.ClientSession
	shell *Shell
}

// Args are a tool's arguments.
type Args = map[string]any

// MCP starts `rota mcp` in the shell, until the test ends.
func (s *Shell) MCP() *MCP {
	s.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: s.Command("mcp")}, nil)
	Must(s, err)
	s.Cleanup(func() { _ = session.Close() })
	return &MCP{session, s}
}

// Try calls a tool. It is safe to call from any goroutine.
func (m *MCP) Try(tool string, args Args) (text string, refused bool) {
	result, err := m.CallTool(m.shell.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// Call calls a tool that must succeed.
func (m *MCP) Call(tool string, args Args) string {
	m.shell.Helper()
	text, refused := m.Try(tool, args)
	if refused {
		m.shell.Fatalf("%s %v: %s", tool, args, text)
	}
	return text
}
