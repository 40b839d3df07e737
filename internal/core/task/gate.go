package task

import (
	"fmt"
	"maps"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/gate"
	"rota/internal/store"
)

// loadGate reads a gate once for an edit, however many of its tasks name it.
func (g *graph) loadGate(number int64) (found api.Gate, err error) {
	found, known := g.gates[number]
	if !known {
		if found, err = gate.Load(g.c, number); err == nil {
			g.gates[number] = found
		}
	}
	return found, err
}

// uncleared returns the gates that still hold a task back. A refused one always will.
func (g *graph) uncleared(gates []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(gates), func(n int64) bool {
		found, _ := g.loadGate(n)
		return found.State == api.GateCleared
	})
}

// approvals returns the uncleared approvals among gates.
func (g *graph) approvals(gates []int64) []int64 {
	return slices.DeleteFunc(g.uncleared(gates), func(n int64) bool { return g.gates[n].Kind != api.Approval })
}

// approvalsBehind returns the uncleared approvals that hold back any of the
// tasks, directly or through their prerequisites.
func (g *graph) approvalsBehind(tasks ...int64) []int64 {
	if len(tasks) == 0 || !gate.AnyUnclearedApproval(g.c) {
		return nil
	}
	seen, gates := map[int64]bool{}, map[int64]bool{}
	for len(tasks) > 0 {
		g.load(tasks...)
		var further []int64
		for _, n := range tasks {
			if !seen[n] {
				seen[n], further = true, append(further, g.tasks[n].WaitsFor...)
				for _, number := range g.tasks[n].WaitsForGates {
					gates[number] = true
				}
			}
		}
		tasks = further
	}
	return g.approvals(slices.Sorted(maps.Keys(gates)))
}

// regate returns the gates of a task whose prerequisites become after. With nil
// for gates, the edit names none. An agent can drop no uncleared approval: not
// by name, and not by dropping the prerequisite that waits on it.
func (g *graph) regate(t *Task, after, gates []int64) ([]int64, error) {
	if gates == nil {
		gates = t.Gates
	}
	for _, n := range without(gates, t.Gates) {
		added, err := g.loadGate(n)
		if err != nil {
			return nil, err
		}
		if added.State == api.GateRefused {
			return nil, gate.Decided(added).WithFix("A task that waited on it would never start. Open a new one with `gate.open`.")
		}
	}
	if g.c.Caller.Kind == api.Person {
		return distinct(gates), nil
	}
	if err := g.keepApprovals(t, without(t.Gates, gates)); err != nil {
		return nil, err
	}
	inherited := g.approvalsBehind(without(t.WaitsFor, after)...)
	if len(inherited) > 0 {
		inherited = without(inherited, g.approvalsBehind(after...))
	}
	return distinct(slices.Concat(gates, inherited)), nil
}

// keepApprovals refuses an agent that would take one of these gates off a task.
func (g *graph) keepApprovals(t *Task, dropped []int64) error {
	kept := g.approvals(dropped)
	if len(kept) == 0 || g.c.Caller.Kind == api.Person {
		return nil
	}
	return api.Errorf(api.HumanOnly, "task %d waits on gate %d, an approval that only a person can take off it", t.Number, kept[0]).
		WithFix("Leave the gate in place, and ask its owner, %s.", g.gates[kept[0]].Owner).With("gate", kept[0])
}

// AddGate has a task wait on an open gate. Its holder may do that too, so that
// it can stop and ask before anything irreversible.
func AddGate(c *core.Call, number, added int64) error {
	t, err := loadToPark(c, number)
	if err != nil {
		return err
	}
	if string(t.Holder) == c.Me() && t.ClaimRevision == t.Revision {
		t.ClaimRevision++ // it knows the revision that it makes
	}
	words := t.TaskWords
	words.Gates, t.WaitsForGates = append(slices.Clone(t.Gates), added), append(t.WaitsForGates, added)
	t.change(c, words, fmt.Sprintf("It now waits on gate %d.", added))
	return nil
}

// Gated loads the unclosed tasks that name a gate.
func Gated(c *core.Call, number int64) []*Task { return linkedTo(c, linkGate, number) }

// GatedNumbers is Gated for those who need no more than the numbers.
func GatedNumbers(c *core.Call, number int64) []int64 {
	return store.Column[int64](c.Tx, `
		SELECT task FROM task_links l JOIN tasks t ON t.space = l.space AND t.number = l.task
		WHERE l.space = ? AND kind = ? AND target = ? AND state IN ('open', 'claimed', 'done') ORDER BY task`, c.Space, linkGate, number)
}

// PassGate stops tasks from waiting on a gate that has cleared.
func PassGate(c *core.Call, number int64) {
	for _, t := range Gated(c, number) {
		t.WaitsForGates = without(t.WaitsForGates, []int64{number})
		Save(c, t)
	}
}

// gateStates shows the task's gates, each with the caller's grants for it.
func (t *Task) gateStates(c *core.Call) []api.Gate {
	if len(t.Gates) == 0 {
		return nil
	}
	among, args := store.Among(t.Gates)
	gates := gate.Select(c, `number IN `+among+` ORDER BY number`, args...)
	for i, g := range gates {
		gates[i].Grants = gate.Covering(c, g.Number, c.Me())
	}
	return gates
}

// GatesInTheWay says which gates hold a member's claims back, as clauses for next's why.
func GatesInTheWay(c *core.Call, held []*Task) (clauses string) {
	for _, t := range held {
		if len(t.WaitsForGates) == 0 {
			continue
		}
		g, _ := gate.Load(c, t.WaitsForGates[0])
		standing := "which " + g.Owner + " decides"
		if g.State == api.GateRefused {
			standing = "which was refused"
		}
		clauses += fmt.Sprintf("; your task %d waits for gate %d, %s", t.Number, g.Number, standing)
	}
	return clauses
}
