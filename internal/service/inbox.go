package service

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/next"
	"rota/internal/core/task"
)

func init() {
	handle(api.InboxList, inbox.List)
	handle(api.InboxRead, inbox.Read)
	handle(api.InboxAck, inbox.Acknowledge)
	handle(api.InboxLease, inbox.Lease)
	handle(api.InboxConfirm, inbox.Confirm)
	handle(api.InboxWait, wait)
	handle(api.SpacePause, inbox.Pause)
	handle(api.SpaceResume, inbox.Resume)
	onRestore(inbox.Recount)
	onSweep(inbox.Sweep)
	onSweep(next.SweepSummons)
}

// wait keeps a waiter until something should start a turn of the caller's.
func wait(c *core.Call, in *api.InboxWaitIn) (api.WaitOut, error) {
	me := member.StateOf(c, c.Me())
	out := api.WaitOut{Outcome: api.WaitTimeout}
	topics := []string{inbox.Topic(c.Me()), member.WaiterTopic(c.Me())}
	// A session that next told to stop wants a job without saying so.
	wantsWork := in.Work || in.Kind == api.WaiterSession && !me.StoppedAt.IsZero()
	switch {
	case in.Stop, !me.Attend(c, in.Name(), cmp.Or(in.Kind, "mail")):
		out.Outcome = api.WaitRetired
	case inbox.Wake(c, me):
		out.Outcome = api.WaitMail
	case wantsWork:
		topics = append(topics, task.JobsTopic, task.HolderTopic(c.Me()))
		if out.Job = next.Summon(c, me, in.Tag); out.Job != "" {
			out.Outcome = api.WaitJob
		}
	}
	if out.Outcome == api.WaitTimeout {
		c.IfAbandoned = func(c *core.Call) { member.StateOf(c, c.Me()).Drop(c, in.Name()) }
		switch {
		case c.Await(topics...):
			return out, nil
		case member.Paused(c):
			out.Held = api.ReachPaused
		case me.Wakes.Refused != "":
			out.Held = api.ReachNoBudget
		}
	}
	if out.Outcome == api.WaitTimeout && in.Stay {
		me.Expect(c, in.Name())
	} else {
		me.Dismiss(c, in.Name())
	}
	out.Undelivered = inbox.UndeliveredTo(c, c.Me())
	return out, nil
}
