package model

// A Step answers one request. It runs while the client waits, so a test can act in the middle
// of a run, or decide from what the agent was shown. It runs outside the test's goroutine.
type Step func(Request) Reply

// Reply is one answer of the model: tool calls, which run in parallel, or else text, which ends the turn.
type Reply struct {
	Text   string
	Calls  []Call
	Usage  *Usage // nil reports 1,000 tokens in and 50 out
	Status int    // not 0: fail with this HTTP status
}

// Call is one use of a tool.
type Call struct {
	Tool      string
	Args      map[string]any
	Namespace string // OpenAI only: the group that the tool is in
	Input     string // OpenAI only: the text for a free-form tool, in place of Args
}

// Usage is the token count that a reply reports. Input does not include Cached.
type Usage struct{ Input, Cached, Output int }

// Say ends the turn with text.
func Say(text string) Step { return func(Request) Reply { return Reply{Text: text} } }

// Use calls tools.
func Use(calls ...Call) Step { return func(Request) Reply { return Reply{Calls: calls} } }

// Fail answers with an HTTP error.
func Fail(status int) Step { return func(Request) Reply { return Reply{Status: status} } }

// After runs act once the request has come, and then answers as s does.
func (s Step) After(act func()) Step {
	return func(r Request) Reply {
		act()
		return s(r)
	}
}

// Costing answers as s does and reports usage.
func (s Step) Costing(usage Usage) Step {
	return func(r Request) Reply {
		reply := s(r)
		reply.Usage = &usage
		return reply
	}
}

func (r Reply) usage() Usage {
	if r.Usage == nil {
		return Usage{Input: 1000, Output: 50}
	}
	return *r.Usage
}

func (c Call) args() map[string]any {
	if c.Args == nil {
		return object{}
	}
	return c.Args
}
