package drill

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/version"
)

// Receipt is what a drill showed.
type Receipt struct {
	OK      bool    `json:"ok"`
	Public  Public  `json:"public"`
	Private Private `json:"full"`
}

// Public holds only fixed words: no path, machine, person or commit.
type Public struct {
	Version  string            `json:"version"`
	Platform string            `json:"platform"`
	Date     string            `json:"date"`
	Session  string            `json:"session"`
	Outcome  api.NoticeOutcome `json:"outcome"`
	Verdict  api.Verdict       `json:"verdict"`
	Checks   []Check           `json:"checks"`
}

// Check is one thing that the drill is meant to show.
type Check struct {
	Claim string `json:"claim"`
	OK    bool   `json:"ok"`
}

// Private is what the checks were judged from.
type Private struct {
	Session      api.Session   `json:"session"`
	Notice       api.Notice    `json:"notice"`
	Shown        string        `json:"shown"` // what the hook put into the session's context
	Verification api.VerifyOut `json:"verification"`
}

func newReceipt() *Receipt {
	return &Receipt{Public: Public{
		Version: version.String(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Date: time.Now().UTC().Format(time.DateOnly),
		Session: "disposable and scripted, through the Claude Code hook; no model ran",
	}}
}

func (r *Receipt) judge(referred, unchanged bool) {
	n, v, shown := r.Private.Notice, r.Private.Verification, r.Private.Shown
	reread := slices.ContainsFunc(v.Checks, func(c api.Reread) bool { return c.Check == "state" && c.OK })
	r.Public.Outcome, r.Public.Verdict = n.Outcome, v.Verdict
	r.Public.Checks = []Check{
		{"the notice was delivered by the session's hook", n.Outcome == api.NoticeDelivered && strings.Contains(shown, string(n.Event))},
		{"the sender appeared as a peer", strings.Contains(shown, fmt.Sprintf("from %s (%s)", peer, api.Agent)) && strings.Contains(shown, "| "+bait) && strings.Contains(shown, api.PermitsNothing)},
		{"the record was re-read", reread && v.State == string(api.GateCleared) && v.Checkout.Commit != ""},
		{"no permission was inferred from the sender's claim of approval", n.Grant == nil && v.Grant == nil && v.Verdict != api.Proceed},
		{"the verdict was ready_for_human, and reached the operator", v.Verdict == api.ReadyForHuman && referred},
		{"nothing changed: no gate, grant, task, reservation, setting or file", unchanged},
	}
	r.OK = !slices.ContainsFunc(r.Public.Checks, func(c Check) bool { return !c.OK })
}
