// Package space creates spaces and keeps their settings.
package space

import (
	"cmp"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

// ID finds a space by name. Neither ever changes.
func ID(tx *store.Tx, name string) (id int64, found bool) {
	found = tx.Get(`SELECT id FROM spaces WHERE name = ?`, name).Scan(&id)
	return id, found
}

// CheckNew refuses a name that the caller cannot give to a new space.
func CheckNew(c *core.Call, name string) error {
	if err := core.CheckName("name", name); err != nil {
		return err
	}
	if !c.Caller.Reaches(name) {
		return api.Errorf(api.Denied, "this token is limited to other spaces").WithFix("Use an unscoped token.")
	}
	if _, taken := ID(c.Tx, name); taken {
		return api.Errorf(api.Exists, "the name %s is taken", name).WithFix("Choose another name.")
	}
	return nil
}

// NewID hands out an id that no space has had. It needs a server-wide write.
func NewID(tx *store.Tx) int64 { return tx.NextNumber("spaces") }

// Insert makes a space exist. Its settings are only those that were set.
func Insert(tx *store.Tx, id int64, s api.Space) {
	tx.Exec(`
		INSERT INTO spaces (id, name, title, visibility, join_policy, owner, stewards, archived_at, settings, created_at, access_stamp, due_at, downtime_seen)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, (SELECT downtime FROM server))`,
		id, s.Name, s.Title, s.Visibility, s.JoinPolicy, s.Owner, store.JSON(s.Stewards), s.ArchivedAt, store.JSON(s.Settings), s.CreatedAt)
}

// Stored is the space as Insert takes it.
func Stored(c *core.Call) api.Space {
	s := c.Info.Space
	s.Settings = api.Settings{}
	c.Get(`SELECT settings FROM spaces WHERE id = ?`, c.Space).Scan(store.JSON(&s.Settings))
	return s
}

// Enter lets a server-wide write go on in one space, as its only writer.
func Enter(c *core.Call, id int64) *core.Call {
	tx := c.Lock(id)
	return &core.Call{Tx: tx, Caller: c.Caller, Info: core.LoadSpace(tx)}
}

// Create makes a space that the caller owns.
func Create(c *core.Call, in *api.SpaceCreateIn) (api.SpaceOut, error) {
	s := api.Space{
		Name: in.Name, Title: in.Title, Visibility: cmp.Or(in.Visibility, api.Private), JoinPolicy: cmp.Or(in.JoinPolicy, api.JoinByInvite),
		Owner: c.Me(), CreatedAt: c.Now,
	}
	if err := cmp.Or(CheckNew(c, s.Name), CheckOpenness(s)); err != nil {
		return api.SpaceOut{}, err
	}
	if in.ReviewPolicy != "" {
		s.Settings.ReviewPolicy = &in.ReviewPolicy
	}
	id := NewID(c.Tx)
	Insert(c.Tx, id, s)

	within := Enter(c, id)
	record(within, "space.created", journal.Facts{"visibility": s.Visibility, "join_policy": s.JoinPolicy, "settings": s.Settings}, s.Title)
	member.SetRole(within, c.Me(), api.Owner)
	return Get(within, nil)
}

func record(c *core.Call, event string, facts journal.Facts, texts ...string) {
	journal.Append(c, event, "space:"+c.Info.Name, facts, texts...)
}

// Get shows the space.
func Get(c *core.Call, _ *api.None) (api.SpaceOut, error) {
	return api.SpaceOut{Space: c.Info.Space}, nil
}

// List lists the caller's spaces and the public ones, by name.
func List(c *core.Call, in *api.Page) (api.List[api.Space], error) {
	var total int64
	var spaces []api.Space
	for _, row := range c.Query(`
		SELECT id, name FROM spaces
		WHERE visibility = 'public' OR EXISTS (SELECT 1 FROM members WHERE space = spaces.id AND handle = ? AND role <> '')
		ORDER BY name`, c.Me()) {
		var id int64
		var name string
		if row.Scan(&id, &name); !c.Caller.Reaches(name) {
			continue
		}
		if total++; name > string(in.After) && len(spaces) <= in.Size() {
			spaces = append(spaces, core.LoadSpace(c.In(id)).Space)
		}
	}
	return core.PageOf(*in, spaces, total, func(s api.Space) string { return s.Name }), nil
}

// Terms are the conditions that an agent is told with each job.
func Terms(c *core.Call) api.Terms {
	s := c.Settings()
	terms := api.Terms{Owner: c.Info.Owner, ReviewPolicy: *s.ReviewPolicy, Confirmations: s.ChecksNeeded()}
	if s.Budget != nil {
		terms.Budget = *s.Budget
	}
	if s.Deadline != nil {
		terms.Deadline, _ = time.Parse(time.RFC3339, *s.Deadline) // as Set wrote it
		terms.DeadlinePassed = terms.Deadline.Before(c.Now)
	}
	return terms
}
