package headless

import (
	"encoding/json"

	"rota/api"
)

// command is any program. It reports what it consumes, if it can, in lines such as
//
//	{"rota_usage": {"input_tokens": 900, "output_tokens": 40, "cost_usd": 0.01}}
//
// which add up.
type command struct{ args []string }

func (command) Name() string { return "command" }

func (c command) line(Launch) []string { return c.args }

func (command) read(m *meter, line []byte) {
	var report struct {
		Usage api.Usage `json:"rota_usage"`
	}
	if json.Unmarshal(line, &report) != nil {
		return
	}
	u := report.Usage
	if more := (tokens{orZero(u.InputTokens), orZero(u.CachedTokens), orZero(u.OutputTokens)}); u.Tokens() != nil && more.valid() {
		m.count("run", m.parts["run"].plus(more))
	}
	if u.CostUSD != nil && *u.CostUSD >= 0 {
		m.cost = new(orZero(m.cost) + *u.CostUSD)
	}
}

func (command) transcripts(*meter) []transcript { return nil }

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
