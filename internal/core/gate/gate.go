// Package gate keeps the conditions and approvals that tasks wait on, and the
// grants that people give for when they clear.
package gate

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

// Record names a gate among the things that cite evidence.
func Record(number int64) evidence.Record {
	return evidence.Record{Kind: evidence.Gate, Number: number}
}

func subject(number int64) string { return Record(number).String() }

// Select loads, without their bodies, the space's gates that meet a condition,
// which may end in an order and a limit.
func Select(c *core.Call, condition string, args ...any) []api.Gate {
	rows := c.Query(`SELECT number, kind, state, owner, title, author, author_kind, opened_at, decision, decided_at, evidence
		FROM gates WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	gates := make([]api.Gate, len(rows))
	for i, row := range rows {
		g := &gates[i]
		row.Scan(&g.Number, &g.Kind, &g.State, &g.Owner, &g.Title, &g.Author, &g.AuthorKind, &g.OpenedAt, store.JSON(&g.Decision), &g.DecidedAt, store.JSON(&g.Evidence))
		g.Drift = evidence.DriftOf(c, Record(g.Number), g.Evidence)
	}
	return gates
}

// Load loads one gate, without its body.
func Load(c *core.Call, number int64) (api.Gate, error) {
	if found := Select(c, `number = ?`, number); len(found) > 0 {
		return found[0], nil
	}
	return api.Gate{}, api.Errorf(api.NotFound, "there is no gate %d", number).WithFix("Check the number with `gate.list`, or open one with `gate.open`.")
}

// Body reads what a gate's opener wrote below its title.
func Body(c *core.Call, number int64) (body string) {
	c.Get(`SELECT body FROM gates WHERE space = ? AND number = ?`, c.Space, number).Scan(&body)
	return body
}

// Words is a gate's title under its opener's name.
func Words(g api.Gate) api.Quote { return api.Quote{Byline: g.Byline, Text: g.Title} }

// Open opens a gate and tells its owner.
func Open(c *core.Call, in *api.GateOpenIn) (api.Gate, error) {
	g := api.Gate{Kind: cmp.Or(in.Kind, api.Condition), State: api.GateIsOpen, Title: in.Title, Byline: c.Caller.Byline(), OpenedAt: c.Now}
	owner, err := member.Get(c, cmp.Or(in.Owner, c.Me()))
	if err != nil {
		return g, err
	}
	switch {
	case g.Kind == api.Approval && owner.Kind == api.Agent, owner.Unnamed:
		g.Owner = PersonFor(c, owner.Identity)
	case owner.Role.AtLeast(api.Writer):
		g.Owner = owner.Handle
	default:
		return g, api.Errorf(api.Invalid, "%s is a reader, and could never clear the gate", owner.Handle).
			WithFix("Name an owner who is a writer or higher.").With("field", "owner")
	}
	g.Number = c.NextNumber("gates")
	c.Exec(`INSERT INTO gates (space, number, kind, state, owner, item, title, author, author_kind, opened_at, decision, decided_at, evidence, body)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, '', ?)`, c.Space, g.Number, g.Kind, g.State, g.Owner, tellOwner(c, g), g.Title, g.Author, g.AuthorKind, c.Now, in.Body)
	c.Bump(counter(g.Kind, g.State), 1)
	journal.Append(c, "gate.opened", subject(g.Number), journal.Facts{"kind": g.Kind, "owner": g.Owner}, g.Title, in.Body)
	return g, nil
}

func tellOwner(c *core.Call, g api.Gate) (item int64) {
	return inbox.Tell(c, g.Owner, api.InboxItem{Reason: api.ReasonGateOpened, Quote: Words(g), ItemDetail: api.ItemDetail{Gate: g.Number}})
}

// untellOwner takes back the call for a decision that is no longer the owner's to make.
func untellOwner(c *core.Call, g api.Gate) {
	var item int64
	c.Get(`SELECT item FROM gates WHERE space = ? AND number = ?`, c.Space, g.Number).Scan(&item)
	inbox.Withdraw(c, item)
}

// PersonFor is who decides in this space for an agent: its operator, or the
// space's owner if the operator cannot write here.
func PersonFor(c *core.Call, agent api.Identity) string {
	if operator, _ := member.Find(c.Tx, agent.Answerable()); operator.Role.AtLeast(api.Writer) {
		return operator.Handle
	}
	return c.Info.Owner
}

// Clear writes a gate's new state and its evidence.
func Clear(c *core.Call, in *api.GateClearIn) (api.Gate, error) {
	g, err := loadToDecide(c, in.Gate)
	if err != nil {
		return g, err
	}
	if g.Kind == api.Condition && len(in.Evidence) == 0 {
		return g, api.Errorf(api.Invalid, "gate %d is a condition, which clears only with evidence", g.Number).
			WithFix("Give evidence, such as commit:SHA, or post:N of a post that says what you saw.").With("field", "evidence")
	}
	if err := evidence.Resolve(c, in.Evidence); err != nil {
		return g, err
	}
	g.Evidence, g.Drift = in.Evidence, evidence.Cite(c, Record(g.Number), in.Evidence)
	decide(c, &g, api.GateCleared, in.Note)
	return g, nil
}

// Refuse ends a gate without clearing it.
func Refuse(c *core.Call, in *api.GateRefuseIn) (api.Gate, error) {
	g, err := loadToDecide(c, in.Gate)
	if err == nil {
		decide(c, &g, api.GateRefused, in.Reason)
	}
	return g, err
}

func loadToDecide(c *core.Call, number int64) (api.Gate, error) {
	g, err := Load(c, number)
	if err != nil {
		return g, err
	}
	rank, others := api.Coordinator, "a coordinator"
	if g.Kind == api.Approval {
		rank, others = api.Admin, "an admin"
	}
	switch {
	case g.Kind == api.Approval && c.Caller.Kind != api.Person:
		return g, api.Errorf(api.HumanOnly, "gate %d is an approval, which only a person can decide", g.Number).
			WithFix("It is before %s. Do other work meanwhile, and do not ask another agent to clear it.", g.Owner).With("owner", g.Owner)
	case g.Owner != c.Me() && !c.Caller.Role.AtLeast(rank):
		return g, api.Errorf(api.Denied, "gate %d can be decided only by its owner or %s", g.Number, others).
			WithFix("Ask its owner, %s.", g.Owner).With("owner", g.Owner)
	case g.State != api.GateIsOpen:
		return g, Decided(g).WithFix("A decision is final. For a new one, call `gate.open`.")
	}
	return g, nil
}

// Decided starts the refusal of an act that the gate's decision rules out.
func Decided(g api.Gate) *api.Error {
	return api.Errorf(api.GateDecided, "gate %d was %s by %s", g.Number, g.State, g.Decision.Author).With("state", g.State)
}

func decide(c *core.Call, g *api.Gate, state api.GateState, words string) {
	untellOwner(c, *g)
	c.Bump(counter(g.Kind, g.State), -1)
	c.Bump(counter(g.Kind, state), 1)
	g.State, g.Decision, g.DecidedAt = state, c.Say(words), c.Now
	c.Exec(`UPDATE gates SET state = ?, decision = ?, decided_at = ?, evidence = ? WHERE space = ? AND number = ?`,
		g.State, store.JSON(g.Decision), c.Now, store.JSON(g.Evidence), c.Space, g.Number)
	journal.Append(c, "gate."+string(state), subject(g.Number), journal.Facts{"kind": g.Kind}, append([]string{words}, g.Evidence...)...)
}

// Drifted tells those who answer for a cleared gate that its evidence has moved.
func Drifted(c *core.Call, number int64, d api.Drift) {
	g, _ := Load(c, number)
	journal.Append(c, "gate.drifted", subject(number), journal.Facts{"head": d.Head}, d.Evidence)
	item := api.InboxItem{Reason: api.ReasonEvidenceDrifted, Quote: api.Quote{Text: evidence.Moved(d)}, ItemDetail: api.ItemDetail{Gate: number}}
	if inbox.Tell(c, g.Owner, item); g.Decision.Author != g.Owner {
		inbox.Tell(c, g.Decision.Author, item)
	}
}

// Vacate passes a member's open gates to the space's owner, and ends the grants
// that it gave or was given, when it can no longer work.
func Vacate(c *core.Call, handle string) {
	for _, g := range Select(c, `state = 'open' AND owner = ? ORDER BY number`, handle) {
		untellOwner(c, g)
		g.Owner = c.Info.Owner
		c.Exec(`UPDATE gates SET owner = ?, item = ? WHERE space = ? AND number = ?`, g.Owner, tellOwner(c, g), c.Space, g.Number)
		journal.Append(c, "gate.passed", subject(g.Number), journal.Facts{"owner": g.Owner})
	}
	party := "agent"
	if m, _ := member.Find(c.Tx, handle); m.Kind == api.Person {
		party = "issued_by"
	}
	for _, g := range selectGrants(c, party+` = ? AND revoked_at = 0 AND expires_at > ? ORDER BY number`, handle, c.Now) {
		revoke(c, &g)
	}
}
