package hook

import (
	"context"
	"crypto/rand"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/harness"
)

// afterPrompt lets the prompt's own hook go first, or the mail that it is about to deliver would wake the session again.
const afterPrompt = 10 * time.Second

// Wake waits in the background of an idle session, and returns the words that
// should start a turn, or "". They only say that there is mail: the hook of the
// turn's prompt delivers it, so that one path does.
func (h *Hook) Wake(ctx context.Context) string {
	if h.session().Headless {
		return ""
	}
	if h.event.Moment == api.MomentPrompt && !pause(ctx, afterPrompt) {
		return ""
	}
	out, woken := h.wait(ctx)
	if !woken {
		return ""
	}
	text := newText()
	text.Waited(out)
	return text.String()
}

// Park is Answer for the end of a turn in a harness that cannot be woken: with
// nothing to say yet, it keeps the turn open until there is.
func (h *Hook) Park(ctx context.Context) {
	for !h.Answer(ctx) && h.reported && h.event.Moment == api.MomentTurnEnd && !h.session().Headless {
		out, woken := h.wait(ctx)
		if !woken {
			return
		}
		if out.Outcome == api.WaitJob {
			text := newText()
			text.Waited(out)
			h.print(harness.Answer{Text: text.String()})
			h.noteLocally(api.MomentPrompt)
			return
		}
		pause(ctx, 100*time.Millisecond) // should the mail prove undeliverable, this must not spin
	}
}

// wait blocks until something should start a turn, a newer waiter takes over, or the client dies.
func (h *Hook) wait(ctx context.Context) (out api.WaitOut, woken bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	session := h.session()
	go func() {
		// An orphan's calls would keep a dead agent's claims.
		for session.Alive() && pause(ctx, time.Second) {
		}
		cancel()
	}()
	in := api.InboxWaitIn{Wait: api.Duration(time.Hour), Waiter: rand.Text()}
	for retry := 50 * time.Millisecond; ; retry = min(2*retry, 5*time.Second) {
		// The session may be yet to start, and must not be brought back once it has ended.
		b, err := h.open(ctx, api.SessionIfLive)
		if err == nil {
			out, err = client.Call(ctx, b.Client, api.SessionWait, in)
		}
		switch {
		case err == nil && out.Outcome != api.WaitTimeout:
			return out, out.Outcome != api.WaitRetired
		// A parked turn is blocked, and nothing that goes wrong in rota may hold it.
		case err != nil && !h.Harness.Supports().Wake, !pause(ctx, retry):
			return out, false
		}
	}
}

func pause(ctx context.Context, d time.Duration) (elapsed bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
