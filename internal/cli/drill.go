package cli

import (
	"context"
	"fmt"

	"rota/api"
	"rota/internal/drill"
)

// drillNotices is doctor --notices.
func (a *app) drillNotices(ctx context.Context) error {
	r, err := drill.Run(ctx)
	if err != nil {
		return fmt.Errorf("the drill could not finish: %w", err)
	}
	text, session, public := a.text(a.stdout), r.Private.Session, r.Public
	text.Heading("Full receipt, which names this machine:")
	text.Line("Session %s of %s, on %s in %s.", session.Handle, session.Operator, session.Host, session.Dir)
	text.Quote("Its hook put this into its context", api.Quote{Text: r.Private.Shown})
	for _, check := range r.Private.Verification.Checks {
		text.Line("Re-read %s: %s.", check.Check, check.Detail)
	}
	text.Line("")
	text.Heading("Receipt that is safe to publish:")
	text.Line("rota %s on %s, %s. Session: %s.", public.Version, public.Platform, public.Date, public.Session)
	text.Line("Outcome: %s. Verdict: %s.", public.Outcome, public.Verdict)
	for _, check := range public.Checks {
		status := "ok"
		if !check.OK {
			status = "problem"
		}
		text.Row(api.Quote{}, status, check.Claim)
	}
	if err := a.print(text, r); err != nil || r.OK {
		return err
	}
	return exitCode(ExitRefused)
}
