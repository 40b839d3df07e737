package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/member"
	"rota/internal/core/space"
	"rota/internal/core/task"
)

func init() {
	handle(api.SpaceCreate, space.Create)
	handle(api.SpaceGet, space.Get)
	handle(api.SpaceList, space.List)
	handle(api.SpaceSet, setSpace)
	handle(api.MemberAdd, addMember)
	handle(api.MemberRemove, removeMember)
	handle(api.MemberList, member.List)
	handle(api.EventList, journal.List)
}

// setSpace also applies the new settings to the work that is under way.
func setSpace(c *core.Call, in *api.Settings) (api.SpaceOut, error) {
	if err := space.Set(c, in); err != nil {
		return api.SpaceOut{}, err
	}
	if in.Confirmations != nil || in.ReviewPolicy != nil {
		task.Reassess(c)
	}
	if in.ClaimTTL != nil {
		task.RenewAll(c)
	}
	c.DueBy(c.Now) // any timer may now end sooner
	return space.Get(c, nil)
}

var vacaters []func(c *core.Call, handle string)

// onVacate registers what a subject frees when a member can no longer write.
func onVacate(free func(c *core.Call, handle string)) { vacaters = append(vacaters, free) }

func vacate(c *core.Call, handle string) {
	for _, free := range vacaters {
		free(c, handle)
	}
}

func addMember(c *core.Call, in *api.MemberAddIn) (api.MemberOut, error) {
	out, err := member.Add(c, in)
	if err == nil && !out.Member.Role.AtLeast(api.Writer) {
		vacate(c, in.Handle)
	}
	return out, err
}

func removeMember(c *core.Call, in *api.MemberIn) (api.MemberOut, error) {
	out, err := member.Remove(c, in)
	if err == nil {
		vacate(c, in.Handle)
	}
	return out, err
}
