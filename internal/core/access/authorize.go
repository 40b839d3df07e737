package access

import (
	"math/rand/v2"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
)

// Authorize decides whether the caller may call op. For an operation in a space,
// name is the space that was asked for, and space is nil if there is none.
func Authorize(op *api.Spec, caller core.Caller, name string, space *core.Space) error {
	public := space != nil && space.Visibility == api.Public
	openToAll := op.Who == api.Anyone || public && op.Role == api.Reader && op.Who == "" && !op.Write
	visible := public || caller.Role != "" || op.Who == api.Applicants && space != nil && space.JoinPolicy != api.JoinByInvite && !space.Blocks(caller.Identity)
	switch {
	case caller.Handle == "" && !openToAll:
		return api.Errorf(api.Unauthenticated, "%s needs a token", op.Name).WithFix("Send one as Authorization: Bearer TOKEN, or in ROTA_TOKEN.")
	case !identity.InScope(caller.Token, op):
		return api.Errorf(api.Denied, "this token's scopes do not cover %s", op.Name).WithFix("Use a token that does.")
	case op.InSpace() && name == "":
		return api.Errorf(api.Invalid, "no space was given").With("field", "space").
			WithFix("Run `rota init` in the repository, or name one with --space, ROTA_SPACE or the field space.")
	case op.InSpace() && (space == nil || !caller.Reaches(name) || !visible):
		// What the caller may not see answers as if it did not exist.
		return api.Errorf(api.NotFound, "there is no space called %q that you can see", name).
			WithFix("See yours with `space.list`. If it exists, one of its admins can admit you.").With("space", name)
	case op.Who == api.ServerOwner && !caller.ServerOwner:
		return api.Errorf(api.Denied, "only the server's owner can call %s", op.Name).WithFix("%s", askAPerson(caller))
	case op.Who == api.People && caller.Kind != api.Person:
		return api.Errorf(api.HumanOnly, "only a person can call %s", op.Name).WithFix("%s", askAPerson(caller))
	case !op.InSpace() || openToAll:
		return nil
	}
	return authorizeWithin(op, caller, space)
}

// authorizeWithin is for a caller who may know that the space exists.
func authorizeWithin(op *api.Spec, caller core.Caller, space *core.Space) error {
	outsider := caller.Role == ""
	welcome := op.Who == api.Applicants || op.Who == api.Posters && space.JoinPolicy == api.JoinOpen
	switch {
	case outsider && space.Blocks(caller.Identity):
		return api.Errorf(api.Denied, "%s is blocked from this space", caller.Handle).WithFix("Only one of its admins can lift that; its owner is %s.", space.Owner)
	case outsider && !welcome:
		return api.Errorf(api.Denied, "%s needs the role %s or higher, and %s is not a member", op.Name, op.Role, caller.Handle).WithFix("%s", HowToJoin(space))
	case !welcome && !caller.Role.AtLeast(op.Role) && caller.Unnamed:
		return api.Errorf(api.Denied, "%s needs the role %s or higher, and a caller with no name is a %s", op.Name, op.Role, caller.Role).WithFix("%s", askAPerson(caller))
	case !welcome && !caller.Role.AtLeast(op.Role):
		return api.Errorf(api.Denied, "%s needs the role %s or higher, and %s is a %s", op.Name, op.Role, caller.Handle, caller.Role).
			WithFix("Ask the space's owner, %s, to do it or to give you the role.", space.Owner)
	case op.Who == api.Named && caller.Unnamed:
		return api.Errorf(api.NameRequired, "%s needs a name", op.Name).
			WithFix("Add --as NAME or set ROTA_AS=NAME, and keep to it. Two agents under one name share their claims, so if you were given none, use agent-%04x.", rand.N(1<<16))
	case space.Archived() && !OutlivesArchive(op):
		return Archived(space)
	}
	return nil
}

// OutlivesArchive reports whether an archived space still takes an operation:
// reads, a member's care of its own inbox and subscriptions, and whatever takes
// access or text away.
func OutlivesArchive(op *api.Spec) bool {
	switch op.Name {
	case "space.unarchive", "space.change", "space.transfer", "member.remove", "member.block", "invite.revoke", "grant.revoke",
		"post.hide", "task.delete", "doc.erase", "attachment.erase":
		return true
	}
	return !op.Write || op.Role == api.Reader && op.Who != api.Applicants
}

// Archived is the refusal of a change to an archived space.
func Archived(space *core.Space) error {
	return api.Errorf(api.SpaceArchived, "the space %s is archived, so it can only be read", space.Name).
		WithFix("Stop working in it. Its owner, %s, can reopen it.", space.Owner)
}

// HowToJoin tells an outsider the way in.
func HowToJoin(space *core.Space) string {
	if space.JoinPolicy == api.JoinByInvite {
		return "Ask the space's owner, " + space.Owner + ", for an invite."
	}
	return "Ask to join with `space.join`."
}

func askAPerson(caller core.Caller) string {
	if caller.Kind == api.Agent {
		return "Ask your operator, " + caller.Operator + ". A person does this in a terminal, or with their own token in ROTA_TOKEN."
	}
	return "Ask the server's owner."
}
