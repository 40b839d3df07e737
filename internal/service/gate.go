package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/inbox"
	"rota/internal/core/task"
)

func init() {
	handle(api.GateOpen, openGate)
	handle(api.GateGet, getGate)
	handle(api.GateList, gate.List)
	handle(api.GateClear, clearGate)
	handle(api.GateRefuse, refuseGate)
	handle(api.GrantIssue, issueGrant)
	handle(api.GrantRevoke, gate.Revoke)
	handle(api.GrantList, gate.ListGrants)
	onVacate(gate.Vacate)
}

func showGate(c *core.Call, g api.Gate) api.GateOut {
	g.Body, g.Tasks, g.Grants = gate.Body(c, g.Number), task.GatedNumbers(c, g.Number), gate.Grants(c, g.Number)
	return api.GateOut{Gate: g}
}

func getGate(c *core.Call, in *api.GateIn) (api.GateOut, error) {
	g, err := gate.Load(c, in.Gate)
	if err != nil {
		return api.GateOut{}, err
	}
	return showGate(c, g), nil
}

func openGate(c *core.Call, in *api.GateOpenIn) (api.GateOut, error) {
	g, err := gate.Open(c, in)
	if err == nil && in.Task != 0 {
		err = task.AddGate(c, in.Task, g.Number)
	}
	if err != nil {
		return api.GateOut{}, err
	}
	return showGate(c, g), nil
}

func clearGate(c *core.Call, in *api.GateClearIn) (api.GateOut, error) {
	g, err := gate.Clear(c, in)
	if err != nil {
		return api.GateOut{}, err
	}
	task.PassGate(c, g.Number)
	return showGate(c, g), nil
}

func refuseGate(c *core.Call, in *api.GateRefuseIn) (api.GateOut, error) {
	g, err := gate.Refuse(c, in)
	if err != nil {
		return api.GateOut{}, err
	}
	inbox.Tell(c, g.Author, api.InboxItem{Reason: api.ReasonGateRefused, Quote: g.Decision})
	return showGate(c, g), nil
}

func issueGrant(c *core.Call, in *api.GrantIssueIn) (api.GrantOut, error) {
	grant, err := gate.Issue(c, in)
	return api.GrantOut{Grant: grant}, err
}

// HeadMoved marks the evidence that cites another head of a pull request as
// drifted, and tells those who relied on it. repository is OWNER/REPO. Call it
// with every head that a forge reports, the first and repeats too.
func HeadMoved(c *core.Call, repository string, number int64, head string) {
	if !evidence.IsCommit(head) {
		return
	}
	byRota := &core.Call{Tx: c.Tx, Info: c.Info} // so that whoever reported it is told too
	for _, d := range evidence.MoveHead(byRota, repository, number, head) {
		if d.Kind == evidence.Task {
			task.Drifted(byRota, d.Number, d.Drift)
		} else {
			gate.Drifted(byRota, d.Number, d.Drift)
		}
	}
}

func getTask(c *core.Call, in *api.TaskGetIn) (api.TaskOut, error) { return task.Get(c, in) }
