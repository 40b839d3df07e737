package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/admission"
	"rota/internal/core/member"
	"rota/internal/core/space"
	"rota/internal/core/task"
)

func init() {
	handle(api.SpaceCreate, space.Create)
	handle(api.SpaceGet, space.Get)
	handle(api.SpaceList, space.List)
	handle(api.SpaceSet, setSpace)
	handle(api.SpaceChange, changeSpace)
	handle(api.SpaceTransfer, space.Transfer)
	handle(api.SpaceArchive, archiveSpace)
	handle(api.SpaceUnarchive, space.Unarchive)
	handle(api.StewardAdd, space.AddSteward)
	handle(api.StewardRemove, space.RemoveSteward)
	handle(api.ContactSet, space.SetContact)
	handle(api.ContactRemove, space.RemoveContact)
	handle(api.ContactList, space.ListContacts)
	handle(api.MemberAdd, settling(member.Add))
	handle(api.MemberRemove, settling(member.Remove))
	handle(api.SpaceLeave, settling(member.Leave))
	handle(api.MemberBlock, blockMember)
	handle(api.MemberUnblock, member.Unblock)
	handle(api.MemberBlocked, member.ListBlocked)
	handle(api.MemberGet, member.Show)
	handle(api.MemberList, member.List)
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

// changeSpace reassesses results, since the default number of confirmations
// follows the visibility.
func changeSpace(c *core.Call, in *api.SpaceChangeIn) (api.SpaceOut, error) {
	out, err := space.Change(c, in)
	if err == nil && in.Visibility != "" && !c.Info.Archived() {
		task.Reassess(c)
	}
	return out, err
}

func archiveSpace(c *core.Call, _ *api.None) (api.SpaceOut, error) {
	if !c.Info.Archived() {
		for _, m := range member.Select(c, `role <> ?`, api.Reader) {
			vacate(c, m.Handle)
		}
	}
	return space.Archive(c)
}

// settling has a rule that changes roles followed by all that depends on them.
func settling[In any](rule func(*core.Call, *In) (api.MemberOut, error)) func(*core.Call, *In) (api.MemberOut, error) {
	return func(c *core.Call, in *In) (api.MemberOut, error) {
		out, err := rule(c, in)
		if err == nil {
			settle(c, out.Member.Role, append(out.Agents, out.Member.Handle))
		}
		return out, err
	}
}

func blockMember(c *core.Call, in *api.BlockIn) (api.BlockOut, error) {
	out, err := member.Block(c, in)
	if err == nil {
		settle(c, "", append(out.Agents, in.Handle))
	}
	return out, err
}

// settle follows up on identities that now have a role, or none.
func settle(c *core.Call, role api.Role, handles []string) {
	for _, handle := range handles {
		admission.DropRequests(c, handle, role == "")
		if role == "" {
			space.DropSteward(c, handle)
		}
		if !role.AtLeast(api.Writer) {
			vacate(c, handle)
		}
	}
}
