package notice

import (
	"fmt"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/gate"
	"rota/internal/core/inbox"
)

// Referral is a record that an agent has verified and, having no grant, put before a person.
type Referral struct {
	Gate          int64
	Agent, Person string
	At            time.Time
}

// refer puts a record before the caller's operator, once for each of its states
// within ask_ttl, and returns who that is.
func refer(c *core.Call, r reading) (person string) {
	person = gate.PersonFor(c, c.Caller.Identity)
	if person == c.Me() || c.Get(`SELECT 1 FROM referrals WHERE space = ? AND record = ? AND agent = ? AND state = ? AND at > ?`, c.Space, r.record, c.Me(), r.state, referredSince(c)).Scan() {
		return person
	}
	item := r.about(api.ReasonReadyForHuman, api.Quote{Text: fmt.Sprintf("%s has verified that %s is %s, and has no grant to act on that.", c.Me(), r.record, r.state)})
	endReferral(c, r.record, c.Me())
	c.Exec(`INSERT INTO referrals (space, record, agent, gate, person, state, at) VALUES (?, ?, ?, ?, ?, ?, ?)`, c.Space, r.record, c.Me(), item.Gate, person, r.state, c.Now)
	inbox.Tell(c, person, item)
	return person
}

func referredSince(c *core.Call) time.Time { return c.Now.Add(-c.Settings().AskTTL.Std()) }

func endReferral(c *core.Call, record, agent string) {
	c.Exec(`DELETE FROM referrals WHERE space = ? AND record = ? AND agent = ?`, c.Space, record, agent)
}

// Referrals lists the cleared gates at which an agent waits for a grant, oldest first.
func Referrals(c *core.Call, limit int) (all []Referral) {
	for _, row := range c.Query(`SELECT gate, agent, person, at FROM referrals WHERE space = ? AND at > ? AND state = 'cleared' ORDER BY at, gate, agent LIMIT ?`,
		c.Space, referredSince(c), limit) {
		var r Referral
		row.Scan(&r.Gate, &r.Agent, &r.Person, &r.At)
		all = append(all, r)
	}
	return all
}

// Vacate ends the notices and referrals of a member that can no longer work.
func Vacate(c *core.Call, agent string) {
	Abandon(c, agent)
	c.Exec(`DELETE FROM referrals WHERE space = ? AND agent = ?`, c.Space, agent)
}
