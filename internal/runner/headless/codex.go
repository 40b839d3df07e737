package headless

import (
	"bytes"
	"encoding/json"
	"path/filepath"
)

type codex struct{ args []string }

func (codex) Name() string { return "codex" }

func (c codex) line(l Launch) []string {
	line := append([]string{"codex", "exec", "--json", "--config", `mcp_servers.rota.default_tools_approval_mode="approve"`}, c.args...)
	if l.Resume.ID != "" {
		line = append(line, "resume", l.Resume.ID)
	}
	return append(line, "-")
}

// codexUsage counts one thread from its start. Input includes Cached.
type codexUsage struct {
	Input  int `json:"input_tokens"`
	Cached int `json:"cached_input_tokens"`
	Output int `json:"output_tokens"`
}

func (u codexUsage) tokens() tokens { return tokens{u.Input - u.Cached, u.Cached, u.Output} }

func (codex) read(m *meter, line []byte) {
	var event struct {
		Type     string
		ThreadID string `json:"thread_id"`
		Usage    *codexUsage
		Error    struct{ Message string }
		Item     struct {
			Subagents []string `json:"receiver_thread_ids"`
		}
	}
	if json.Unmarshal(line, &event) != nil {
		return
	}
	threads := event.Item.Subagents
	switch {
	case event.Type == "thread.started":
		m.after.ID, threads = event.ThreadID, []string{event.ThreadID}
	case event.Type == "turn.completed" && event.Usage != nil:
		m.countSoFar(m.after.ID, event.Usage.tokens())
	case event.Type == "turn.failed":
		m.failure = event.Error.Message
	}
	for _, thread := range threads {
		if _, known := m.after.tokens[thread]; !known {
			m.after.tokens[thread] = tokens{}
		}
	}
}

// The output counts tokens only when a turn succeeds, and never a subagent's.
func (codex) transcripts(m *meter) (all []transcript) {
	for thread := range m.after.tokens {
		glob := filepath.Join(m.folder("CODEX_HOME", "", ".codex"), "sessions", "*", "*", "*", "rollout-*-"+thread+".jsonl")
		all = append(all, transcript{glob, func(line []byte) {
			var entry struct {
				Payload struct {
					Info struct {
						Total *codexUsage `json:"total_token_usage"`
					}
				}
			}
			if bytes.Contains(line, []byte(`"token_count"`)) && json.Unmarshal(line, &entry) == nil && entry.Payload.Info.Total != nil {
				m.countSoFar(thread, entry.Payload.Info.Total.tokens())
			}
		}})
	}
	return all
}
