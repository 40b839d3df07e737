package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/input"
	"rota/internal/render"
)

// touchesApproval reports whether a call would decide an approval or could free
// a task from one, which the input alone does not tell. If that cannot be looked
// up, it is taken to be so.
func touchesApproval(ctx context.Context, b *bridge.Bridge, call bridge.Call) bool {
	c := b.For(call).Client
	unknown := func(err error) bool { return err != nil && api.CodeOf(err) != api.NotFound }
	isApproval := func(number int64) bool {
		out, err := client.Call(ctx, c, api.GateGet, api.GateIn{Gate: number})
		return unknown(err) || out.Gate.Kind == api.Approval
	}
	// frees looks at the gates that the task would no longer wait on; with nil, it keeps them all.
	frees := func(number int64, kept []int64, dropsPrerequisites bool) bool {
		out, err := client.Call(ctx, c, api.TaskGet, api.TaskGetIn{Task: number, Reading: api.Reading{Detail: api.Headlines}})
		if unknown(err) || slices.ContainsFunc(out.Task.WaitsForGates, func(n int64) bool { return kept != nil && !slices.Contains(kept, n) && isApproval(n) }) {
			return true
		}
		if !dropsPrerequisites || len(out.Task.WaitsFor) == 0 {
			return false
		}
		return slices.ContainsFunc([]api.GateState{api.GateIsOpen, api.GateRefused}, func(state api.GateState) bool {
			page, err := client.Call(ctx, c, api.GateList, api.GateListIn{Kind: api.Approval, State: state, Page: api.Page{Limit: 1}})
			return unknown(err) || page.Total > 0
		})
	}
	switch in := call.In.(type) {
	case *api.GateClearIn:
		return isApproval(in.Gate)
	case *api.GateRefuseIn:
		return isApproval(in.Gate)
	case *api.TaskReasonIn:
		return call.Op == api.TaskDelete.Spec && frees(in.Task, []int64{}, false)
	case *api.TaskChangeIn:
		kept := in.Gates
		if slices.Contains(in.Clear, "gates") {
			kept = []int64{}
		}
		dropsPrerequisites := in.After != nil || slices.Contains(in.Clear, "after")
		return (kept != nil || dropsPrerequisites) && frees(in.Task, kept, dropsPrerequisites)
	}
	return false
}

// describeAct says what a person is about to confirm: the command, and the
// title of any gate that it names.
func describeAct(ctx context.Context, b *bridge.Bridge, call bridge.Call) string {
	given, _ := json.Marshal(call.In) // it was read from JSON
	var values map[string]json.RawMessage
	_ = json.Unmarshal(given, &values)
	var pairs []any
	for _, f := range input.Fields(call.Op.In) {
		if value := values[f.Name]; value != nil {
			pairs = append(pairs, f.Name, shortJSON(value))
		}
	}
	act := strings.TrimPrefix(new(render.Text).Call(call.Op, pairs...), "rota ")
	var named api.GateIn
	if json.Unmarshal(given, &named) == nil && named.Gate != 0 {
		if out, err := client.Call(ctx, b.For(call).Client, api.GateGet, named); err == nil {
			act += fmt.Sprintf(", on the gate %q", out.Gate.Title)
		}
	}
	return render.Escape(act)
}

// shortJSON is a value that a spelled-out call shows the start of.
type shortJSON []byte

func (v shortJSON) GoString() string { return fmt.Sprintf("%.100s", []byte(v)) }
