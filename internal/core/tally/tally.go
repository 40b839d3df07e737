// Package tally counts what happens in a space, hour by hour, for space.stats.
//
// Tallies are counters, so recording one reads nothing and a batch writes each
// once. They stay outside the journal.
package tally

import (
	"math"
	"strconv"
	"time"

	"rota/api"
	"rota/internal/core"
)

// What is counted. A counter's name is prefix, the hour, a measure and a label.
const (
	prefix     = "stats/"
	hourLayout = "2006010215"

	answers     = "next"     // by job
	acceptances = "accepted" // by time since done
	lapses      = "lapses"
	chores      = "chores" // by ending
	asks        = "asks"   // by step
	outcomes    = "outcomes"
	askWaits    = "ask_waits"  // by time
	deliveries  = "deliveries" // by time
	runs        = "runs"
	tokens      = "tokens" // by agent
	microUSD    = "micro_usd"
	context     = "context" // by agent

	withTokens = "tokens"
	withCost   = "cost"
)

func add(c *core.Call, measure, label string, n int64) {
	c.Bump(hourName(c.Now)+"/"+measure+"/"+label, n)
}

func hourName(at time.Time) string { return prefix + at.UTC().Format(hourLayout) }

// addTime counts a duration in a histogram, so that a median reads few rows.
func addTime(c *core.Call, measure string, d time.Duration) {
	add(c, measure, strconv.FormatInt(Round(d).Milliseconds(), 10), 1)
}

// Round rounds a duration down to the precision at which it is tallied.
func Round(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return max(d, 0).Truncate(10 * time.Millisecond)
	case d < time.Minute:
		return d.Truncate(time.Second)
	case d < 3*time.Hour:
		return d.Truncate(time.Minute)
	}
	return d.Truncate(time.Hour)
}

// Answer counts an answer of next.
func Answer(c *core.Call, job api.Job) { add(c, answers, string(job), 1) }

// Accepted counts a result, which was done at a time, as accepted now.
func Accepted(c *core.Call, doneAt time.Time) { addTime(c, acceptances, c.Now.Sub(doneAt)) }

// Lapse counts a claim that lapsed.
func Lapse(c *core.Call) { add(c, lapses, "", 1) }

// ChoreEnded counts a chore that was accepted or retired.
func ChoreEnded(c *core.Call, state api.TaskState) { add(c, chores, string(state), 1) }

// Ask counts an ask that enters a state, such as open, answered or expired.
func Ask[State ~string](c *core.Call, state State) { add(c, asks, string(state), 1) }

// AskOutcome counts what an asker recorded on closing an ask.
func AskOutcome[Outcome ~string](c *core.Call, outcome Outcome) { add(c, outcomes, string(outcome), 1) }

// AskWaited counts the wait, from a time until now, for an ask's reply or expiry.
func AskWaited(c *core.Call, since time.Time) { addTime(c, askWaits, c.Now.Sub(since)) }

// Delivered counts an inbox item, stored at a time, as first delivered now.
func Delivered(c *core.Call, storedAt time.Time) { addTime(c, deliveries, c.Now.Sub(storedAt)) }

// Run counts an agent's finished run. What its harness did not report is nil.
func Run(c *core.Call, agent string, tokensUsed *int64, costUSD *float64) {
	add(c, runs, "", 1)
	if tokensUsed != nil {
		add(c, runs, withTokens, 1)
		add(c, tokens, agent, *tokensUsed)
	}
	if costUSD != nil {
		add(c, runs, withCost, 1)
		add(c, microUSD, "", int64(math.Round(*costUSD*1e6)))
	}
}

// Context counts bytes that rota put into an agent's context.
func Context(c *core.Call, agent string, bytes int64) { add(c, context, agent, bytes) }
