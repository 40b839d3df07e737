package model

import (
	"maps"
	"slices"
	"strings"
)

type object = map[string]any

// Request is one request of an agent's loop: the whole context that the model was given.
type Request struct {
	path   string
	body   object
	branch string
	serial int
}

// Text is every string in the request, each on a line of its own: instructions, tools and messages.
func (r Request) Text() string { return flatten(r.body) }

// Count is how often text occurs in the request.
func (r Request) Count(text string) int { return strings.Count(r.Text(), text) }

// Latest is the text that came after the model's last answer: tool results and injected context.
func (r Request) Latest() string {
	messages := r.messages()
	for i, message := range slices.Backward(messages) {
		m, _ := message.(object)
		kind, _ := m["type"].(string)
		if m["role"] == "assistant" || m["role"] == "model" || strings.HasSuffix(kind, "_call") {
			return flatten(messages[i+1:])
		}
	}
	return flatten(messages)
}

func (r Request) messages() []any {
	for _, field := range []string{"messages", "input", "contents"} {
		if list, ok := r.body[field].([]any); ok {
			return list
		}
	}
	return nil
}

// userSaid looks at plain text only, since a parent's tool calls and results may quote a subagent's prompt.
func (r Request) userSaid(text string) bool {
	for _, message := range r.messages() {
		m, _ := message.(object)
		if m["role"] != "user" {
			continue
		}
		said, _ := m["content"].(string)
		blocks, _ := m["content"].([]any)
		parts, _ := m["parts"].([]any)
		for _, part := range slices.Concat(blocks, parts) {
			p, _ := part.(object)
			said += flatten(p["text"])
		}
		if strings.Contains(said, text) {
			return true
		}
	}
	return false
}

// inAgentLoop tells the agent's own requests from a client's side requests, for a title or a
// routing decision, which offer no tools or ask for a fixed format.
func (r Request) inAgentLoop() bool {
	if text, _ := r.body["text"].(object); text["format"] != nil {
		return false
	}
	tools, _ := r.body["tools"].([]any)
	return len(tools) > 0 || slices.ContainsFunc(r.messages(), func(message any) bool {
		m, _ := message.(object)
		return m["type"] == "additional_tools"
	})
}

func flatten(value any) string {
	var text strings.Builder
	var walk func(any)
	walk = func(value any) {
		switch v := value.(type) {
		case string:
			text.WriteString(v + "\n")
		case []any:
			for _, item := range v {
				walk(item)
			}
		case object:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				walk(v[key])
			}
		}
	}
	walk(value)
	return text.String()
}
