package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

// wire calls an operation through one interface, as the holder of a token. It
// answers with JSON, or through MCP with prose.
type wire func(token, operation string, input Args) (answer string, refused bool)

func byHTTP(team *Team) wire {
	return func(token, operation string, input Args) (string, bool) {
		body, err := json.Marshal(input)
		Must(team, err)
		req, err := http.NewRequest(http.MethodPost, team.Server.URL+"/v1/"+operation, strings.NewReader(string(body)))
		Must(team, err)
		req.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(req)
		Must(team, err)
		defer func() { _ = response.Body.Close() }()
		answer, err := io.ReadAll(response.Body)
		Must(team, err)
		return string(answer), response.StatusCode != http.StatusOK
	}
}

func byFlags(team *Team) wire {
	s := NewShell(team, "").With("ROTA_URL=" + team.Server.URL)
	return func(token, operation string, input Args) (string, bool) {
		args := append(strings.Split(operation, "."), "--json")
		for name, value := range input {
			text, isText := value.(string)
			if !isText {
				encoded, _ := json.Marshal(value) // it was read from JSON
				text = string(encoded)
			}
			args = append(args, "--"+strings.ReplaceAll(name, "_", "-")+"="+text)
		}
		o := s.With("ROTA_TOKEN=" + token).Try(args...)
		return o.Stdout + o.Stderr, o.Exit != 0
	}
}

func byMCP(team *Team) wire {
	s, sessions := NewShell(team, "").With("ROTA_URL="+team.Server.URL, "ROTA_SPACE="+SpaceName), map[string]*MCP{}
	return func(token, operation string, input Args) (string, bool) {
		if sessions[token] == nil {
			sessions[token] = s.With("ROTA_TOKEN=" + token).MCP()
		}
		return sessions[token].Try("call", Args{"operation": operation, "input": input})
	}
}

// holds reports whether got has all that want has. A list must be as long, and "*" stands for any value.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for name, value := range want {
			if inner, present := object[name]; !present || !holds(inner, value) {
				return false
			}
		}
		return object != nil
	case []any:
		list, isList := got.([]any)
		for i := range min(len(list), len(want)) {
			isList = isList && holds(list[i], want[i])
		}
		return isList && len(list) == len(want)
	}
	return want == "*" || got == want
}

// The other tests call through Go types, so they would not notice a renamed field.
func TestTheNamesOnTheWireHoldInEveryInterface(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("testdata/wire.txt")
	Must(t, err)
	for name, connect := range map[string]func(*Team) wire{"http": byHTTP, "cli": byFlags, "mcp": byMCP} {
		t.Run(name, func(t *testing.T) {
			Each(t, func(t *testing.T, team *Team) {
				ana, ben := team.Person("ana", ""), team.Person("ben", "")
				tokens := map[string]string{"root": team.Owner.Token}
				for _, m := range []*Member{ana, ben, ana.Agent("lead", ""), ana.Agent("a", ""), ana.Agent("b", ""), ben.Agent("c", "")} {
					tokens[m.Handle] = m.Token
				}
				call := connect(team)
				for n, line := range strings.Split(string(script), "\n") {
					if passed, err := time.ParseDuration(line); err == nil {
						team.Advance(passed)
					} else if line != "" && line[0] != '#' {
						if fault := play(call, tokens, line, name == "mcp"); fault != "" {
							t.Fatalf("line %d: %s\n%s", n+1, line, fault)
						}
					}
				}
			})
		})
	}
}

// play runs a line of the script, and says what is wrong with its answer.
func play(call wire, tokens map[string]string, line string, prose bool) (fault string) {
	request, expected, _ := strings.Cut(line, " => ")
	words := strings.SplitN(request, " ", 3)
	var input Args
	if err := json.Unmarshal([]byte(words[2]), &input); err != nil {
		return err.Error()
	}
	op := api.Find(words[1])
	if _, named := input["space"]; !named && op.InSpace() {
		input["space"] = "shop"
	}
	if prose && op.Secret {
		expected = string(api.Denied) // a model must not read a secret
	}
	code, details, _ := strings.Cut(expected, " ")
	refusal := expected != "" && expected[0] != '{'
	if refusal {
		expected = fmt.Sprintf(`{"error":{"code":%q,"message":"*","fix":"*","details":{%s}}}`, code, details)
	}
	answer, refused := call(tokens[words[0]], words[1], input)
	var got, want any
	switch {
	case refused != refusal, refusal && !strings.Contains(answer, code):
		return answer
	case prose || expected == "":
		return ""
	case json.Unmarshal([]byte(expected), &want) != nil, json.Unmarshal([]byte(answer), &got) != nil, !holds(got, want):
		return answer
	}
	return ""
}
