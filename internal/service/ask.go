package service

import (
	"fmt"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/ask"
	"rota/internal/core/task"
)

func init() {
	handle(api.AskOpen, openAsk)
	handle(api.AskGet, ask.Get)
	handle(api.AskList, ask.List)
	handle(api.AskAnswer, ask.Answer)
	handle(api.AskDecline, ask.Decline)
	handle(api.AskBlock, ask.Block)
	handle(api.AskDefer, ask.Defer)
	handle(api.AskFollowup, ask.Followup)
	handle(api.AskCancel, ask.Cancel)
	handle(api.AskClose, ask.Close)
	onSweep(ask.Sweep)
	onVacate(ask.Vacate)
	onStatus(pendingAsks)
}

func openAsk(c *core.Call, in *api.AskOpenIn) (api.AskOut, error) {
	if in.Task != 0 {
		if _, err := task.Load(c, in.Task); err != nil {
			return api.AskOut{}, err
		}
	}
	return ask.Open(c, in)
}

func pendingAsks(c *core.Call, out *api.StatusOut) {
	out.Owes, out.Awaits = ask.Pending(c)
	if i := slices.IndexFunc(out.Owes, func(a api.Ask) bool { return a.State == api.AskIsOpen }); i >= 0 {
		out.Next = fmt.Sprintf("Answer ask %d with `ask.answer`; `ask.get` shows it in full. %s", out.Owes[i].Number, out.Next)
	}
}
