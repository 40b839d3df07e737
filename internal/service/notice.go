package service

import (
	"fmt"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/inbox"
	"rota/internal/core/notice"
	"rota/internal/core/reservation"
	"rota/internal/core/task"
)

func init() {
	handle(api.NoticeSend, notice.Send)
	handle(api.NoticeGet, notice.Get)
	handle(api.NoticeList, notice.List)
	handle(api.NoticeRelease, notice.Release)
	handle(api.NoticeVerify, notice.Verify)
	handle(api.GateVerify, notice.VerifyGate)
	handle(api.GateCheck, notice.CheckGate)
	onSweep(notice.Sweep)
	onVacate(notice.Vacate)
	onSessionGone(notice.Abandon)
	onAttention(awaitedGrants)
	inbox.OnDelivered(notice.Taken)
	reservation.Freed = notice.PathFreed
	task.Advanced = notice.TaskAdvanced
}

// getTask adds the outcomes of notices, which no write to a task need read.
func getTask(c *core.Call, in *api.TaskGetIn) (api.TaskOut, error) {
	out, err := task.Get(c, in)
	if err == nil && in.Detail != api.Headlines {
		out.Task.Notices = notice.On(c, core.Subject(evidence.Task, in.Task))
	}
	return out, err
}

func awaitedGrants(c *core.Call) (items []api.AttentionItem) {
	for _, r := range notice.Referrals(c, attentionCap) {
		g, _ := gate.Load(c, r.Gate)
		items = append(items, api.AttentionItem{
			Kind: api.AwaitsApproval, What: fmt.Sprintf("gate %d has cleared, and %s has no grant to act on that", g.Number, r.Agent),
			Quote: gate.Words(g), Member: r.Person, Gate: g.Number, Subject: "member:" + r.Agent, HoldsUp: task.GatedNumbers(c, g.Number), Since: r.At,
			Alternative: fmt.Sprintf("Permit %s with `grant.issue`, or act yourself.", r.Agent),
		})
	}
	return items
}
