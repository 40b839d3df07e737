//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

// capped is the start of a command line whose process cannot get more memory than
// docs/operations.md says that it needs: the kernel refuses, and Go then aborts.
func capped(t *testing.T) []string {
	if _, err := exec.LookPath("prlimit"); err != nil {
		Skip(t, "prlimit is not installed")
	}
	if UnderRace() {
		return []string{"env"} // the detector maps far more
	}
	return []string{"prlimit", fmt.Sprint("--data=", 1<<30)}
}

// A way takes an operation's input to a node, and returns the refusal's text or "".
type way func(op, input string) string

func postingTo(n *node, token string, announced bool) way {
	return func(op, input string) string {
		var body io.Reader = strings.NewReader(input)
		if !announced { // the server must find the length out by reading
			body = io.MultiReader(body)
		}
		if status, answer := n.post("/v1/"+op, token, body); status != http.StatusOK {
			return answer
		}
		return ""
	}
}

func (n *node) post(path, token string, body io.Reader) (status int, answer string) {
	r, _ := http.NewRequest(http.MethodPost, n.url()+path, body)
	r.Header = http.Header{
		"Authorization": {"Bearer " + token}, api.HeaderSpace: {SpaceName},
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func toolCall(op, input string) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "call", Arguments: json.RawMessage(`{"operation":"` + op + `","input":` + input + `}`)}
}

func postingToMCP(n *node, token string) way {
	return func(op, input string) string {
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call","arguments":{"operation":"` + op + `","input":` + input + `}}}`
		if status, answer := n.post("/mcp", token, strings.NewReader(call)); status != http.StatusOK || strings.Contains(answer, `"isError":true`) {
			return answer
		}
		return ""
	}
}

func cappedMCP(t *testing.T, s *Shell) way {
	under := capped(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: s.Program(under[0], append(under[1:], Binary(t), "mcp")...)}, nil)
	Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return func(op, input string) string {
		switch result, err := session.CallTool(t.Context(), toolCall(op, input)); {
		case err != nil:
			return err.Error()
		case result.IsError:
			return result.Content[0].(*mcp.TextContent).Text
		}
		return ""
	}
}

func cappedCLI(t *testing.T, s *Shell) way {
	under := capped(t)
	return func(op, input string) string {
		var stderr bytes.Buffer
		cmd := s.Fed(input).Program(under[0], append(under[1:], Binary(t), "call", op)...)
		cmd.Stderr = &stderr
		_ = cmd.Run()
		return stderr.String()
	}
}

// limit is an input that repeats a unit between two ends.
type limit struct {
	op, before, unit, after string
	most                    int
}

func (l limit) input(units int) string { return l.before + strings.Repeat(l.unit, units) + l.after }

var limits = map[string]limit{
	"title":         {"task.add", `{"title":"`, "é", `"}`, 500},
	"task's body":   {"task.add", `{"title":"T","body":"`, "x", `"}`, 64 << 10},
	"post's body":   {"post.send", `{"body":"`, "x", `"}`, 64 << 10},
	"document":      {"doc.propose", `{"body":"`, "x", `"}`, 1 << 20},
	"reason":        {"task.defer", `{"task":1,"reason":"`, "é", `"}`, 2000},
	"attachment":    {"attachment.add", `{"content":"`, "AAAA", `AAA="}`, (8<<20 - 2) / 3},
	"prerequisites": {"task.add", `{"title":"T","after":[`, "1,", `1]}`, 256 - 1},
	"tags":          {"task.add", `{"title":"T","tags":[`, `"t",`, `"t"]}`, 32 - 1},
	"plan":          {"task.plan", `{"dry_run":true,"tasks":[`, `{"title":"T"},`, `{"title":"T"}]}`, 10_000 - 1},
}

func cappedNode(t *testing.T, db string, args ...string) (n *node, owner *client.Client, ways map[string]way) {
	n = startNodeUnder(capped(t), NewShell(t, db), db, args...)
	owner = founded(n)
	must(t, owner, api.TaskAdd, api.NewTask{Title: "First"})
	s := n.shell.With("ROTA_URL="+n.url(), "ROTA_TOKEN="+owner.Token, "ROTA_SPACE="+SpaceName)
	return n, owner, map[string]way{
		"HTTP": postingTo(n, owner.Token, true), "chunked HTTP": postingTo(n, owner.Token, false),
		"/mcp": postingToMCP(n, owner.Token), "rota mcp": cappedMCP(t, s), "the CLI": cappedCLI(t, s),
	}
}

