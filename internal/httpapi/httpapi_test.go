package httpapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

// send makes a raw request as the owner. Headers come in pairs.
func send(team *Team, method, path, body string, headers ...string) (status int, answer string) {
	team.Helper()
	r, err := http.NewRequestWithContext(team.Context(), method, team.Server.URL+path, strings.NewReader(body))
	Must(team, err)
	r.Header.Set("Authorization", "Bearer "+team.Owner.Token)
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(r)
	Must(team, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	Must(team, err)
	return response.StatusCode, string(content)
}

func expect(team *Team, status int, words string, method, path, body string, headers ...string) {
	team.Helper()
	got, answer := send(team, method, path, body, headers...)
	Contains(team, answer, words)
	Equal(team, got, status)
}

func TestNoTokenOrAForeignHostOrOriginIsRefused(t *testing.T) {
	team := NewTeam(t, "sqlite", func(c *server.Config) { c.PublicURL = "https://rota.example.com" })
	const list = "/v1/task.list?space=test"
	expect(team, 200, `"items":[]`, "GET", list, "")
	expect(team, 200, `"items":[]`, "GET", list, "", "Host", "rota.example.com", "Origin", "https://rota.example.com")
	expect(team, 401, "UNAUTHENTICATED", "GET", list, "", "Authorization", "")
	expect(team, 401, "UNAUTHENTICATED", "GET", list, "", "Authorization", "Bearer rota_wrong")
	expect(team, 403, "DENIED", "GET", list, "", "Host", "rebound.example")
	expect(team, 403, "DENIED", "POST", "/v1/task.add", `{"space":"test","title":"T"}`, "Origin", "https://other.example")
	expect(team, 403, "DENIED", "GET", list, "", "Origin", "null")
	expect(team, 413, "TOO_LARGE", "GET", list, "", "Authorization", "", api.HeaderMachine, strings.Repeat("x", 4000))
	expect(team, 200, "ok", "GET", "/healthz", "", "Authorization", "")
	expect(team, 200, `rota_calls_total{operation="task.list",outcome="OK"} 2`, "GET", "/metrics", "")
	expect(team, 403, "DENIED", "GET", "/metrics", "", "Authorization", "Bearer "+team.Agent("a", api.Admin).Token)
}

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		before := team.Events()
		add := func(status int, words, fields string) {
			t.Helper()
			expect(team, status, words, "POST", "/v1/task.add", `{"space":"test",`+fields+`}`)
		}
		add(400, `did you mean \"title\"`, `"titel":"T"`)
		add(400, "title is required", `"body":"B"`)
		add(400, "title is blank", `"title":" "`)
		add(400, "NUL", `"title":"a\u0000b"`)
		add(400, "UTF-8", "\"title\":\"a\xffb\"")
		add(400, "surrogate", `"title":"\ud800"`)
		add(400, "duplicate", `"title":"a","title":"b"`)
		add(400, "from 0 to 4", `"title":"T","priority":5`)
		add(400, "whole number, not null", `"title":"T","priority":null`)
		add(400, "must be a list", `"title":"T","tags":"a"`)
		add(404, "no member called", `"title":"T","assignee":"nobody"`)
		add(409, "TASK_AFTER_INVALID", `"title":"T","after":[1]`)
		add(413, "501 characters", `"title":"`+strings.Repeat("é", 501)+`"`)
		add(413, "65537 bytes", `"title":"T","body":"`+strings.Repeat("x", 64<<10+1)+`"`)
		add(413, "33 items", `"title":"T","tags":[`+strings.Repeat(`"t",`, 32)+`"t"]`)
		add(413, "257 items", `"title":"T","after":[`+strings.Repeat(`1,`, 256)+`1]`)
		add(413, "1 MiB", `"title":"`+strings.Repeat("x", 1<<20)+`"`)
		expect(team, 400, "Use POST", "GET", "/v1/task.add?space=test&title=T", "")
		expect(team, 400, "whole number", "GET", "/v1/task.get?space=test&task=", "")
		expect(team, 400, "query string", "GET", "/v1/task.list?space=test&tag=100%", "")
		expect(team, 400, "1 to 200", "GET", "/v1/task.list?space=test&limit=201", "")
		expect(team, 400, "from 1s", "POST", "/v1/space.set", `{"space":"test","claim_ttl":"500ms"}`)
		expect(team, 404, "task.add", "POST", "/v1/task.ad", "{}")
		Refused(team.Owner, api.TaskAdd, api.NewTask{Title: "a\xffb"}, api.Invalid)
		Equal(t, team.Events(), before)
		add(200, `"number":1`, `"title":"`+strings.Repeat("é", 500)+`"`)
	})
}

