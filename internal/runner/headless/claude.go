package headless

import (
	"cmp"
	"encoding/json"
	"fmt"
)

type claude struct{ args []string }

func (claude) Name() string { return "claude" }

func (c claude) line(l Launch) []string {
	line := []string{
		"claude", "--print", "--output-format=stream-json", "--verbose", "--allowedTools=mcp__rota",
		fmt.Sprintf("--max-budget-usd=%.6f", max(l.MaxCost, 1e-6)),
	}
	if l.Resume.ID != "" {
		line = append(line, "--resume="+l.Resume.ID)
	}
	return append(line, c.args...)
}

func (claude) read(m *meter, line []byte) {
	var event struct {
		Type, Subtype, Result string
		SessionID             string `json:"session_id"`
		IsError               bool   `json:"is_error"`
		Message               struct {
			ID    string
			Usage *struct {
				Input   int `json:"input_tokens"`
				Written int `json:"cache_creation_input_tokens"`
				Cached  int `json:"cache_read_input_tokens"`
				Output  int `json:"output_tokens"`
			}
		}
		Cost *float64 `json:"total_cost_usd"`
		// Unlike `usage`, this includes subagents, and the conversation's earlier runs.
		ModelUsage map[string]struct{ InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int }
	}
	if json.Unmarshal(line, &event) != nil {
		return
	}
	switch u := event.Message.Usage; {
	case event.Type == "assistant" && u != nil:
		m.count(event.Message.ID, tokens{u.Input + u.Written, u.Cached, u.Output})
	case event.Type == "result":
		if len(event.ModelUsage) > 0 {
			clear(m.parts)
		}
		for model, u := range event.ModelUsage {
			m.countSoFar(model, tokens{u.InputTokens + u.CacheCreationInputTokens, u.CacheReadInputTokens, u.OutputTokens})
		}
		if event.Cost != nil && *event.Cost >= m.before.cost {
			m.cost, m.after.cost = new(*event.Cost-m.before.cost), *event.Cost
		}
		m.after.ID, m.capped = event.SessionID, event.Subtype == "error_max_budget_usd"
		if event.IsError {
			m.failure = cmp.Or(event.Result, event.Subtype)
		}
	}
}

// Its output counts each message as it comes.
func (claude) transcripts(*meter) []transcript { return nil }
