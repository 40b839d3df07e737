// Package model is a scripted stand-in for a language model. It speaks the wire formats of
// Anthropic, OpenAI and Gemini, so that real agent clients can run against it, and it records
// what they send: that record is the proof of what entered an agent's context.
package model

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait, so that a broken test fails instead of hanging.
const patience = 2 * time.Minute

// Server answers each request of an agent's loop with the next step of its script,
// and with "done" once the script has run out.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	main     []Step
	rest     Step // answers once a script has run out
	branches []*branch
	requests []Request
	recorded chan struct{} // closed and replaced at each request
}

// A branch is the script of a second conversation, such as a subagent's.
type branch struct {
	name  string
	steps []Step
}

// Start serves on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, rest: Say("done"), recorded: make(chan struct{})}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

// Script appends steps to the main conversation.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.main = append(s.main, steps...)
}

// Steer makes each request that has no step wait for an answer from the test, so that a
// test of several agents can be written in the order in which things happen.
func (s *Server) Steer() chan<- Step {
	steps := make(chan Step)
	s.t.Cleanup(func() { close(steps) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rest = func(r Request) Reply {
		if step, open := <-steps; open {
			return step(r)
		}
		return Reply{Text: "done"}
	}
	return steps
}

// Branch scripts the conversation in which the user, or a parent agent, said prompt.
func (s *Server) Branch(prompt string, steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.branches = append(s.branches, &branch{name: prompt, steps: steps})
}

// Requests returns the requests of the main conversation so far.
func (s *Server) Requests() []Request { return s.BranchRequests("") }

// BranchRequests returns the requests so far of the conversation that Branch named.
func (s *Server) BranchRequests(prompt string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return r.branch != prompt })
}

// Await returns request n of the main conversation, counting from 1, once it has come.
func (s *Server) Await(n int) Request {
	s.t.Helper()
	deadline := time.After(patience)
	for {
		s.mu.Lock()
		recorded := s.recorded
		s.mu.Unlock()
		requests := s.Requests()
		if len(requests) >= n {
			return requests[n-1]
		}
		select {
		case <-recorded:
		case <-deadline:
			s.t.Fatalf("the model got %d requests, want %d", len(requests), n)
		}
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	path := r.URL.Path
	var write func(http.ResponseWriter, Request, Reply)
	switch {
	case strings.HasSuffix(path, "/count_tokens"), strings.HasSuffix(path, ":countTokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": len(body) / 4, "totalTokens": len(body) / 4})
		return
	case strings.HasSuffix(path, "/messages"):
		write = writeAnthropic
	case strings.HasSuffix(path, "/responses"):
		write = writeOpenAI
	case strings.HasSuffix(path, "enerateContent"):
		write = writeGemini
	default:
		http.NotFound(w, r)
		return
	}
	request := Request{path: path}
	if err := json.Unmarshal(body, &request.body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := Reply{Text: "{}", Usage: &Usage{}}
	if request.inAgentLoop() {
		reply = s.record(&request)(request)
	}
	if reply.Status != 0 {
		writeJSON(w, reply.Status, object{"type": "error", "error": object{
			"type": "invalid_request_error", "code": reply.Status, "message": "scripted failure",
		}})
		return
	}
	write(w, request, reply)
}

// record keeps the request and takes the step that answers it.
func (s *Server) record(request *Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	steps := &s.main
	for _, b := range s.branches {
		if request.userSaid(b.name) {
			steps, request.branch = &b.steps, b.name
		}
	}
	request.serial = len(s.requests) + 1
	s.requests = append(s.requests, *request)
	close(s.recorded)
	s.recorded = make(chan struct{})
	if len(*steps) == 0 {
		return s.rest
	}
	step := (*steps)[0]
	*steps = (*steps)[1:]
	return step
}
