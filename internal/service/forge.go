package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/forge"
)

func init() {
	handle(api.PushReport, forge.Report)
	handle(api.PushWait, forge.Wait)
	handle(api.PushAck, forge.Ack)
}

// What became of a forge's event.
const (
	forgeRecorded = "recorded"
	forgeRepeat   = "repeat"
	forgeOutdated = "outdated"
	forgeIgnored  = "ignored"
)

// TakeForgeEvent applies an event whose signature is sound, and says what became of it.
func TakeForgeEvent(c *core.Call, e forge.Event) (outcome string, err error) {
	switch {
	case !forge.FirstDelivery(c, e):
		return forgeRepeat, nil
	case e.Push != nil:
		_, err := forge.RecordPush(c, e.Push, e.Source, e.Repository)
		return forgeRecorded, err
	case e.Pull == nil:
		return forgeIgnored, nil
	}
	if current, err := forge.RecordPull(c, e); !current {
		return forgeOutdated, err
	}
	HeadMoved(c, e.Repository, e.Pull.Number, e.Pull.Head)
	return forgeRecorded, nil
}
