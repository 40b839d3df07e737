package api

import "time"

// StatsIn selects a period. Periods are whole hours, and with by=day whole days, in UTC.
type StatsIn struct {
	Period Duration `json:"period,omitzero" is:"min=1s,max=366d" doc:"how far back, such as 24h; default 7d"`
	Until  string   `json:"until,omitzero" is:"max=64" doc:"the time or date at which the period ends; default now"`
	By     string   `json:"by,omitzero" is:"enum=hour|day" doc:"also give a series"`
}

// StatsOut says how healthy a space's work is.
type StatsOut struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Figures
	// These two describe the present, whatever the period.
	OldestPending *Version `json:"oldest_pending"`
	NeverTaken    int64    `json:"never_taken"` // ready tasks that nobody has ever held

	Marks  []HealthMark `json:"marks"`
	By     string       `json:"by,omitzero"`
	Series []FiguresAt  `json:"series,omitempty"` // oldest first, with no gaps
}

// Figures are what happened in some hours. One with nothing to measure is null, never 0.
type Figures struct {
	DoneToAccepted Timing         `json:"done_to_accepted"` // leaves chores out
	Next           NextFigures    `json:"next"`
	Chores         ChoreFigures   `json:"chores"`
	Lapses         int64          `json:"lapses"`
	Asks           AskFigures     `json:"asks"`
	DeliveryDelay  Timing         `json:"delivery_delay"` // from stored to first delivered
	Runs           RunFigures     `json:"runs"`
	Context        ContextFigures `json:"context"`
}

// FiguresAt is one hour or day of a series.
type FiguresAt struct {
	At time.Time `json:"at"`
	Figures
}

// Timing sums up some durations.
type Timing struct {
	Count   int64     `json:"count"`
	Median  *Duration `json:"median"`
	Longest *Duration `json:"longest"`
}

// NextFigures count the answers of next.
type NextFigures struct {
	Work        int64    `json:"work"`
	Check       int64    `json:"check"`
	Upkeep      int64    `json:"upkeep"`
	Stop        int64    `json:"stop"`
	UpkeepShare *float64 `json:"upkeep_share"`
}

// ChoreFigures count the chores that ended.
type ChoreFigures struct {
	Accepted     int64    `json:"accepted"`
	Retired      int64    `json:"retired"`
	RetiredShare *float64 `json:"retired_share"`
}

// AskFigures count what became of asks.
type AskFigures struct {
	States   map[string]int64 `json:"states"`   // how often an ask entered each
	Outcomes map[string]int64 `json:"outcomes"` // as their askers closed them
	Wait     Timing           `json:"wait"`     // until a reply or expiry
}

// RunFigures sum up the runs that ended.
type RunFigures struct {
	Count           int64    `json:"count"`
	CostUSD         *float64 `json:"cost_usd"`          // null unless every run reported a cost
	ReportedCostUSD *float64 `json:"reported_cost_usd"` // of the runs that did
	WithoutCost     int64    `json:"without_cost"`
	ReportedTokens  *int64   `json:"reported_tokens"`
	WithoutTokens   int64    `json:"without_tokens"`
}

// ContextFigures measure what rota gave agents to read.
type ContextFigures struct {
	Bytes       int64    `json:"bytes"`
	BytesInRuns int64    `json:"bytes_in_runs"` // to agents whose runs reported tokens
	Share       *float64 `json:"share"`         // of those tokens, at BytesPerToken
}

// HealthMark compares a figure with the limit under which it is healthy.
type HealthMark struct {
	Name    string   `json:"name"`
	Unit    string   `json:"unit"` // UnitSeconds or UnitShare
	Value   *float64 `json:"value"`
	Limit   float64  `json:"limit"`
	Healthy *bool    `json:"healthy"`
}

// The names and units of health marks.
const (
	MarkDoneToAccepted = "done_to_accepted"
	MarkUpkeepShare    = "upkeep_share"
	MarkUpkeepRetired  = "upkeep_retired"
	MarkOldestPending  = "oldest_pending"
	MarkContextShare   = "context_share"

	UnitSeconds = "seconds"
	UnitShare   = "share" // from 0 to 1
)

// SpaceStats reports on a space's health.
var SpaceStats = declare[StatsIn, StatsOut](Spec{
	Name: "space.stats", Verb: "stats", Summary: "Report how healthy the space's work is, and what it costs.",
	Role: Reader, Who: Members, Example: "--period 30d --by day",
})

// ContextAddIn reports text that an interface has given to an agent.
type ContextAddIn struct {
	Bytes int `json:"bytes" is:"required,min=1,max=67108864" doc:"the length of the text"`
}

// ContextAdd is how space.stats learns what only the caller's side knows. It is
// no write: the server keeps the count in memory for a few seconds.
var ContextAdd = declare[ContextAddIn, None](Spec{
	Name: "context.add", Summary: "Count bytes that you were shown; the CLI, MCP and hooks see to this for you.",
	Role: Reader, Who: Members, Args: []string{"bytes"}, Example: "1200",
})
