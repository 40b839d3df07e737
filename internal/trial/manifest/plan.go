package manifest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"rota/api"
	"rota/internal/input"
)

// Slot is one team's run of one case.
type Slot struct {
	Case   string `json:"case"`
	Repeat int    `json:"repeat"`
	Arm    string `json:"arm"`
}

func (s Slot) String() string { return fmt.Sprint(s.Case, "+", s.Repeat, "+", s.Arm) }

// Order lists the runs as the seed shuffles them. The arms of one case stay
// together, so that drift in a model or a machine falls on them alike.
func (m *Manifest) Order(heldOut bool) []Slot {
	random := rand.New(rand.NewPCG(uint64(m.Seed), 0))
	var order []Slot
	for _, n := range random.Perm(len(m.Cases) * m.Repeats) {
		c := m.Cases[n/m.Repeats]
		for _, arm := range random.Perm(len(m.Arms)) {
			if heldOut || !c.HeldOut {
				order = append(order, Slot{c.Name, n%m.Repeats + 1, m.Arms[arm].Name})
			}
		}
	}
	return order
}

// Find returns the case and the arm of a slot from Order.
func (m *Manifest) Find(s Slot) (Case, Arm) {
	return m.Cases[slices.IndexFunc(m.Cases, func(c Case) bool { return c.Name == s.Case })],
		m.Arms[slices.IndexFunc(m.Arms, func(a Arm) bool { return a.Name == s.Arm })]
}

// Members lists an arm's agents, in the manifest's order.
func (m *Manifest) Members(arm Arm) []Agent {
	return slices.DeleteFunc(slices.Clone(m.Agents), func(a Agent) bool { return !slices.Contains(arm.Agents, a.Name) })
}

// SettingsOf lays an arm's settings over the trial's, and those over a new space's.
func (m *Manifest) SettingsOf(arm Arm) api.Settings {
	settings := api.DefaultSettings(api.Private)
	for _, layer := range []api.Settings{m.Settings, arm.Settings} {
		for field, value := range reflect.ValueOf(layer).Fields() {
			if !value.IsNil() {
				reflect.ValueOf(&settings).Elem().FieldByIndex(field.Index).Set(value)
			}
		}
	}
	return settings
}

// Differences names what sets two arms apart.
func (m *Manifest) Differences(a, b Arm) (differences []string) {
	if !reflect.DeepEqual(m.Members(a), m.Members(b)) {
		differences = append(differences, "agents")
	}
	if *a.Playbook != *b.Playbook {
		differences = append(differences, "playbook")
	}
	first, second := reflect.ValueOf(m.SettingsOf(a)), reflect.ValueOf(m.SettingsOf(b))
	for i, f := range input.Fields(first.Type()) {
		if !reflect.DeepEqual(first.Field(i).Interface(), second.Field(i).Interface()) {
			differences = append(differences, f.Name)
		}
	}
	return differences
}
