package space

import (
	"reflect"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/store"
)

// Set changes the settings that are given, and reloads c.Info.
func Set(c *core.Call, in *api.Settings) error {
	if *in == (api.Settings{}) {
		return api.Errorf(api.Invalid, "no setting was given").WithFix("Name at least one; `space.get` shows them.")
	}
	if in.PeopleOnly() && c.Caller.Kind != api.Person {
		return api.Errorf(api.HumanOnly, "only a person can change how work is checked, the budget, the deadline or notices across machines").
			WithFix("Ask your operator, %s.", c.Caller.Operator)
	}
	for _, d := range []*api.Duration{in.UpkeepUncheckedAfter, in.UpkeepUntakenAfter} {
		if d != nil && *d > 0 && d.Std() < time.Second {
			return api.Errorf(api.Invalid, "a duration cannot be %s", *d).WithFix("Give 1s or more, or 0 to turn it off.")
		}
	}
	given := *in
	if given.Deadline != nil && *given.Deadline != "" {
		at, err := c.When("deadline", *given.Deadline)
		if err != nil {
			return err
		}
		given.Deadline = new(at.Format(time.RFC3339))
	}

	set := Stored(c).Settings
	overlay(&set, given)
	c.Exec(`UPDATE spaces SET settings = ? WHERE id = ?`, store.JSON(set), c.Space)

	var texts []string
	if given.Budget != nil {
		texts, given.Budget = []string{*given.Budget}, nil
	}
	record(c, "space.set", journal.Facts{"settings": given}, texts...)
	reload(c)
	return nil
}

// overlay copies the given settings onto set. An empty string unsets one.
func overlay(set *api.Settings, given api.Settings) {
	from, to := reflect.ValueOf(given), reflect.ValueOf(set).Elem()
	for i := range from.NumField() {
		switch field := from.Field(i); {
		case field.IsNil():
		case field.Elem().Kind() == reflect.String && field.Elem().IsZero():
			to.Field(i).SetZero()
		default:
			to.Field(i).Set(field)
		}
	}
}