func TestWhatTheCallerMayNotSeeAnswersAsIfItDidNotExist(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		outsider := "Bearer " + team.Agent("outsider", "").Token
		_, private := send(team, "GET", "/v1/task.list?space=test", "", "Authorization", outsider)
		_, absent := send(team, "GET", "/v1/task.list?space=nope", "", "Authorization", outsider)
		Equal(t, strings.ReplaceAll(private, "test", "nope"), absent)
	})
}

func TestAnIdempotencyKeyReturnsTheFirstAnswer(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		_, first := send(team, "POST", "/v1/task.add", `{"space":"test","title":"Once","idempotency_key":"k"}`)
		team.Owner.Finish(1)
		team.Server.Close()
		team.Start()
		Do(team.Owner, api.Whoami, api.None{}) // drops the connection that the restart broke
		expect(team, 200, first, "POST", "/v1/task.add", `{ "title": "Once", "space": "test" }`, "Idempotency-Key", "k")
		expect(team, 409, "IDEMPOTENCY_CONFLICT", "POST", "/v1/task.add", `{"space":"test","title":"Other","idempotency_key":"k"}`)
		expect(team, 200, `"number":2`, "POST", "/v1/task.add", `{"space":"test","title":"Once","idempotency_key":"k"}`, "Authorization", "Bearer "+team.Agent("a", api.Writer).Token)

		for _, status := range []int{409, 200} {
			team.Advance(13 * time.Hour)
			Must(t, team.Server.Dispatcher.ExpireReplays(t.Context()))
			expect(team, status, "", "POST", "/v1/task.add", `{"space":"test","title":"A day later","idempotency_key":"k"}`)
		}

		_, secret := send(team, "POST", "/v1/agent.create", `{"handle":"b","idempotency_key":"k"}`)
		expect(team, 200, secret, "POST", "/v1/agent.create", `{"handle":"b","idempotency_key":"k"}`)
	})
}

func TestARetryAfterALostAnswerHasOneEffect(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		target, err := url.Parse(team.Server.URL)
		Must(t, err)
		var calls atomic.Int64
		proxy := httputil.NewSingleHostReverseProxy(target)
		lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) <= 2 {
				proxy.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			proxy.ServeHTTP(w, r)
		}))
		defer lossy.Close()
		c := client.New(lossy.URL, team.Owner.Token)
		c.Space = SpaceName
		out, err := client.Call(t.Context(), c, api.TaskAdd, api.NewTask{Title: "Once"})
		Must(t, err)
		Equal(t, []int64{out.Task.Number, calls.Load(), Do(team.Owner, api.TaskList, api.TaskListIn{}).Total}, []int64{1, 3, 1})
	})
}

func TestANoisyIdentityIsLimitedAndStarvesNoOther(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, func(c *server.Config) { c.RateLimit = 1 })
		noisy, quiet := team.Agent("noisy", api.Writer), team.Agent("quiet", api.Writer)
		noisy.Patience = 0
		added := 0
		var err error
		for ; err == nil && added < 1000; added++ {
			_, err = Try(noisy, api.TaskAdd, api.NewTask{Title: "More"})
		}
		IsRefusal(t, err, api.RateLimited)
		Equal(t, added > 10, true)
		noisy.Task(1)

		// Of 257 calls that would stay open, one is refused.
		ended := make(chan error, 257)
		for range cap(ended) {
			go func() {
				_, err := Try(noisy, api.InboxList, api.InboxListIn{Wait: api.Duration(time.Hour)})
				ended <- err
			}()
		}
		Contains(t, IsRefusal(t, <-ended, api.RateLimited).Message, "256 calls")
		quiet.Add("Unaffected")
	})
}

