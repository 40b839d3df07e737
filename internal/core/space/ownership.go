package space

import (
	"cmp"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/store"
)

const mostStewards = 16

// CheckOpenness refuses a space that outsiders could post in but not see.
func CheckOpenness(s api.Space) error {
	if s.JoinPolicy == api.JoinOpen && s.Visibility != api.Public {
		return api.Errorf(api.Invalid, "an open space must be public").With("field", "join_policy").
			WithFix("Give visibility public too, or the join_policy invite or request.")
	}
	return nil
}

// Change sets the title, the visibility or the join policy.
func Change(c *core.Call, in *api.SpaceChangeIn) (api.SpaceOut, error) {
	if *in == (api.SpaceChangeIn{}) {
		return api.SpaceOut{}, api.Errorf(api.Invalid, "no change was given").WithFix("Give a title, visibility or join_policy.")
	}
	s := c.Info.Space
	s.Title, s.Visibility, s.JoinPolicy = *cmp.Or(in.Title, &s.Title), cmp.Or(in.Visibility, s.Visibility), cmp.Or(in.JoinPolicy, s.JoinPolicy)
	if err := CheckOpenness(s); err != nil {
		return api.SpaceOut{}, err
	}
	c.Exec(`UPDATE spaces SET title = ?, visibility = ?, join_policy = ? WHERE id = ?`, s.Title, s.Visibility, s.JoinPolicy, c.Space)
	record(c, "space.changed", journal.Facts{"visibility": s.Visibility, "join_policy": s.JoinPolicy}, s.Title)
	c.Wake(core.AccessTopic)
	return reload(c), nil
}

// Transfer makes another person the owner, and the caller an admin.
func Transfer(c *core.Call, in *api.MemberIn) (api.SpaceOut, error) {
	heir, err := member.Get(c, in.Handle)
	switch {
	case err != nil:
		return api.SpaceOut{}, err
	case heir.Kind != api.Person:
		return api.SpaceOut{}, api.Errorf(api.HumanOnly, "%s is an agent, and only a person can own a space", heir.Handle).WithFix("Name a member who is a person.")
	case heir.Role == api.Owner:
		return Get(c, nil)
	}
	c.Exec(`UPDATE spaces SET owner = ? WHERE id = ?`, heir.Handle, c.Space)
	record(c, "space.transferred", journal.Facts{"owner": heir.Handle})
	member.SetRole(c, heir.Handle, api.Owner)
	member.SetRole(c, c.Me(), api.Admin)
	return reload(c), nil
}

// Archive makes the space read-only.
func Archive(c *core.Call) (api.SpaceOut, error) { return setArchived(c, "space.archived", c.Now), nil }

// Unarchive undoes Archive.
func Unarchive(c *core.Call, _ *api.None) (api.SpaceOut, error) {
	return setArchived(c, "space.unarchived", time.Time{}), nil
}

func setArchived(c *core.Call, event string, at time.Time) api.SpaceOut {
	if c.Info.Archived() == at.IsZero() {
		c.Exec(`UPDATE spaces SET archived_at = ? WHERE id = ?`, at, c.Space)
		record(c, event, nil)
		c.Wake(core.AccessTopic)
	}
	return reload(c)
}

// AddSteward names a member as one to turn to.
func AddSteward(c *core.Call, in *api.MemberIn) (api.SpaceOut, error) {
	switch _, err := member.Get(c, in.Handle); {
	case err != nil:
		return api.SpaceOut{}, err
	case slices.Contains(c.Info.Stewards, in.Handle):
	case len(c.Info.Stewards) >= mostStewards:
		return api.SpaceOut{}, api.Errorf(api.TooLarge, "a space has at most %d stewards", mostStewards).WithFix("Remove one with `steward.remove`.")
	default:
		setStewards(c, "steward.added", in.Handle, append(slices.Clone(c.Info.Stewards), in.Handle))
	}
	return Get(c, nil)
}

// RemoveSteward undoes AddSteward.
func RemoveSteward(c *core.Call, in *api.MemberIn) (api.SpaceOut, error) {
	if !DropSteward(c, in.Handle) {
		return api.SpaceOut{}, api.Errorf(api.NotFound, "%.70q is not a steward", in.Handle).WithFix("See who is with `space.get`.")
	}
	return Get(c, nil)
}

// DropSteward ends a stewardship, and reports whether there was one.
func DropSteward(c *core.Call, handle string) bool {
	i := slices.Index(c.Info.Stewards, handle)
	if i >= 0 {
		setStewards(c, "steward.removed", handle, slices.Delete(slices.Clone(c.Info.Stewards), i, i+1))
	}
	return i >= 0
}

func setStewards(c *core.Call, event, handle string, stewards []string) {
	c.Exec(`UPDATE spaces SET stewards = ? WHERE id = ?`, store.JSON(stewards), c.Space)
	journal.Append(c, event, "member:"+handle, nil)
	reload(c)
}

// reload reads c.Info again after its row has changed.
func reload(c *core.Call) api.SpaceOut {
	c.Forget()
	c.Info = core.LoadSpace(c.Tx)
	return api.SpaceOut{Space: c.Info.Space}
}
