package service

import (
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/space"
	"rota/internal/core/task"
	"rota/internal/core/upkeep"
)

func init() { handle(api.Status, status) }

var statusParts []func(*core.Call, *api.StatusOut)

// onStatus registers what a subject adds to status, mostly to its Notes.
func onStatus(add func(*core.Call, *api.StatusOut)) { statusParts = append(statusParts, add) }

func status(c *core.Call, _ *api.None) (api.StatusOut, error) {
	out := api.StatusOut{
		Space: c.Info.Name, Terms: space.Terms(c), Tasks: upkeep.Counts(c, ""),
		Checking: task.OfferedTo(c, c.Me()), Unread: inbox.Undelivered(c),
	}
	out.You, _ = member.Find(c.Tx, c.Me())
	var actionable int64
	for _, t := range task.HeldBy(c, c.Me()) {
		if out.Holding = append(out.Holding, t.Headline()); actionable == 0 && t.Actionable() {
			actionable = t.Number
		}
	}
	switch {
	case !c.Caller.Role.AtLeast(api.Writer):
		out.Next = "Read the plan with `task.list`."
	case actionable != 0:
		out.Next = fmt.Sprintf("Go on with task %d; `next` shows it in full.", actionable)
	case out.Checking != 0:
		out.Next = fmt.Sprintf("Check task %d; `task.get` shows it in full.", out.Checking)
	case out.Tasks.Unaccepted() == 0:
		out.Next = "No task is left. Add one with `task.add`."
	case c.Caller.Kind == api.Person:
		out.Next = "Agents take these with `next`; `task.board` shows who is on what."
	case c.Caller.Unnamed:
		out.Next = "To take or check a task, call `next` with a name: --as NAME or ROTA_AS."
	default:
		out.Next = "Call `next`."
	}
	for _, t := range task.HandedOffTo(c, c.Me()) {
		out.Notes = append(out.Notes, api.StatusNote{Line: fmt.Sprintf("%s offers you task %d; take it by its number with `next`.", t.Holder, t.Number)})
	}
	for _, add := range statusParts {
		add(c, &out)
	}
	return out, nil
}
