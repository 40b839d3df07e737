package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"rota/api"
)

// Event is one firing of a hook.
type Event struct {
	Name       string     // the client's own
	Moment     api.Moment // empty for an event that rota does not listen to
	SessionID  string
	Dir        string
	Transcript string // the file in which the client records the conversation
	Subagent   bool   // the client marks the event as a subagent's
	Receives   bool   // text in the answer will reach the model of the session itself
	Cleared    bool   // at End: the same client goes on at once, with an empty context
	Tool       Tool
}

// Tool is what a tool call means to rota.
type Tool struct {
	Edits     []string // absolute paths of the files that it would change
	Command   string   // the shell command that it would run
	Rota      string   // the rota tool that it is, or the operation if that tool is `call`
	Delegates bool     // it runs a subagent whose events the client does not mark
}

// payload is the union of what the clients send.
type payload struct {
	Event      string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	Dir        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	AgentID    string `json:"agent_id"`
	Source     string `json:"source"`
	Reason     string `json:"reason"`
	ToolName   string `json:"tool_name"`
	// These two have whatever shape a tool gives them.
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
}

// Read parses the event that h wrote to a hook's standard input.
func Read(h Harness, stdin io.Reader) (Event, error) {
	var p payload
	if err := json.NewDecoder(stdin).Decode(&p); err != nil {
		return Event{}, fmt.Errorf("standard input is not a %s hook event: %w", h.Title(), err)
	}
	if p.Event == "" || p.SessionID == "" {
		return Event{}, fmt.Errorf("standard input is not a %s hook event: it needs hook_event_name and session_id", h.Title())
	}
	event := Event{Name: p.Event, SessionID: p.SessionID, Dir: p.Dir, Transcript: p.Transcript, Subagent: p.AgentID != ""}
	for _, binding := range h.Events() {
		if binding.Event == p.Event {
			event.Moment = binding.Moment
		}
	}
	if event.Moment == api.MomentStart && p.Source == "compact" {
		event.Moment = api.MomentCompacted
	}
	switch event.Moment {
	case api.MomentStart, api.MomentCompacted, api.MomentPrompt, api.MomentAfterTool, api.MomentTurnEnd:
		event.Receives = true
	case api.MomentEnd:
		event.Cleared = p.Reason == "clear"
	case api.MomentBeforeTool, api.MomentInterrupted:
	}
	h.describe(&event, &p)
	event.Receives = event.Receives && !event.Subagent
	for i, path := range event.Tool.Edits {
		if !filepath.IsAbs(path) {
			event.Tool.Edits[i] = filepath.Join(p.Dir, path)
		}
	}
	return event, nil
}

// argument returns a string argument of the tool call, or "" if the model gave something else.
func (p *payload) argument(name string) string {
	text, _ := member(p.ToolInput, name).(string)
	return text
}

func (p *payload) pathArgument(name string) []string {
	if path := p.argument(name); path != "" {
		return []string{path}
	}
	return nil
}

func (p *payload) rotaTool(name string) string {
	if name == "call" {
		return p.argument("operation")
	}
	return name
}

func member(object json.RawMessage, name string) any {
	var members map[string]any
	if json.Unmarshal(object, &members) != nil {
		return nil
	}
	return members[name]
}