// Not parallel: the budget for answers is the process's.
func TestAClientThatTakesNoAnswersIsRefusedMoreAndStarvesNoOther(t *testing.T) {
	team := NewTeam(t, "sqlite")
	hash := Do(team.Owner, api.AttachmentAdd, api.AttachmentAddIn{Content: make([]byte, api.MaxAttachment)}).Attachment.SHA256
	stalled := team.Agent("stalled", api.Writer)
	for range 100 {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, team.Server.URL+"/v1/attachment.get?space=test&sha256="+hash, nil)
		Must(t, err)
		r.Header.Set("Authorization", "Bearer "+stalled.Token)
		response, err := http.DefaultClient.Do(r)
		Must(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		if response.StatusCode == http.StatusServiceUnavailable {
			stalled.Add("Small answers still come")
			status, _ := send(team, "GET", "/v1/spaces/test/attachments/"+hash, "")
			Equal(t, status, http.StatusOK)
			return
		}
	}
	t.Fatal("the server holds a gigabyte of answers for one client")
}

func TestTokensCanBeScopedListedAndRevoked(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Agent("a", api.Writer)
		Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: "other"})
		created := Do(team.Owner, api.TokenCreate, api.TokenCreateIn{Scopes: []string{"read", "token.*"}, Spaces: []string{SpaceName}})
		scoped := team.WithToken(created.Token)
		Equal(t, Do(scoped, api.SpaceList, api.Page{}).Total, 1)
		Refused(scoped, api.TaskAdd, api.NewTask{Title: "T"}, api.Denied)
		Refused(scoped, api.TokenCreate, api.TokenCreateIn{}, api.Denied)
		expect(team, 404, "NOT_FOUND", "GET", "/v1/space.get?space=other", "", "Authorization", "Bearer "+created.Token)

		Do(scoped, api.TaskList, api.TaskListIn{})
		Do(team.Owner, api.TokenRevoke, api.TokenIn{ID: created.TokenID})
		Refused(scoped, api.TaskList, api.TaskListIn{}, api.Unauthenticated)
		tokens := Do(team.Owner, api.TokenList, api.Page{})
		Equal(t, tokens.Total, 3)
		Equal(t, strings.Contains(fmt.Sprint(tokens), "rota_"), false)
	})
}

func TestOpenAPIDescribesEveryOperationAndItsRealAnswers(t *testing.T) {
	team := NewTeam(t, "sqlite")
	var doc struct {
		Paths      map[string]map[string]any
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	_, served := send(team, "GET", "/openapi.json", "", "Authorization", "")
	Must(t, json.Unmarshal([]byte(served), &doc))
	for _, op := range api.Operations() {
		methods := doc.Paths["/v1/"+op.Name]
		Equal(t, []bool{methods["post"] != nil, methods["get"] == nil}, []bool{true, op.Write})
	}
	Contains(t, fmt.Sprint(doc.Paths["/v1/space.export"]["get"]), api.MediaExport, "name:space")
	Contains(t, fmt.Sprint(doc.Paths["/v1/space.restore"]["post"]), api.MediaExport, "name:same", "RestoreOut")
	Contains(t, fmt.Sprint(doc.Paths["/v1/server.backup"]["get"]), api.MediaBackup)

	team.Agent("a", api.Writer).Finish(team.Owner.Add("Parser"))
	for _, call := range [][3]string{
		{"next", `{}`, "NextOut"}, {"task.list", `{}`, "ListOfTask"}, {"task.get", `{"task":1,"history":true}`, "TaskOut"},
		{"space.get", `{}`, "SpaceOut"}, {"event.list", `{}`, "ListOfEvent"}, {"status", `{}`, "StatusOut"}, {"task.get", `{"task":9}`, "Error"},
	} {
		var answer any
		_, body := send(team, "POST", "/v1/"+call[0], call[1], api.HeaderSpace, SpaceName)
		Must(t, json.Unmarshal([]byte(body), &answer))
		schema, err := doc.Components.Schemas[call[2]].Resolve(nil)
		Must(t, err)
		Must(t, schema.Validate(answer))
	}
}
