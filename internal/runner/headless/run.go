package headless

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"rota/api"
)

const (
	grace       = 5 * time.Second // between asking a process to end and killing it
	followEvery = 500 * time.Millisecond
	longestLine = 16 << 20
)

// Launch is one run.
type Launch struct {
	Dir     string
	Env     []string
	Prompt  string
	Resume  Conversation
	MaxCost float64   // for a client that can hold itself to it
	Log     io.Writer // gets both output streams
	// Consumed is given the run's usage so far, whenever that may have grown.
	Consumed func(api.Usage)
}

// Result is how a run went.
type Result struct {
	api.Usage
	Conversation Conversation
	ExitCode     int    // 0 if a signal ended it
	Failure      string // in the client's own words; empty if it succeeded
	Capped       bool   // the client stopped itself at MaxCost
}

// Run starts the runtime and waits for it. When ctx ends, or this process dies,
// so does the run with every process in its group.
func Run(ctx context.Context, r Runtime, l Launch) Result {
	m := newMeter(l)
	update := func(change func()) {
		m.Lock()
		defer m.Unlock()
		change()
		l.Consumed(m.usage())
	}
	follow := func() {
		for _, t := range r.transcripts(m) {
			m.follow(t)
		}
	}
	stdout := &lineWriter{each: func(line []byte) { update(func() { r.read(m, line) }) }}

	line := r.line(l)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = l.Dir, l.Env, strings.NewReader(l.Prompt)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, l.Log), l.Log
	ended := make(chan error, 1)
	end := syscall.SIGTERM
	if IsClient(r) {
		end = syscall.SIGINT // which lets Claude Code report its cost
	}
	go func() { ended <- Confined(cmd, end) }()

	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			update(follow)
		case err := <-ended:
			stdout.flush()
			update(follow)
			result := Result{Usage: m.usage(), Conversation: m.after, Failure: m.failure, Capped: m.capped}
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				result.ExitCode = max(exit.ExitCode(), 0)
			}
			if err != nil && result.Failure == "" {
				result.Failure = err.Error()
			}
			return result
		}
	}
}

// Confined runs a command from exec.CommandContext so that nothing in its
// process group outlives it, its context or this process. When the context ends
// the group gets a signal, and a little time.
func Confined(cmd *exec.Cmd, end syscall.Signal) error {
	cmd.WaitDelay = grace
	release, err := startConfined(cmd, end)
	if err != nil {
		return err
	}
	defer release()
	// Something that it left behind may hold its output open, which is no failure.
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// lineWriter hands on whole lines, and the start of one that is too long.
type lineWriter struct {
	each    func([]byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(w.pending) < longestLine {
			w.pending = append(w.pending, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	w.each(w.pending)
	w.pending = w.pending[:0]
}
