package service

import (
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/notice"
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
	onAttention(awaitedApprovals)
	onAttention(refusedWork)
	onStatus(owedGates)
}

func showGate(c *core.Call, g api.Gate) api.GateOut {
	g.Body, g.Tasks, g.Grants = gate.Body(c, g.Number), task.GatedNumbers(c, g.Number), gate.Grants(c, g.Number)
	g.Notices = notice.On(c, gate.Record(g.Number).String())
	return api.GateOut{Gate: g}
}

func getGate(c *core.Call, in *api.GateIn) (api.GateOut, error) {
	g, err := gate.Load(c, in.Gate)
	if err != nil {
		return api.GateOut{}, err
	}
	out := showGate(c, g)
	out.Shortened = core.Abridge(in.Reading, &out.Gate.Title, &out.Gate.Decision.Text, &out.Gate.Body)
	return out, nil
}

func openGate(c *core.Call, in *api.GateOpenIn) (api.GateOut, error) {
	g, err := gate.Open(c, in)
	if err == nil && in.Task != 0 {
		err = task.AddGate(c, in.Task, g.Number)
	}
	if err != nil {
		return api.GateOut{}, err
	}
	out := showGate(c, g)
	if in.Owner != g.Owner {
		out.InPlaceOf = in.Owner
	}
	return out, nil
}

func clearGate(c *core.Call, in *api.GateClearIn) (api.GateOut, error) {
	g, err := gate.Clear(c, in)
	if err != nil {
		return api.GateOut{}, err
	}
	task.PassGate(c, g.Number)
	notice.GateDecided(c, g)
	return showGate(c, g), nil
}

func refuseGate(c *core.Call, in *api.GateRefuseIn) (api.GateOut, error) {
	g, err := gate.Refuse(c, in)
	if err != nil {
		return api.GateOut{}, err
	}
	notice.GateDecided(c, g)
	return showGate(c, g), nil
}

func issueGrant(c *core.Call, in *api.GrantIssueIn) (api.GrantOut, error) {
	grant, err := gate.Issue(c, in)
	if err == nil {
		notice.Granted(c, grant)
	}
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

func awaitedApprovals(c *core.Call) (items []api.AttentionItem) {
	for _, g := range gate.Select(c, `state = 'open' AND kind = 'approval' ORDER BY number LIMIT ?`, attentionCap) {
		items = append(items, api.AttentionItem{
			Kind: api.AwaitsApproval, What: fmt.Sprintf("gate %d waits for a person's approval", g.Number),
			Quote: gate.Words(g), Member: g.Owner, Gate: g.Number, HoldsUp: task.GatedNumbers(c, g.Number), Since: g.OpenedAt,
			Alternative: "Decide it with `gate.clear` or `gate.refuse`; any person who is an admin can.",
		})
	}
	return items
}

// refusedWork finds the tasks that will never start unless someone changes the plan.
func refusedWork(c *core.Call) (items []api.AttentionItem) {
	for _, g := range gate.Select(c, `state = 'refused' ORDER BY number DESC LIMIT ?`, attentionCap) {
		if tasks := task.GatedNumbers(c, g.Number); len(tasks) > 0 {
			items = append(items, api.AttentionItem{
				Kind: api.StalledTask, What: fmt.Sprintf("task %d waits on gate %d, which was refused", tasks[0], g.Number),
				Quote: g.Decision, Member: g.Decision.Author, Task: tasks[0], Gate: g.Number, HoldsUp: tasks, Since: g.DecidedAt,
				Alternative: "Close its tasks with `task.retire`, or give them another gate with `task.change`.",
			})
		}
	}
	return items
}

// owedGates reminds the caller of the gates that it is to decide.
func owedGates(c *core.Call, out *api.StatusOut) {
	const most = 5
	for _, g := range gate.Select(c, `state = 'open' AND owner = ? ORDER BY number LIMIT ?`, c.Me(), most) {
		out.Notes = append(out.Notes, api.StatusNote{Line: fmt.Sprintf("Gate %d (%s) is yours to decide, opened", g.Number, g.Kind), Quote: gate.Words(g)})
	}
}
