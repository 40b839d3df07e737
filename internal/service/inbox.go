package service

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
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
	onSweep(inbox.Sweep)
}

// wait keeps a waiter until something should start a turn of the caller's.
func wait(c *core.Call, in *api.InboxWaitIn) (api.WaitOut, error) {
	me := member.StateOf(c, c.Me())
	out := api.WaitOut{Outcome: api.WaitTimeout}
	topics := []string{inbox.Topic(c.Me()), member.WaiterTopic(c.Me())}
	switch {
	case in.Stop, !me.Attend(c, in.Name(), cmp.Or(in.Kind, "mail")):
		out.Outcome = api.WaitRetired
	case inbox.Wake(c, me):
		out.Outcome = api.WaitMail
	case c.Await(topics...):
		return out, nil
	case member.Paused(c):
		out.Held = api.ReachPaused
	case me.Wakes.Refused != "":
		out.Held = api.ReachNoBudget
	}
	me.Dismiss(c, in.Name())
	out.Undelivered = inbox.UndeliveredTo(c, c.Me())
	return out, nil
}
