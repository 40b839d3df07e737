package access_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

// sweep calls operations with made-up input, and returns all that they answer.
func sweep(m *Member, busy Busy, wanted func(*api.Spec) bool) string {
	var heard strings.Builder
	for _, op := range api.Operations() {
		for _, in := range busy.Plausible(op) {
			if wanted(op) {
				out, err := m.Raw(op.Name, in)
				fmt.Fprintln(&heard, op.Name, out, err)
			}
		}
	}
	return heard.String()
}

func reads(op *api.Spec) bool { return !op.Write }

func hides(t *testing.T, heard string, words ...string) {
	t.Helper()
	for line := range strings.Lines(strings.ToLower(heard)) {
		for _, word := range words {
			if strings.Contains(line, word) {
				t.Fatalf("%q leaks: %.600s", word, line)
			}
		}
	}
}

func get(ctx context.Context, team *Team, token, path string) *http.Response {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, team.Server.URL+path, nil)
	Must(team, err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(req)
	Must(team, err)
	return response
}

func TestNothingOfAPrivateSpaceShowsOutsideIt(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		busy := team.Fill()
		Contains(t, sweep(busy.Checker, busy, reads), Canary)
		events := team.Events()

		stranger := team.Person("stranger", "")
		Do(stranger, api.SpaceCreate, api.SpaceCreateIn{Name: "own", Visibility: api.Public})
		for _, m := range []*Member{stranger, team.WithToken("")} {
			for _, m.Space = range []string{SpaceName, "own"} {
				hides(t, sweep(m, busy, reads), Canary, "checker", "deputy")
			}
			// From its own space, it finds, counts and reads nothing of the other.
			Equal(t, Do(m, api.Search, api.SearchIn{Q: Canary}).Total, 0)
			Equal(t, Do(m, api.SpaceList, api.Page{}).Total, 1)
			Refused(m, api.AttachmentGet, api.AttachmentIn{SHA256: busy.Attachment}, api.NotFound)

			for _, path := range []string{
				"/v1/spaces/%s/events", "/v1/spaces/%s/attachments/" + busy.Attachment, "/v1/space.export?space=%s", "/v1/search?q=parser&space=%s",
				"/spaces/%s", "/spaces/%s.md", "/spaces/%s/agent.md", "/spaces/%s/tasks/1", "/spaces/%s/live", "/spaces/%s/attachments/" + busy.Attachment,
			} {
				answer := func(space string) string {
					response := get(t.Context(), team, m.Token, fmt.Sprintf(path, space))
					defer func() { _ = response.Body.Close() }()
					if response.StatusCode == http.StatusOK && strings.Contains(response.Header.Get("Content-Type"), "event-stream") {
						t.Fatalf("%s streams to an outsider", path)
					}
					body, _ := io.ReadAll(response.Body)
					return response.Status + strings.ReplaceAll(string(body), space, "")
				}
				hidden := answer(SpaceName)
				hides(t, hidden, Canary)
				Equal(t, strings.ReplaceAll(answer("absent"), SpaceName, ""), hidden)
			}
		}
		for _, stranger.Space = range []string{SpaceName, "own"} {
			heard := sweep(stranger, busy, func(op *api.Spec) bool {
				return op.Write && op.Name != "space.archive" && !strings.HasPrefix(op.Name, "token.")
			})
			hides(t, heard, Canary, "checker", "deputy")
		}
		Equal(t, team.Events(), events)
	})
}

func TestAPublicSpaceKeepsWhatIsItsMembers(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		busy := team.Fill()
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public, JoinPolicy: api.JoinByRequest})
		Do(team.Person("applicant", ""), api.SpaceJoin, api.SpaceJoinIn{Note: "Confidential"})
		for _, m := range []*Member{team.WithToken(""), team.Person("stranger", "")} {
			heard := sweep(m, busy, reads)
			Contains(t, heard, Canary, "Direct", "deputy")
			hides(t, heard, "confidential", "hideous", "erasable")
		}
		Contains(t, sweep(busy.Builder, busy, reads), "CONFIDENTIAL_TOKEN")
	})
}

