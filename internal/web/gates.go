package web

import "rota/api"

func init() {
	pages[inSpace+"/gates"] = gatesPage
	pages[inSpace+"/gates/{gate}"] = gatePage
	after(api.GateOpen, func(v *visit, out api.GateOut) outcome { return outcome{Location: v.at("gates", out.Gate.Number)} })
}

func gatesPage(v *visit) page {
	return page{Template: "gates", Title: "Gates", Section: "tasks", Data: struct {
		taskViews
		List api.List[api.Gate]
	}{taskViews{View: "gates"}, ask(v, api.GateList, api.GateListIn{State: api.GateState(v.query("state")), Page: v.page()})}}
}

func gatePage(v *visit) page {
	const mostTasks = 50
	gate := ask(v, api.GateGet, api.GateIn{Gate: v.number("gate")}).Gate
	var waiting []api.Task
	for _, number := range gate.Tasks[:min(len(gate.Tasks), mostTasks)] {
		waiting = append(waiting, v.headline(number))
	}
	return page{Template: "gate", Title: gate.Title, Section: "tasks", Data: struct {
		api.Gate
		Waiting []api.Task
	}{gate, waiting}}
}

// headline is a task without its text and history.
func (v *visit) headline(number int64) api.Task {
	return peek(v, api.TaskGet, api.TaskGetIn{Task: number, Reading: api.Reading{Detail: api.Headlines}}).Task
}
