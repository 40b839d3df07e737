package headless

import (
	"encoding/json"
	"path/filepath"
	"time"
)

type gemini struct{ args []string }

func (gemini) Name() string { return "gemini" }

func (g gemini) line(l Launch) []string {
	// The client puts standard input before this prompt, and is interactive without one.
	line := []string{"gemini", "--output-format=stream-json", "--allowed-tools=mcp_rota_*", "--prompt", "Begin."}
	if l.Resume.ID != "" {
		line = append(line, "--resume", l.Resume.ID)
	}
	return append(line, g.args...)
}

// geminiTokens takes input that includes the cached tokens. The client's own
// count of output leaves out reasoning, which the total has.
func geminiTokens(input, cached, total int) tokens {
	return tokens{input - cached, cached, total - input}
}

func (gemini) read(m *meter, line []byte) {
	var event struct {
		Type      string
		SessionID string `json:"session_id"`
		Error     struct{ Message string }
		Stats     *struct {
			Input  int `json:"input_tokens"`
			Cached int
			Total  int `json:"total_tokens"`
		}
	}
	if json.Unmarshal(line, &event) != nil {
		return
	}
	switch event.Type {
	case "init":
		m.after.ID = event.SessionID
	case "result":
		m.failure = event.Error.Message
		if s := event.Stats; s != nil {
			clear(m.parts)
			m.count("run", geminiTokens(s.Input, s.Cached, s.Total))
			m.final = true
		}
	}
}

// The output counts tokens only at the end.
func (gemini) transcripts(m *meter) []transcript {
	const idInName = 8
	if m.final || len(m.after.ID) < idInName {
		return nil
	}
	read := func(line []byte) {
		var message struct {
			ID        string
			Timestamp time.Time
			Tokens    *struct{ Input, Cached, Total int }
		}
		if json.Unmarshal(line, &message) == nil && message.Tokens != nil && message.Timestamp.After(m.started) {
			m.count(message.ID, geminiTokens(message.Tokens.Input, message.Tokens.Cached, message.Tokens.Total))
		}
	}
	chats := filepath.Join(m.folder("GEMINI_CLI_HOME", ".gemini", ".gemini"), "tmp", "*", "chats")
	return []transcript{
		{filepath.Join(chats, "session-*-"+m.after.ID[:idInName]+".jsonl"), read},
		{filepath.Join(chats, m.after.ID, "*.jsonl"), read}, // its subagents
	}
}
