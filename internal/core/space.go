package core

import (
	"time"

	"rota/api"
	"rota/internal/store"
)

// TimersTopic is woken, server-wide, when a space's DueAt moves earlier.
const TimersTopic = "timers"

// AccessTopic is woken when everyone's access to the space may have changed.
const AccessTopic = "access"

// Stamp changes whenever someone's access may have. What was learned about a
// caller holds for as long as the stamp is the same.
type Stamp struct{ Server, Space int64 }

// Space is a space's row.
type Space struct {
	api.Space
	Stamp        Stamp
	DueAt        time.Time // no timer ends before this; zero if none runs
	DowntimeSeen time.Duration
	tx           *store.Tx
}

// Archived reports whether the space is read-only.
func (s *Space) Archived() bool { return !s.ArchivedAt.IsZero() }

// Blocks reports whether the identity, or the person who answers for it, is blocked.
// A Space that was not loaded, as when a page asks what to offer, blocks nobody.
func (s *Space) Blocks(i api.Identity) bool {
	return s.tx != nil && s.tx.Get(`SELECT 1 FROM blocks WHERE space = ? AND handle IN (?, ?)`, s.tx.Space, i.Handle, i.Answerable()).Scan()
}

// LoadSpace returns the transaction's space, or nil if there is none.
func LoadSpace(tx *store.Tx) *Space {
	return store.Memo(tx, "space", func() *Space {
		s := Space{tx: tx}
		row := tx.Get(`
			SELECT name, title, visibility, join_policy, owner, stewards, archived_at, created_at,
				spaces.access_stamp, server.access_stamp, due_at, downtime_seen, settings
			FROM spaces, server WHERE id = ?`, tx.Space)
		columns := []any{
			&s.Name, &s.Title, &s.Visibility, &s.JoinPolicy, &s.Owner, store.JSON(&s.Stewards), &s.ArchivedAt, &s.CreatedAt,
			&s.Stamp.Space, &s.Stamp.Server, &s.DueAt, &s.DowntimeSeen,
		}
		if !row.Scan(columns...) {
			return nil
		}
		// The defaults depend on the visibility, and the stored settings go over them.
		s.Settings = api.DefaultSettings(s.Visibility)
		row.Scan(append(columns, store.JSON(&s.Settings))...)
		return &s
	})
}

// DueBy has the space swept no later than t. A zero t asks for nothing.
func (c *Call) DueBy(t time.Time) {
	if t.IsZero() || !c.Info.DueAt.IsZero() && !t.Before(c.Info.DueAt) {
		return
	}
	c.Info.DueAt = t
	c.Exec(`UPDATE spaces SET due_at = ? WHERE id = ?`, t, c.Space)
	c.In(store.ServerWide).Wake(TimersTopic)
}

// When reads a time, a date, or a duration from now.
func (c *Call) When(field, text string) (time.Time, error) {
	if d, err := api.ParseDuration(text); err == nil {
		return c.Now.Add(d.Std()), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, api.Errorf(api.Invalid, "%s cannot be read as a time: %q", field, text).
		WithFix("Give a duration such as 4h or 2d, a date such as 2030-01-31, or a time such as 2030-01-31T09:00:00Z.").With("field", field)
}

// DueByEarliest is DueBy for the time, if any, that a query on the space finds.
func (c *Call) DueByEarliest(query string) {
	var t time.Time
	c.Get(query, c.Space).Scan(&t)
	c.DueBy(t)
}
