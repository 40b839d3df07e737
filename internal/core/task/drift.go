package task

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
)

// Record names the task among the things that cite evidence.
func (t *Task) Record() evidence.Record {
	return evidence.Record{Kind: evidence.Task, Number: t.Number}
}

// cite files a new result's evidence in place of any rejected one's.
func (t *Task) cite(c *core.Call, locators []string) {
	if t.Rejections > 0 {
		evidence.Uncite(c, t.Record())
	}
	evidence.Cite(c, t.Record(), locators)
}

// drift says which of a result's evidence has drifted.
func (t *Task) drift(c *core.Call, result *api.TaskEntry) []api.Drift {
	if result == nil {
		return nil
	}
	return evidence.DriftOf(c, t.Record(), result.Evidence)
}

// Drifted voids the confirmations of a result whose pull request has moved on.
// An accepted task stays accepted, and shows the drift.
func Drifted(c *core.Call, number int64, d api.Drift) {
	t, err := Load(c, number)
	if err != nil || t.ResultEntry == 0 || t.State == api.TaskRetired {
		return
	}
	kind, entry := api.EntryDrifted, api.TaskEntry{Quote: c.Say(evidence.Moved(d))}
	concerned := []string{t.LastHolder}
	if t.State == api.TaskIsDone {
		if entry.Voided = t.voidConfirmations(c, entry.Text); len(entry.Voided) > 0 {
			kind = api.EntryVoided
		}
		concerned = append(concerned, withdrawOffers(c, t.Number)...)
	}
	for _, m := range t.involved(c) {
		if m.confirmed == t.ResultEntry {
			concerned = append(concerned, m.handle)
		}
	}
	t.record(c, kind, entry)
	Save(c, t)
	t.tell(c, api.ReasonEvidenceDrifted, entry.Text, concerned...)
}

// addDrift marks, with one read, the results in a list whose evidence has drifted.
func addDrift(c *core.Call, views []api.Task) {
	var withResult []int64
	for _, view := range views {
		if view.Doer != "" {
			withResult = append(withResult, view.Number)
		}
	}
	drift := evidence.DriftAmong(c, evidence.Task, withResult)
	for i := range views {
		views[i].Drift = drift[views[i].Number]
	}
}
