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

// Create makes a space that the caller owns.
func Create(c *core.Call, in *api.SpaceCreateIn) (api.SpaceOut, error) {
	if err := core.CheckName("name", in.Name); err != nil {
		return api.SpaceOut{}, err
	}
	if !c.Caller.Reaches(in.Name) {
		return api.SpaceOut{}, api.Errorf(api.Denied, "this token is limited to other spaces").WithFix("Use an unscoped token.")
	}
	if _, taken := ID(c.Tx, in.Name); taken {
		return api.SpaceOut{}, api.Errorf(api.Exists, "the name %s is taken", in.Name).WithFix("Choose another name.")
	}
	var set api.Settings
	if in.ReviewPolicy != "" {
		set.ReviewPolicy = &in.ReviewPolicy
	}
	id, visibility := c.NextNumber("spaces"), cmp.Or(in.Visibility, api.Private)
	c.Exec(`
		INSERT INTO spaces (id, name, title, visibility, owner, settings, created_at, access_stamp, due_at, downtime_seen)
		VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, (SELECT downtime FROM server))`, id, in.Name, in.Title, visibility, c.Me(), store.JSON(set), c.Now)

	within := &core.Call{Tx: c.In(id), Caller: c.Caller, Info: core.LoadSpace(c.In(id))}
	journal.Append(within, "space.created", "space:"+in.Name, journal.Facts{"visibility": visibility, "settings": set}, in.Title)
	member.SetRole(within, c.Me(), api.Owner)
	return Get(within, nil)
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
