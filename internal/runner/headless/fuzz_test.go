package headless

import (
	"bytes"
	"testing"
)

// Negative usage would be refused when the run is recorded, or lift a budget.
func FuzzClientOutput(f *testing.F) {
	f.Add([]byte(`{"type":"assistant","session_id":"s","message":{"id":"m","usage":{"input_tokens":5,"output_tokens":1}}}
{"type":"result","total_cost_usd":0.5,"modelUsage":{"m":{"inputTokens":9,"outputTokens":2}},"stats":{"input_tokens":4,"cached":1,"total_tokens":7}}`))
	f.Add([]byte(`{"type":"thread.started","thread_id":"t"}
{"type":"turn.completed","usage":{"input_tokens":5,"cached_input_tokens":2,"output_tokens":1}}
{"rota_usage":{"input_tokens":3,"cost_usd":1}}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, r := range []Runtime{claude{}, codex{}, gemini{}, command{}} {
			m := newMeter(Launch{})
			for line := range bytes.Lines(output) {
				r.read(m, line)
			}
			if u := m.usage(); min(orZero(u.InputTokens), orZero(u.CachedTokens), orZero(u.OutputTokens)) < 0 || orZero(u.CostUSD) < 0 {
				t.Fatalf("%s counts less than nothing", r.Name())
			}
		}
	})
}
