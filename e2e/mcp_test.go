package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	"rota/internal/mcpserver"
	. "rota/internal/rotatest"
)

func TestWhatAnAgentReadsForItsFirstTaskByMCP(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	s.Run("add", "Add the sign-in form", "--body", "Two fields and a button, posting to /sign-in.", "--criteria", "go test ./... passes")
	m := s.As("builder").MCP()
	tools, err := m.ListTools(t.Context(), nil)
	Must(t, err)
	listed, err := json.Marshal(tools)
	Must(t, err)
	instructions := m.InitializeResult().Instructions
	// A session's briefing is the routine once more, and status.
	total := len(listed) + 2*len(instructions) + len(m.Call("status", nil)) + len(m.Call("next", nil)) + len(m.Call("done", Args{"task": 1, "result": "Added it"}))
	t.Logf("tools/list: %d bytes; a first task: %d", len(listed), total)
	if len(listed) > 4000 || total > 6000 {
		t.Errorf("tools/list is %d bytes of 4,000, and a first task %d of 6,000", len(listed), total)
	}
	Contains(t, instructions[:min(250, len(instructions))], "next")

	for _, trap := range []string{`"$ref"`, `"anyOf"`, `"oneOf"`, `"type":[`, `"additionalProperties"`, `"outputSchema"`, `"items":true`} {
		Equal(t, strings.Contains(string(listed), trap), false)
	}
	for _, tool := range tools.Tools {
		Equal(t, tool.InputSchema.(map[string]any)["type"], any("object"))
		Equal(t, tool.Annotations.ReadOnlyHint, tool.Name == "status" || tool.Name == "help")
	}
}

func TestStatsCountAllThatAnAgentReadsByMCP(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	m := s.As("builder").MCP()
	refusal, _ := m.Try("done", Args{"task": "one"})
	read := mcpserver.Preface() + len(refusal) + len(m.Call("help", nil)) + len(m.Call("next", nil))
	Equal(t, JSON[api.StatsOut](s.AsOwner(), "stats").Context.Bytes, int64(read))
}

func TestMCPForgivesASloppyModel(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	a, b := s.As("a").MCP(), s.As("b").MCP()
	a.Call("add", Args{"title": "First", "body": "", "after": []any{}, "criteria": `["It works", "It is short"]`, "wait_for_previous": true})
	a.Call("add", Args{"title": "Second", "after": "#1", "priority": "0", "criteria": nil})
	Contains(t, a.Call("next", Args{"task": "#1", "tag": "", "job": nil, "wait": 0}), "| - It is short", "done task=1")
	a.Call("done", Args{"task": "1", "result": "Done", "verified": "go test", "revision": 0})

	text, refused := b.Try("check", Args{"task": 1, "verdict": "reject"})
	Equal(t, refused, true)
	Contains(t, text, "INVALID", "Fix:")
	Contains(t, b.Call("check", Args{"task": 1, "verdict": "reject", "note": "Too long", "method": "ran"}), "claimed by a")
	Contains(t, a.Call("call", Args{"operation": "task.get", "input": `{"task": "1", "history": "true"}`}), "| Too long", "Mail: 1")
	Contains(t, a.Call("call", Args{"operation": "task.list", "input": Args{"ready": "false"}}), "waits for #1")
	Contains(t, a.Call("help", nil), "task.retire")
	Contains(t, a.Call("help", Args{"topic": "task.retire"}), "replacements")
	Contains(t, a.Call("help", Args{"topic": "add"}), "independent_of")
	Contains(t, a.Call("help", Args{"topic": "notice"}), "notice.verify")

	text, refused = s.AsOwner().MCP().Try("call", Args{"operation": "agent.create", "input": Args{"handle": "x"}})
	Equal(t, refused, true)
	Equal(t, strings.Contains(text, "rota_"), false)
}

func TestAHugeTaskFitsInMCPAndSaysHowToGetTheRest(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite").With("ROTA_RATE_LIMIT=0")
	s.Run("init")
	s.Run("add", "Huge", "--body", strings.Repeat("é", 32_000))
	c := goClient(s, "a")
	_, err := client.Call(t.Context(), c, api.Next, api.NextIn{})
	Must(t, err)
	for i := range 500 {
		_, err := client.Call(t.Context(), c, api.TaskProgress, api.TaskProgressIn{Task: 1, Note: fmt.Sprintf("Note %d.", i)})
		Must(t, err)
	}

	m := s.As("a").MCP()
	job := m.Call("next", nil)
	Equal(t, len(job) <= mcpserver.MaxResult, true)
	Contains(t, job, "task.get", "When finished: done task=1")

	var whole string
	for part, more := 1, true; more; part++ {
		text := m.Call("call", Args{"operation": "task.get", "input": Args{"task": 1, "history": true}, "part": part})
		Equal(t, len(text) <= mcpserver.MaxResult, true)
		whole, more = whole+text, strings.Contains(text, fmt.Sprint("part=", part+1))
	}
	Equal(t, strings.Count(whole, "é"), 32_000)
	Equal(t, strings.Count(whole, "| Note "), 500)
}

func TestMCPDoesNotNoticeAServerRestart(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	m := s.As("a").MCP()
	m.Call("add", Args{"title": "Parser"})
	s.Run("stop")
	Contains(t, m.Call("next", nil), "work: task 1")
}

// withToken stands in front of the server and signs each request, for clients
// that cannot send a bearer token. Host and Origin pass through unchanged.
func withToken(t *testing.T, c *client.Client, server string) string {
	target, err := url.Parse(server)
	Must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+c.Token)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/mcp"
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db)
		team.Owner.Add("Parser")
		response, err := http.Post(team.Server.URL+"/mcp", "application/json", strings.NewReader("{}"))
		Must(t, err)
		Must(t, response.Body.Close())
		Equal(t, response.StatusCode, http.StatusUnauthorized)

		endpoint := withToken(t, team.Agent("a", api.Writer).Client, team.Server.URL)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: endpoint}, nil)
		Must(t, err)
		defer func() { _ = session.Close() }()
		team.Server.Close()
		team.Start()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "next"})
		Must(t, err)
		Contains(t, result.Content[0].(*mcp.TextContent).Text, "work: task 1")
	})
}

func TestTheOfficialConformanceSuitePassesItsGeneralScenarios(t *testing.T) {
	t.Parallel()
	suite, node := Tool(t, "clients/node_modules/.bin/conformance"), filepath.Dir(Tool(t, "clients/node/bin/node"))
	team := NewTeam(t, "sqlite")
	endpoint := withToken(t, team.Agent("a", api.Writer).Client, team.Server.URL)
	s := NewShell(t, "sqlite").With("PATH=" + node + string(os.PathListSeparator) + os.Getenv("PATH"))
	// The others need the suite's own fixture tools, prompts and resources.
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "logging-set-level", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "server-sse-polling", "dns-rebinding-protection",
	} {
		out, err := s.Program(suite, "server", "--url", endpoint, "--scenario", scenario).CombinedOutput()
		if err != nil || !strings.Contains(string(out), " 0 failed") {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}
