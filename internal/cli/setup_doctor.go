package cli

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"rota/internal/harness"
	"rota/internal/harness/setup"
)

func init() { doctorChecks = append(doctorChecks, checkClients) }

func checkClients(_ context.Context, e *examination) {
	user, project, err := setupTargets()
	if err != nil {
		e.note("clients", err.Error(), "Set HOME.")
		return
	}
	for _, h := range harness.All() {
		if !e.checkClient(h, user) && !e.checkClient(h, project) && user.Present(h) {
			e.note(h.Name(), h.Title()+" is installed, but rota is not set up in it", "Run rota setup "+h.Name()+".")
		}
	}
}

// checkClient reports whether rota is set up in h at the target, well or not.
func (e *examination) checkClient(h harness.Harness, target setup.Target) bool {
	state, err := target.Check(h)
	again := "rota setup " + h.Name()
	if target.Project != "" {
		again += " --project"
	}
	if state.Parked {
		again += " --park"
	}
	_, missing := exec.LookPath(target.Program)
	switch fired := e.home.LastHook(h.Name()); {
	case err != nil:
		e.problem(h.Name(), err.Error(), "Mend the file, then run "+again+".")
	case !state.Installed:
		return false
	case len(state.Stale) > 0:
		e.problem(h.Name(), "rota's entries are missing or out of date in "+strings.Join(state.Stale, ", "), "Run "+again+".")
	case target.Ignored(h) != "":
		e.problem(h.Name(), target.Ignored(h), "Take that out.")
	case missing != nil:
		e.problem(h.Name(), "its hooks run "+target.Program+", which is not on PATH", "Put rota on PATH.")
	case fired.IsZero() && state.Unapproved:
		e.note(h.Name(), "its hooks are installed but not approved, and have never fired", target.Approval(h))
	case fired.IsZero():
		e.note(h.Name(), "its hooks are installed but have never fired", "Start it in a rota repository. "+target.Approval(h))
	default:
		e.ok(h.Name(), "set up; a session last started %s", fired.Format(time.DateTime))
	}
	return true
}
