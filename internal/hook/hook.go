// Package hook is what runs when a harness fires one of rota's hooks. It runs after
// every tool call of every agent, so it does little, and it never breaks or
// freezes one: whatever goes wrong, it says nothing and ends within a second.
package hook

import (
	"context"
	"io"
	"os"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/harness"
	"rota/internal/local"
)

// Hook is one firing.
type Hook struct {
	Harness harness.Harness
	Stdout  io.Writer

	event    harness.Event
	options  bridge.Options
	reported bool // the server has answered for this event
}

// Read takes the harness's event from stdin. It returns nil if rota has no part in it.
func Read(h harness.Harness, o bridge.Options, stdin io.Reader, stdout io.Writer) (*Hook, error) {
	event, err := harness.Read(h, stdin)
	// Of a subagent's events, only its tools' matter: they may need denying.
	if err != nil || event.Moment == "" || event.Cleared || event.Subagent && event.Moment != api.MomentBeforeTool {
		return nil, err
	}
	dirs := []string{event.Dir}
	if claude, ok := h.(harness.Claude); ok && claude.ProjectDir(os.Getenv) != "" {
		dirs = []string{claude.ProjectDir(os.Getenv), event.Dir}
	}
	for _, o.Dir = range dirs {
		if _, space := o.Locate(); space != "" {
			o.Terminal, o.Start = false, local.NeverStart
			return &Hook{Harness: h, Stdout: stdout, event: event, options: o}, nil
		}
	}
	return nil, nil
}

// timeout is how long the server may take in all. A far or busy one can be given more.
func timeout() time.Duration {
	if d, err := api.ParseDuration(os.Getenv("ROTA_HOOK_TIMEOUT")); err == nil && d > 0 {
		return d.Std()
	}
	return 900 * time.Millisecond
}

// session is found once: an orphan's ancestors no longer lead to its client.
func (h *Hook) session() harness.Session {
	if h.options.Session.Harness == nil {
		h.options.Session = harness.OfHook(h.Harness, h.event, os.Getenv)
	}
	return h.options.Session
}

func (h *Hook) open(ctx context.Context, use api.SessionUse) (*bridge.Bridge, error) {
	h.options.Session, h.options.Use = h.session(), use
	b, err := bridge.Open(ctx, h.options)
	if err == nil {
		b.Once()
	}
	return b, err
}

// Answer reports the event and prints what the harness should do. It returns whether it printed anything.
func (h *Hook) Answer(ctx context.Context) bool {
	e := h.event
	report := api.SessionEvent{Moment: e.Moment, Receives: e.Receives, Delegates: e.Tool.Delegates, Compacted: h.compactedUnsaid()}
	atTool := e.Moment == api.MomentBeforeTool || e.Moment == api.MomentAfterTool
	if e.Moment == api.MomentBeforeTool {
		report.OwnAct, report.Edits = isOwnAct(e.Tool), h.editedFiles()
	}
	switch {
	case e.Subagent && report.OwnAct:
		return h.print(harness.Answer{Denial: subagentDenial})
	case atTool && !report.Receives && !report.Delegates && !report.OwnAct && report.Edits == nil:
		return false
	}
	// Confirming gets the last quarter, or slowness would turn mail into repeats.
	limit := timeout()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	asking, cancelAsking := context.WithTimeout(ctx, limit*3/4)
	defer cancelAsking()

	use := api.SessionOpen
	if e.Moment == api.MomentEnd {
		use = api.SessionIfLive
	}
	if e.Moment == api.MomentStart {
		h.options.Start = local.StartIfNeeded
	}
	b, err := h.open(asking, use)
	if !atTool {
		h.noteLocally(e.Moment)
	}
	if err != nil {
		return false
	}
	if atTool {
		if peek, err := client.Call(asking, b.Client, api.SessionPeek, report); err != nil || !peek.Report {
			return false
		}
	}
	report.Workplace = b.Workplace(e.Dir)
	out, err := client.Call(asking, b.Client, api.SessionReport, report)
	if err != nil {
		return e.Moment == api.MomentStart && h.print(harness.Answer{Text: startRefusal(err)})
	}
	h.reported = true
	if out.Briefing != nil {
		h.setGitAuthor(out.Briefing.You.Handle)
	}
	answer := h.words(out)
	if !h.print(answer) {
		return false
	}
	h.confirm(ctx, b, out.Mail)
	b.Shown(ctx, len(answer.Text)+len(answer.Denial))
	return true
}

func (h *Hook) print(answer harness.Answer) bool {
	return answer != (harness.Answer{}) && harness.Write(h.Harness, h.Stdout, h.event, answer) == nil
}

// confirm follows the printing. If it fails, the items come again as repeats, which beats losing them.
func (h *Hook) confirm(ctx context.Context, b *bridge.Bridge, mail api.Mail) {
	if len(mail.Items) == 0 {
		return
	}
	in := api.InboxConfirmIn{Route: api.RouteHook}
	for _, item := range mail.Items {
		in.IDs = append(in.IDs, item.ID)
	}
	_, _ = client.Call(ctx, b.Client, api.InboxConfirm, in)
	if h.event.Moment == api.MomentTurnEnd {
		h.noteLocally(api.MomentPrompt) // the turn goes on
	}
}

// noteLocally tells doctor that hooks fire, and a daemon's MCP server whether a turn is under way.
func (h *Hook) noteLocally(moment api.Moment) {
	home, err := local.FindHome()
	switch {
	case err != nil, moment == api.MomentCompacted:
	case moment == api.MomentStart:
		home.NoteHook(h.Harness.Name())
	case h.options.Session.Daemon:
		home.NoteTurn(h.event.SessionID, moment == api.MomentPrompt)
	}
}

// compactedUnsaid reports whether Gemini CLI has compacted the conversation since a hook last looked.
func (h *Hook) compactedUnsaid() (compacted bool) {
	gemini, ok := h.Harness.(harness.Gemini)
	home, err := local.FindHome()
	switch {
	case !ok || err != nil:
	case h.event.Moment == api.MomentEnd:
		home.NoteTranscriptRead(h.event.SessionID, 0)
	case h.event.Receives:
		var end int64
		compacted, end = gemini.CompactedSince(h.event.Transcript, home.TranscriptRead(h.event.SessionID))
		home.NoteTranscriptRead(h.event.SessionID, end)
	}
	return compacted
}

func (h *Hook) editedFiles() (files []string) {
	if len(h.event.Tool.Edits) == 0 {
		return nil
	}
	repository, _ := h.options.Locate()
	for _, path := range h.event.Tool.Edits {
		if name, inside := repository.Relative(path); inside {
			files = append(files, name)
		}
	}
	return files
}