func TestLosingAccessEndsOpenWaitsAndStreams(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		operator := team.Person("operator", api.Writer)
		for i, loss := range []struct {
			take func(*Member)
			code api.Code
		}{
			{func(m *Member) { Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: m.Handle}) }, api.NotFound},
			{func(m *Member) { Do(team.Owner, api.MemberBlock, api.BlockIn{Handle: m.Handle}) }, api.NotFound},
			{func(m *Member) { Do(m, api.TokenRevoke, api.TokenIn{ID: Do(m, api.TokenList, api.Page{}).Items[0].ID}) }, api.Unauthenticated},
			{func(*Member) { Do(team.Owner, api.MemberRemove, api.MemberIn{Handle: operator.Handle}) }, api.NotFound},
		} {
			m := operator.Agent(fmt.Sprint("builder-", 9-i), api.Writer) // first in the list of members
			waits := map[string]map[string]any{"next": {}, "inbox.list": {}, "inbox.wait": {}, "event.list": {"after": "1000"}}
			ended := make(chan error, len(waits))
			for operation, in := range waits {
				in["wait"] = "1h"
				go func() { _, err := m.Raw(operation, in); ended <- err }()
			}
			streamEnds := stream(t, team, m.Token)
			Eventually(t, "it waits", func() bool { return Do(team.Owner, api.MemberList, api.Page{}).Items[0].Presence == api.Waiting })
			loss.take(m)
			for range waits {
				IsRefusal(t, <-ended, loss.code)
			}
			Do(team.Owner, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte(m.Handle)})
			hides(t, streamEnds(), fmt.Sprintf(`"seq":%d,`, team.Events()))
		}
	})
}

func TestMakingASpacePrivateEndsOutsidersWaitsAndStreams(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Public})
		ended := make(chan error)
		go func() {
			_, err := team.WithToken("").Raw("event.list", map[string]any{"after": "1000", "wait": "1h"})
			ended <- err
		}()
		streamEnds := stream(t, team, "")
		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{Visibility: api.Private})
		IsRefusal(t, <-ended, api.Unauthenticated)
		team.Owner.Add("Later")
		hides(t, streamEnds(), "task.added")
	})
}

// stream opens the space's events. The function that it returns reads them until the server hangs up.
func stream(t *testing.T, team *Team, token string) func() string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	response := get(ctx, team, token, "/v1/spaces/"+SpaceName+"/events")
	t.Cleanup(func() { cancel(); _ = response.Body.Close() })
	Equal(t, response.StatusCode, http.StatusOK)
	return func() string {
		body, err := io.ReadAll(response.Body)
		Must(t, err)
		return string(body)
	}
}

func TestAForeignHostOrOriginIsRefusedEvenWithTheOwnersToken(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	status := func(path string, change func(*http.Request)) int {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, team.Server.URL+path, nil)
		Must(t, err)
		req.Header.Set("Authorization", "Bearer "+team.Owner.Token)
		change(req)
		response, err := http.DefaultClient.Do(req)
		Must(t, err)
		_ = response.Body.Close()
		return response.StatusCode
	}
	for _, path := range []string{"/v1/whoami", "/v1/space.export?space=test", "/v1/server.backup", "/v1/spaces/test/events", "/metrics"} {
		Equal(t, status(path, func(*http.Request) {}), http.StatusOK)
		Equal(t, status(path, func(r *http.Request) { r.Header.Del("Authorization") }), http.StatusUnauthorized)
		Equal(t, status(path, func(r *http.Request) { r.Host = "rebound.example" }), http.StatusForbidden)
		Equal(t, status(path, func(r *http.Request) { r.Header.Set("Origin", "https://elsewhere.example") }), http.StatusForbidden)
	}
	for _, path := range []string{"/mcp", "/spaces/test"} {
		Equal(t, status(path, func(r *http.Request) { r.Host = "rebound.example" }), http.StatusForbidden)
		Equal(t, status(path, func(r *http.Request) { r.Header.Set("Origin", "https://elsewhere.example") }), http.StatusForbidden)
	}
	reader := team.WithToken(Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Scopes: []string{"read"}}).Token)
	_, err := reader.Transfer(api.ServerBackup, nil, nil)
	IsRefusal(t, err, api.Denied)
}
