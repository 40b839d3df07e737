package api

import "time"

// RunReason says why a run started.
type RunReason string

// The reasons for a run.
const (
	RunDirect   RunReason = "direct"   // a direct message or an ask
	RunActivity RunReason = "activity" // other mail, batched
	RunJob      RunReason = "job"
	RunSchedule RunReason = "schedule"
)

// RunOutcome says how a run ended.
type RunOutcome string

// The outcomes of a run. All but RunOK return its mail to the inbox.
const (
	RunRunning    RunOutcome = "running"
	RunOK         RunOutcome = "ok"
	RunFailed     RunOutcome = "failed"
	RunTimedOut   RunOutcome = "timed_out"
	RunCapped     RunOutcome = "capped"      // it reached the cap on tokens or spend
	RunStopped    RunOutcome = "stopped"     // its runner was stopped, or the space paused
	RunLost       RunOutcome = "lost"        // its runner died
	RunNoProgress RunOutcome = "no_progress" // it ended well, but did nothing about its reason
)

// Usage is what a run consumed. A figure that was not reported is nil.
type Usage struct {
	InputTokens  *int     `json:"input_tokens,omitzero" doc:"tokens read, apart from the cached ones"`
	CachedTokens *int     `json:"cached_tokens,omitzero" doc:"tokens read from a cache"`
	OutputTokens *int     `json:"output_tokens,omitzero" doc:"tokens written, reasoning included"`
	CostUSD      *float64 `json:"cost_usd" is:"max=1000000" doc:"the cost that the client reported"`
}

// Tokens is the sum of the three kinds, or nil if none was reported.
func (u Usage) Tokens() *int {
	var sum *int
	for _, n := range []*int{u.InputTokens, u.CachedTokens, u.OutputTokens} {
		if n != nil {
			if sum == nil {
				sum = new(0)
			}
			*sum += *n
		}
	}
	return sum
}

// Run is one bounded, headless run of a resident agent.
type Run struct {
	Number  int64     `json:"number"`
	Agent   string    `json:"agent"`
	Runtime string    `json:"runtime"` // claude, codex, gemini or command
	Reason  RunReason `json:"reason"`
	WokenBy string    `json:"woken_by"` // wait, webhook or poll
	Task    int64     `json:"task,omitzero"`
	// SchedulerDelay runs from the mail's arrival, or the scheduled time, to the
	// start. It is null for a job, since rota does not record when one became free.
	SchedulerDelay *Duration  `json:"scheduler_delay"`
	StartedAt      time.Time  `json:"started_at"`
	EndedAt        time.Time  `json:"ended_at,omitzero"`
	WorkingTime    Duration   `json:"working_time"`
	Outcome        RunOutcome `json:"outcome"`
	ExitCode       int        `json:"exit_code,omitzero"`
	Usage
	Tokens *int `json:"tokens"`
}

// RunTotals sum some runs. Tokens and CostUSD are null if any of the runs lacks
// the figure; the Known ones sum the runs that have it.
type RunTotals struct {
	Runs              int64    `json:"runs"`
	Failed            int64    `json:"failed"` // ended in any way but ok
	SchedulerDelay    Duration `json:"scheduler_delay"`
	WorkingTime       Duration `json:"working_time"`
	Tokens            *int64   `json:"tokens"`
	KnownTokens       int64    `json:"known_tokens"`
	RunsWithoutTokens int64    `json:"runs_without_tokens"`
	CostUSD           *float64 `json:"cost_usd"`
	KnownCostUSD      float64  `json:"known_cost_usd"`
	RunsWithoutCost   int64    `json:"runs_without_cost"`
}

// Inputs and outputs of the operations on runs.
type (
	RunIn struct {
		Run int64 `json:"run" is:"required" doc:"the run's number"`
	}
	RunOut struct {
		Run Run `json:"run"`
	}
	RunListIn struct {
		Agent string `json:"agent,omitzero" is:"max=64" doc:"only this agent's runs"`
		Page
	}
	RunTotalsIn struct {
		Agent  string   `json:"agent,omitzero" is:"max=64" doc:"only this agent's runs"`
		Period Duration `json:"period,omitzero" doc:"how far back; default 7d"`
	}
	RunTotalsOut struct {
		Totals RunTotals `json:"totals"`
	}
)

// Operations that read runs.
var (
	RunGet = declare[RunIn, RunOut](Spec{
		Name: "run.get", Summary: "Show why a run started, how it ended and what it cost.",
		Role: Reader, Who: Members, Args: []string{"run"}, Example: "7",
	})
	RunList = declare[RunListIn, List[Run]](Spec{
		Name: "run.list", Summary: "List the runs of resident agents, newest first.",
		Role: Reader, Who: Members, Example: "--agent reviewer",
	})
	RunSum = declare[RunTotalsIn, RunTotalsOut](Spec{
		Name: "run.totals", Summary: "Sum the time, tokens and cost of the runs that have ended.",
		Role: Reader, Who: Members, Example: "--period 24h",
	})
)
