package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	"rota/internal/input"
	"rota/internal/local"
	"rota/internal/rotatest"
	"rota/internal/web"
)

// note takes down one call that succeeded.
type note func(label string, took time.Duration, bytes int)

// survey makes one round of calls, one way. The last ends with server.stop.
func (s *site) survey(way string, last bool, note note) {
	if way == "pages" {
		s.pages(note)
		return
	}
	direct := client.HTTP(s.url, http.DefaultClient)
	via := direct
	switch way {
	case "cli":
		via = s.cli
	case "mcp":
		var end func()
		via, end = s.mcp()
		defer end()
	}
	timed := func(ctx context.Context, req api.Request) (api.Reply, error) {
		op := api.Find(req.Operation)
		if req.Machine = local.Machine(); op.Write {
			req.IdempotencyKey = rand.Text()
		}
		if op.Secret && way == "mcp" {
			return direct(ctx, req) // MCP refuses these
		}
		started := time.Now()
		reply, err := via(ctx, req)
		if err == nil {
			note(s.label(op, req), time.Since(started), len(reply.Output))
		}
		if err == nil && way != "http" {
			// That was text. The same key gets the first answer again, as JSON, if the caller is still let in.
			reply, _ = direct(ctx, req)
		}
		return reply, err
	}
	s.tour = &rotatest.Tour{History: s.History, OwnerToken: s.token(), Space: space, Via: timed, Pairs: way == "http"}
	check(s.tour.Round())
	if !last {
		return
	}
	must(timed(ctx, api.Request{Credentials: api.Credentials{Token: s.token()}, Operation: "server.stop", Input: []byte("{}")}))
	s.stop()
	s.start()
}

// label tells apart the calls of an operation that may differ in cost.
func (s *site) label(op *api.Spec, req api.Request) string {
	values := must(input.Parse(req.Input))
	words := []string{op.Name}
	for _, f := range input.Fields(op.In) {
		if _, given := values[f.Name]; given && !f.Required && (!op.Write || op == api.Next.Spec || op == api.PostSend.Spec) {
			words = append(words, "--"+f.Name)
		}
	}
	if !op.Write && req.As != "" {
		words = append(words, "--as")
	}
	return strings.Join(words, " ")
}

// cli runs an operation's command, with its input as flags.
func (s *site) cli(_ context.Context, req api.Request) (api.Reply, error) {
	args := strings.Split(req.Operation, ".")
	var values map[string]json.RawMessage
	check(json.Unmarshal(req.Input, &values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := string(values[name])
		_ = json.Unmarshal(values[name], &text) // a string goes without its quotes
		args = append(args, "--"+strings.ReplaceAll(name, "_", "-")+"="+text)
	}
	if req.IdempotencyKey != "" {
		args = append(args, "--idempotency-key", req.IdempotencyKey)
	}
	cmd := s.command(args...)
	session, _ := api.ParseSessionRef(req.Session)
	cmd.Env = append(cmd.Env, "ROTA_TOKEN="+req.Token, "ROTA_AS="+req.As, "ROTA_SPACE="+req.Space, "CODEX_SESSION_ID="+session.ID)
	var refusal bytes.Buffer
	cmd.Stderr = &refusal
	if session.ID != "" { // only a hook opens a session
		must(client.HTTP(s.url, http.DefaultClient)(ctx, api.Request{Credentials: req.Credentials, Space: req.Space, Operation: "whoami", Input: []byte("{}")}))
	}
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &refusal)
	}
	return api.Reply{Output: out}, err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// mcp runs operations by the tool call, at /mcp.
func (s *site) mcp() (via api.Transport, end func()) {
	caller := api.Request{Credentials: api.Credentials{Token: s.token()}}
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", DisableStandaloneSSE: true, HTTPClient: &http.Client{
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			for name, value := range map[string]string{
				"Authorization": "Bearer " + caller.Token, api.HeaderAs: caller.As, api.HeaderSession: caller.Session, api.HeaderMachine: caller.Machine, api.HeaderSpace: caller.Space,
			} {
				r.Header.Set(name, value)
			}
			return http.DefaultTransport.RoundTrip(r)
		}),
	}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "survey"}, nil).Connect(ctx, transport, nil))
	return func(ctx context.Context, req api.Request) (api.Reply, error) {
		caller = req
		args := map[string]any{"operation": req.Operation, "input": string(req.Input)}
		if req.IdempotencyKey != "" {
			args["idempotency_key"] = req.IdempotencyKey
		}
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "call", Arguments: args})
		if err != nil {
			return api.Reply{}, err
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			err = errors.New(text)
		}
		return api.Reply{Output: []byte(text)}, err
	}, func() { _ = session.Close() }
}

// queries are the filters that pages take.
var queries = map[string][]string{
	"/tasks": {"tag={tag}"}, "/tasks/list": {"tag={tag}", "state=waiting", "holder={holder}"}, "/tasks/graph": {"tag={tag}", "task={task}"},
	"/messages": {"participant={participant}"}, "/conversations": {"participant={participant}"}, "/search": {"q={q}"}, "/insights": {"period=90d"},
}

var wildcard = regexp.MustCompile(`\{[\w$]+\}`)

// pages gets every page and its twin, as the owner, about things drawn at random.
func (s *site) pages(note note) {
	if s.tour == nil {
		s.survey("http", false, func(string, time.Duration, int) {})
	}
	for _, pattern := range web.Addresses() {
		addresses := []string{pattern}
		short := strings.TrimPrefix(pattern, "/spaces/{space}")
		for _, query := range queries[short] {
			addresses = append(addresses, pattern+"?"+query)
		}
		if pattern != "/{$}" {
			addresses = append(addresses, pattern+".md")
		}
		for _, address := range addresses {
			r := must(http.NewRequest(http.MethodGet, s.url+wildcard.ReplaceAllStringFunc(address, func(name string) string {
				known := s.tour.Made()
				known["space"], known["$"] = space, ""
				if name = strings.Trim(name, "{}"); known[name] == nil {
					known[name] = s.tour.Some(name)
				}
				return strings.ReplaceAll(fmt.Sprint(known[name]), " ", "+")
			}), nil))
			r.Header.Set("Authorization", "Bearer "+s.token())
			started := time.Now()
			response, err := http.DefaultClient.Do(r)
			check(err)
			size := must(io.Copy(io.Discard, response.Body))
			took := time.Since(started)
			if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
				check(fmt.Errorf("%s answers %s", r.URL, response.Status))
			}
			note(strings.Replace(strings.Replace(strings.Replace(address, "/spaces/{space}", "/spaces/S", 1), "?", " ?", 1), ".md", " .md", 1), took, int(size))
		}
	}
}
