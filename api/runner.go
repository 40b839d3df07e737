package api

import "time"

// Refusals about runners.
var (
	RunnerActive = code("RUNNER_ACTIVE", 409, "The agent already has a live runner, or a run under way.")
	RunnerEnded  = code("RUNNER_ENDED", 409, "The runner has stopped, was given up for dead, or was replaced.")
)

// What an operator is told about a runner.
const (
	ReasonRunnerStopped Reason = "runner_stopped"
	ReasonRunnerFailed  Reason = "runner_failed"
	ReasonRunnerDied    Reason = "runner_died"
	ReasonRunnerCapped  Reason = "runner_capped"
)

// RunnerState says what a runner is doing, or what holds it back.
type RunnerState string

// The states of a runner.
const (
	RunnerWaiting     RunnerState = "waiting"
	RunnerRunning     RunnerState = "running"
	RunnerPaused      RunnerState = "paused"
	RunnerOccupied    RunnerState = "occupied" // its agent has a session that it did not start
	RunnerBackingOff  RunnerState = "backing_off"
	RunnerOutOfWakes  RunnerState = "out_of_wakes" // by wakes_per_hour or wake_chain
	RunnerRunsCapped  RunnerState = "runs_capped"
	RunnerTokenCapped RunnerState = "tokens_capped"
	RunnerCostCapped  RunnerState = "cost_capped"
	RunnerStopped     RunnerState = "stopped"
	RunnerFailed      RunnerState = "failed" // too many runs in a row failed
	RunnerDied        RunnerState = "died"
)

// Live reports whether the runner is still there.
func (s RunnerState) Live() bool {
	return s != "" && s != RunnerStopped && s != RunnerFailed && s != RunnerDied
}

// RunnerTerms are what an operator lets a runner do. Nothing else changes them.
type RunnerTerms struct {
	Runtime     string   `json:"runtime" is:"required,enum=claude|codex|gemini|command" doc:"what each run starts"`
	Work        bool     `json:"work,omitzero" doc:"also run for a job from next"`
	Every       Duration `json:"every,omitzero" doc:"also run on this schedule"`
	Batch       Duration `json:"batch" is:"max=24h" doc:"how long mail that is not direct waits for a run"`
	Webhook     bool     `json:"webhook,omitzero" doc:"it is woken by webhooks"`
	MaxTime     Duration `json:"max_time" is:"required,min=1s,max=24h" doc:"the longest run"`
	MaxRuns     int      `json:"max_runs" is:"required,min=1,max=100000" doc:"most runs in an hour"`
	MaxTokens   int64    `json:"max_tokens" is:"required" doc:"most tokens in 24 hours"`
	MaxCost     float64  `json:"max_cost" is:"required,max=1000000" doc:"most US dollars in 24 hours"`
	MaxFailures int      `json:"max_failures" is:"required,min=1" doc:"failed runs in a row that stop the runner"`
	Backoff     Duration `json:"backoff" is:"max=1h" doc:"the pause after a failure, doubled by each further one"`
}

// DefaultRunnerTerms are safe to leave unattended.
func DefaultRunnerTerms() RunnerTerms {
	return RunnerTerms{
		Batch: Duration(5 * time.Minute), MaxTime: Duration(20 * time.Minute), MaxRuns: 12,
		MaxTokens: 20_000_000, MaxCost: 10, MaxFailures: 5, Backoff: Duration(10 * time.Second),
	}
}

