package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/post"
	"rota/internal/core/task"
)

// reading is what the record that owns a state says now.
type reading struct {
	record   string
	state    string
	mark     string // tells apart what state does not, such as two results
	evidence []string
	drift    []api.Drift
	bearsOut []api.NoticeEvent
	gate     *api.Gate
	task     *task.Task
}

func readGate(g api.Gate) reading {
	r := reading{record: gate.Record(g.Number).String(), state: string(g.State), evidence: g.Evidence, drift: g.Drift, gate: &g}
	switch g.State {
	case api.GateIsOpen:
		r.bearsOut = []api.NoticeEvent{api.EventGateRemainsBlocked}
	case api.GateRefused:
		r.bearsOut = []api.NoticeEvent{api.EventGateRemainsBlocked, api.EventStateAdvanced}
	case api.GateCleared:
		r.bearsOut = []api.NoticeEvent{api.EventGateCleared, api.EventStateAdvanced}
	}
	return r
}

func readTask(c *core.Call, t *task.Task) reading {
	r := reading{record: t.Record().String(), state: string(t.State), mark: fmt.Sprint(t.Revision, t.ResultEntry, t.Holder), task: t}
	if view := t.View(c); view.Result != nil {
		r.evidence, r.drift = slices.Clone(view.Result.Evidence), view.Drift
		if commit := "commit:" + view.Result.Commit; view.Result.Commit != "" && !slices.Contains(r.evidence, commit) {
			r.evidence = append(r.evidence, commit)
		}
	}
	unblocked := t.Ready && len(t.After)+len(t.Gates) > 0
	if unblocked {
		r.state = "ready"
	}
	if unblocked || t.State != api.TaskOpen {
		r.bearsOut = append(r.bearsOut, api.EventStateAdvanced)
	}
	if t.State == api.TaskIsDone && t.Upkeep == "" {
		r.bearsOut = append(r.bearsOut, api.EventReviewReady)
	}
	return r
}

// read reads a gate, a task, a reservation or a document's version.
func read(c *core.Call, record string) (r reading, found bool) {
	kind, rest, _ := strings.Cut(record, ":")
	number := evidence.Number(rest)
	switch kind {
	case evidence.Gate:
		if g, err := gate.Load(c, number); err == nil {
			return readGate(g), true
		}
	case evidence.Task:
		if t, err := task.Load(c, number); err == nil && t.State != api.TaskDeleted {
			return readTask(c, t), true
		}
	case kindReservation:
		return readReservation(c, number)
	case "doc":
		l, _ := evidence.Parse(record)
		if v, found := doc.Find(c, l.Name, l.Version); found {
			event := api.EventStateAdvanced
			if v.State == api.VersionPending {
				event = api.EventReviewReady
			}
			return reading{record: record, state: string(v.State), bearsOut: []api.NoticeEvent{event}}, true
		}
	}
	return r, false
}

// owners lists the records that could own the state of some work.
func owners(c *core.Call, work string) ([]string, error) {
	kind, rest, _ := strings.Cut(work, ":")
	if n := evidence.Number(rest); n > 0 && (kind == evidence.Gate || kind == evidence.Task || kind == kindReservation) {
		return []string{core.Subject(kind, n)}, nil
	}
	l, err := evidence.Parse(work)
	if api.CodeOf(err) == api.Invalid {
		err = api.Errorf(api.Invalid, "work cannot be %.80q", work).WithFix("Give gate:N, task:N or a pinned locator such as commit:SHA.").With("field", "work")
	}
	if err != nil || !l.Readable(c) {
		return nil, err
	}
	var records []string
	switch l.Kind {
	case "task":
		if t, _ := task.Load(c, l.Number); t.Revision == l.Version {
			records = append(records, t.Record().String())
		}
	case "post":
		if p, _ := post.Load(c, l.Number); p.Task != 0 {
			records = append(records, core.Subject(evidence.Task, p.Task))
		}
	case "doc":
		records = append(records, work)
	}
	for _, r := range evidence.CitedBy(c, work) {
		records = append(records, r.String())
	}
	return records, nil
}

// found checks a claim about some work, and returns the record that bears it out.
func found(c *core.Call, event api.NoticeEvent, work, to string) (reading, error) {
	records, err := owners(c, work)
	if err != nil {
		return reading{}, err
	}
	var contrary string
	for _, record := range records {
		r, exists := read(c, record)
		if !exists {
			continue
		}
		if r.task != nil && (event == api.EventGateCleared || event == api.EventGateRemainsBlocked) {
			r = readGateOf(c, r, to)
		}
		if r.bears(c, event) {
			return r, nil
		}
		contrary = cmp.Or(contrary, r.record+" is "+r.state)
	}
	return reading{}, api.Errorf(api.NoticeUnfounded, "the record does not bear out %s: %s", event, cmp.Or(contrary, "no record in this space owns "+work)).
		WithFix("Nothing was sent. Write the state to its record first; `gate.clear` and `task.done` then send their own notices.")
}

// readGateOf reads the gate that holds a task back or, if none does, the one
// that matters most to the recipient. A task with no gate is returned as it is.
func readGateOf(c *core.Call, r reading, to string) reading {
	gates := r.task.WaitsForGates
	if len(gates) == 0 {
		granted := slices.DeleteFunc(slices.Clone(r.task.Gates), func(n int64) bool { return len(gate.Covering(c, n, to)) == 0 })
		gates = slices.Concat(granted, r.task.Gates)
	}
	if len(gates) == 0 {
		return r
	}
	g, _ := gate.Load(c, gates[0])
	return readGate(g)
}

func (r reading) bears(c *core.Call, event api.NoticeEvent) bool {
	if event == api.EventApertureChanged && r.task != nil {
		return aperture(c, r.task) != ""
	}
	return slices.Contains(r.bearsOut, event)
}

// observed is the state that an event is about.
func (r reading) observed(c *core.Call, event api.NoticeEvent) (state, mark string) {
	if event == api.EventApertureChanged && r.task != nil {
		return aperture(c, r.task), ""
	}
	return r.state, r.mark
}
