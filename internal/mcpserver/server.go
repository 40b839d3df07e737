// Package mcpserver offers rota's operations as MCP tools, over stdio and HTTP.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/internal/bridge"
	"rota/internal/guide"
	"rota/internal/input"
	"rota/internal/render"
	"rota/internal/version"
)

const (
	// MaxResult is the most bytes in one result; every client shows this much whole.
	MaxResult = 8000
	// longestWait ends a wait before any client's timeout does.
	longestWait = api.Duration(44 * time.Second)
)

var style = render.Style{MCP: true}

// Connect finds out who makes a tool call.
type Connect func(context.Context, *mcp.CallToolRequest) (*bridge.Bridge, error)

// New returns a server with every tool.
func New(connect Connect) *mcp.Server {
	s := newServer(&mcp.ServerOptions{Instructions: guide.Routine(style)})
	Equip(s, connect)
	return s
}

// Inert returns a server that puts nothing into a model's context, until Equip.
func Inert() *mcp.Server {
	return newServer(&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}})
}

func newServer(options *mcp.ServerOptions) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "rota", Version: version.String()}, options)
}

// Equip adds every tool to a server.
func Equip(s *mcp.Server, connect Connect) {
	for _, t := range tools() {
		s.AddTool(t.describe(), func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			b, err := connect(ctx, req)
			if err != nil {
				return result(refusal(err), true), nil
			}
			answer, err := t.answer(ctx, b, req.Params.Arguments)
			if err != nil {
				answer = refusal(err)
			}
			b.Shown(ctx, len(answer))
			return result(answer, err != nil), nil
		})
	}
}

// Preface is how many bytes a model reads before its first call: the instructions and the tools.
func Preface() int {
	n := len(guide.Routine(style))
	for _, t := range tools() {
		listed, _ := json.Marshal(t.describe()) // the SDK sends just this
		n += len(listed)
	}
	return n
}

func result(text string, refused bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: refused}
}

func refusal(err error) string {
	text := &render.Text{Style: style}
	text.Error(err)
	return text.Part(1, MaxResult, func(int, int) string { return "The rest is cut." })
}

func (t tool) answer(ctx context.Context, b *bridge.Bridge, arguments []byte) (string, error) {
	values, err := input.ParseArguments(arguments)
	if err != nil {
		return "", err
	}
	delete(values, "wait_for_previous") // Gemini CLI adds it to every tool
	if t.explain != nil {
		return t.explain(values)
	}
	r, err := t.route(values)
	if err != nil {
		return "", err
	}
	if r.op.Secret {
		return "", api.Errorf(api.Denied, "%s answers with a secret, which must stay out of a model's context", r.op.Name).WithFix("Ask your operator to run it in a terminal.")
	}
	call, err := bridge.Prepare(r.op, r.values, input.Sloppy)
	if err != nil {
		return "", err
	}
	if wait := input.WaitOf(call.In); wait != nil {
		*wait = min(*wait, longestWait)
	}
	reply, err := b.Do(ctx, call)
	if err != nil {
		return "", err
	}
	text, err := b.Text(ctx, r.op, reply, style)
	return text.Part(r.part, MaxResult, func(n, of int) string {
		if r.op.Write {
			return "The rest is cut. Read it all with call task.get, or the get or list operation of whatever this is."
		}
		return fmt.Sprintf("Part %d of %d. For the rest: call operation=%q with the same input and part=%d.", n, of, r.op.Name, n+1)
	}), err
}