func refusedAs(t *testing.T, what, refusal string, code api.Code) {
	t.Helper()
	if !strings.Contains(refusal, string(code)) {
		t.Errorf("%s: want %s, got %.300q", what, code, refusal)
	}
}

func TestEveryLimitHoldsExactlyUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		_, owner, ways := cappedNode(t, db)
		must(t, owner, api.SpaceSet, api.Settings{TaskLimit: new(1)})
		events := must(t, owner, api.EventList, api.EventListIn{}).Total
		for how, send := range ways {
			for name, l := range limits {
				refusedAs(t, name+" by "+how, send(l.op, l.input(l.most+1)), api.TooLarge)
			}
			criteria := `{"title":"T","criteria":[` + strings.Repeat(`"`+strings.Repeat("x", 2000)+`",`, 530) + `"x"]}`
			refusedAs(t, "a request by "+how, send("task.add", criteria), api.TooLarge)
			refusedAs(t, "task_limit by "+how, send("task.add", `{"title":"T"}`), api.TaskLimit)
			refusedAs(t, "the highest task_limit by "+how, send("space.set", `{"task_limit":1000001}`), api.Invalid)
			refusedAs(t, "NUL by "+how, send("post.send", `{"body":"a\u0000"}`), api.Invalid)
			refusedAs(t, "invalid UTF-8 by "+how, send("post.send", "{\"body\":\"a\xff\"}"), api.Invalid)
		}
		Equal(t, must(t, owner, api.EventList, api.EventListIn{}).Total, events)

		must(t, owner, api.SpaceSet, api.Settings{TaskLimit: new(1_000_000)})
		for name, l := range limits {
			Equal(t, name+ways["HTTP"](l.op, l.input(l.most)), name)
		}
	})
}

// These are refused before anything is read or written, so one database stands for both.
func TestTheLargestRequestsAreRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	n, owner, ways := cappedNode(t, "sqlite")
	// Each has the shape that costs the most memory for its size.
	largest := func(size int) (all [][2]string) {
		for _, l := range []limit{
			limits["attachment"],
			{op: "task.plan", before: `{"tasks":[`, unit: `{"a":0},`, after: "0]}"},
			{op: "task.import", before: `{"content":"`, unit: `{\"id\":\"a\"}\n`, after: `"}`},
			{op: "task.import", before: `{"content":"{\"id\":\"a\",\"dependencies\":[`, unit: `{},`, after: `{}]}"}`},
		} {
			all = append(all, [2]string{l.op, l.input((size - 1000) / len(l.unit))})
		}
		return all
	}
	requests, messages := largest(api.MaxLargeRequest), largest(mcp.DefaultMaxLineLength)
	for how, all := range map[string][][2]string{"HTTP": requests, "the CLI": requests[:2], "/mcp": messages, "rota mcp": messages[:2]} {
		for _, request := range all {
			refusedAs(t, request[0]+" by "+how, ways[how](request[0], request[1]), api.TooLarge)
		}
	}
	for _, how := range []string{"HTTP", "chunked HTTP", "the CLI", "/mcp"} {
		refusedAs(t, "a request by "+how, ways[how]("task.plan", requests[0][1]+strings.Repeat(" ", 2000)), api.TooLarge)
	}

	// All at once, from many callers, some are told to come back.
	var flood sync.WaitGroup
	for i := range 12 {
		token := admitted(t, owner, fmt.Sprint("large", i))
		send, request := postingTo(n, token, false), requests[i%3]
		if i%2 == 0 {
			send, request = postingToMCP(n, token), messages[i%3]
		}
		flood.Go(func() {
			if refusal := send(request[0], request[1]); !strings.Contains(refusal, "UNAVAILABLE") {
				refusedAs(t, request[0]+" in a flood", refusal, api.TooLarge)
			}
		})
	}
	flood.Wait()
	Equal(t, ways["HTTP"]("task.add", `{"title":"Still serving"}`), "")
	t.Logf("peak memory: %d MB", n.peakMegabytes())
}

func TestTheDefaultRateLimitHoldsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		n, owner, _ := cappedNode(t, db, "--rate-limit", "50")
		send, refusals := postingTo(n, admitted(t, owner, "noisy"), true), make(chan string, 32)
		for range cap(refusals) {
			go func() {
				refusal := ""
				for refusal == "" {
					refusal = send("task.add", `{"title":"More"}`)
				}
				refusals <- refusal
			}()
		}
		for range cap(refusals) {
			Contains(t, <-refusals, "RATE_LIMITED", "50 writes a second, in bursts of 500")
		}
		Equal(t, must(t, owner, api.TaskAdd, api.NewTask{Title: "Unaffected"}).Task.Number > 500, true)
	})
}
