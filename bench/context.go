package main

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/internal/guide"
)

func (s *site) mcp(args ...string) *mcp.ClientSession {
	transport := &mcp.CommandTransport{Command: s.command(binary("rota"), append([]string{"mcp"}, args...)...)}
	return must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
}

func tool(session *mcp.ClientSession, name string, args map[string]any) (text string, refused bool) {
	result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args}))
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// measureContext counts what an agent reads from the start of its session to
// the end of its first task.
func measureContext() {
	s := newSite("sqlite")
	defer s.close()
	for range 2 {
		s.rota("add", "Add the sign-in form", "--body", "Two fields and a button, posting to /sign-in.", "--criteria", "go test ./... passes")
	}
	var start struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	check(json.Unmarshal(s.hook("SessionStart"), &start))
	briefing := len(start.HookSpecificOutput.AdditionalContext)

	session := s.mcp("--as", "by-mcp")
	defer func() { _ = session.Close() }()
	tools := len(must(json.Marshal(must(session.ListTools(ctx, nil)))))
	job, _ := tool(session, "next", nil)
	done, _ := tool(session, "done", map[string]any{"task": 1, "result": "Added it"})
	within("MCP `tools/list`", float64(tools), "bytes", 6000, 4000)
	within("A first task by MCP: tools, instructions, briefing, `next`, `done`", float64(tools+len(session.InitializeResult().Instructions)+briefing+len(job)+len(done)), "bytes", 9000, 6000)

	byCLI := s.rota("next", "--as", "by-cli") + s.rota("done", "2", "Added it", "--as", "by-cli")
	within("A first task by CLI: skill, briefing, `next`, `done`", float64(len(guide.SkillFile())+briefing+len(byCLI)), "bytes", 3500, 2500)
}
