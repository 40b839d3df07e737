package headless

import (
	"bufio"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"rota/api"
)

type tokens struct{ input, cached, output int }

func (t tokens) plus(u tokens) tokens {
	return tokens{t.input + u.input, t.cached + u.cached, t.output + u.output}
}

func (t tokens) minus(u tokens) tokens { return t.plus(tokens{-u.input, -u.cached, -u.output}) }

func (t tokens) valid() bool { return min(t.input, t.cached, t.output) >= 0 }

// Conversation is what a later run needs in order to resume this one's. Its zero
// value starts a new one.
type Conversation struct {
	ID string
	// Some clients count from the start of the conversation, not of the run.
	tokens map[string]tokens
	cost   float64
}

// meter gathers what one run reports.
type meter struct {
	sync.Mutex
	env           []string
	started       time.Time
	before, after Conversation

	parts   map[string]tokens // by message, thread or model
	cost    *float64
	final   bool // the client has given its own totals
	capped  bool // it stopped itself at the cap on spend
	failure string
	offsets map[string]int64 // how far each transcript has been read
}

func newMeter(l Launch) *meter {
	m := &meter{
		env: l.Env, started: time.Now(), before: l.Resume, after: Conversation{tokens: map[string]tokens{}},
		parts: map[string]tokens{}, offsets: map[string]int64{},
	}
	maps.Copy(m.after.tokens, l.Resume.tokens)
	return m
}

// count sets the tokens of one part of the run.
func (m *meter) count(part string, t tokens) {
	if t.valid() {
		m.parts[part] = t
	}
}

// countSoFar takes a counter that includes the conversation's earlier runs.
func (m *meter) countSoFar(part string, t tokens) {
	if t.minus(m.after.tokens[part]).valid() {
		m.after.tokens[part] = t
		m.count(part, t.minus(m.before.tokens[part]))
	}
}

func (m *meter) usage() api.Usage {
	usage := api.Usage{CostUSD: m.cost}
	if len(m.parts) > 0 {
		var sum tokens
		for _, part := range m.parts {
			sum = sum.plus(part)
		}
		usage.InputTokens, usage.CachedTokens, usage.OutputTokens = &sum.input, &sum.cached, &sum.output
	}
	return usage
}

// folder is where a client keeps its files: under the variable's value, or else the home.
func (m *meter) folder(variable, belowIt, belowHome string) string {
	values := map[string]string{}
	for _, entry := range m.env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	if values[variable] != "" {
		return filepath.Join(values[variable], belowIt)
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, belowHome)
}

// transcript is some files of JSON lines. Their formats are the clients' own and
// may change: then a run is counted from its output alone.
type transcript struct {
	glob string
	read func(line []byte)
}

// follow reads the lines that were added since it last did.
func (m *meter) follow(t transcript) {
	paths, _ := filepath.Glob(t.glob)
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			continue
		}
		lines := bufio.NewReader(io.NewSectionReader(f, m.offsets[path], 1<<62))
		for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
			m.offsets[path] += int64(len(line))
			t.read(line)
		}
		_ = f.Close()
	}
}