// Runner keeps one agent resident in a space.
type Runner struct {
	ID    int64       `json:"id"`
	Agent string      `json:"agent"`
	State RunnerState `json:"state"`
	RunnerTerms
	Run       int64     `json:"run,omitzero"`      // the one under way
	Failures  int       `json:"failures,omitzero"` // in a row
	DueAt     time.Time `json:"due_at,omitzero"`   // when a batch, the schedule, a back-off or a cap next lets it run
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"seen_at"`
}

// RunnerBeatEvery is how often a runner shows that it is alive during a run.
const RunnerBeatEvery = 10 * time.Second

// Inputs and outputs of the operations that a runner calls.
type (
	RunnerStartIn struct {
		RunnerTerms
		Place string `json:"place,omitzero" is:"max=64" doc:"names a lock that the runner holds; a runner from the same place is replaced at once"`
	}
	RunnerIn struct {
		Runner int64 `json:"runner" is:"required" doc:"the runner's id"`
	}
	RunnerBeatIn struct {
		RunnerIn
		Run   int64    `json:"run" is:"required" doc:"the run that it has under way"`
		Wait  Duration `json:"wait,omitzero" is:"max=30s" doc:"block this long for a reason to end the run"`
		Usage          // so far
	}
	RunnerOut struct {
		Runner Runner `json:"runner"`
	}
	RunnerBeatOut struct {
		EndRun bool `json:"end_run"`
	}
	RunnerTokenIn struct {
		For string `json:"for" is:"required,max=64" doc:"the only space that the token reaches"`
	}
	RunStartIn struct {
		RunnerIn
		WokenBy string   `json:"woken_by,omitzero" is:"enum=wait|webhook|poll" doc:"what made the runner ask; default wait"`
		Wait    Duration `json:"wait,omitzero" is:"max=24h" doc:"block this long for a reason, or a change of state"`
	}
	RunStartOut struct {
		Runner Runner   `json:"runner"`
		DueIn  Duration `json:"due_in,omitzero"` // until the runner's due_at, by the server's clock
		Run    *Run     `json:"run"`             // null if there is no reason, or something holds it back
		Job    *NextOut `json:"job,omitzero"`
		// What is left of the daily caps.
		TokensLeft int64   `json:"tokens_left,omitzero"`
		CostLeft   float64 `json:"cost_left,omitzero"`
	}
	RunFinishIn struct {
		RunIn
		Outcome  RunOutcome `json:"outcome" is:"required,enum=ok|failed|timed_out|capped|stopped" doc:"how the process ended"`
		ExitCode int        `json:"exit_code,omitzero" doc:"its exit code"`
		Usage
	}
	RunFinishOut struct {
		Run    Run    `json:"run"`
		Runner Runner `json:"runner"`
	}
)

// Operations on runners. `rota run` calls all but the list.
var (
	RunnerList = declare[Page, List[Runner]](Spec{
		Name: "runner.list", Summary: "List the resident agents, with their state and caps.", Role: Reader, Who: Members,
	})
	RunnerStart = declare[RunnerStartIn, RunnerOut](Spec{
		Name: "runner.start", Summary: "Become an agent's one runner, with its caps.", Write: true, Role: Writer, Who: Named,
		Example: "--runtime command --max-time 20m --max-runs 12 --max-tokens 1000000 --max-cost 10 --max-failures 5",
	})
	RunnerBeat = declare[RunnerBeatIn, RunnerBeatOut](Spec{
		Name: "runner.beat", Summary: "Show that a runner is alive, and learn whether its run must end.",
		Write: true, Role: Writer, Who: Named, Args: []string{"runner", "run"}, Example: "1 7",
	})
	RunnerStop = declare[RunnerIn, RunnerOut](Spec{
		Name: "runner.stop", Summary: "Stop a runner and its run: your own, your agent's, or as an admin any.",
		Write: true, Role: Reader, Who: Members, Args: []string{"runner"}, Example: "1",
	})
	RunnerToken = declare[RunnerTokenIn, NewTokenOut](Spec{
		Name: "runner.token", Summary: "Get the narrow token that an agent's runs use, in place of the last one.",
		Write: true, Secret: true, Args: []string{"for"}, Example: "shop",
	})
	RunStart = declare[RunStartIn, RunStartOut](Spec{
		Name: "run.start", Summary: "Record the start of a run, if there is a reason and the caps allow it.",
		Write: true, Role: Writer, Who: Named, Args: []string{"runner"}, Example: "1 --wait 10m",
	})
	RunFinish = declare[RunFinishIn, RunFinishOut](Spec{
		Name: "run.finish", Summary: "Record how a run ended and what it consumed.",
		Write: true, Role: Writer, Who: Named, Args: []string{"run", "outcome"}, Example: "7 ok --output-tokens 1200",
	})
)
