package access

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
)

// Authorize decides whether the caller may call op. For an operation in a space,
// name is the space that was asked for, and space is nil if there is none.
func Authorize(op *api.Spec, caller core.Caller, name string, space *core.Space) error {
	public := space != nil && space.Visibility == api.Public
	openToAll := op.Who == api.Anyone || public && op.Role == api.Reader && op.Who == "" && !op.Write
	switch {
	case caller.Handle == "" && !openToAll:
		return api.Errorf(api.Unauthenticated, "%s needs a token", op.Name).WithFix("Send one as Authorization: Bearer TOKEN, or in ROTA_TOKEN.")
	case !identity.InScope(caller.Token, op):
		return api.Errorf(api.Denied, "this token's scopes do not cover %s", op.Name).WithFix("Use a token that does.")
	case op.InSpace() && name == "":
		return api.Errorf(api.Invalid, "no space was given").With("field", "space").
			WithFix("Run `rota init` in the repository, or name one with --space, ROTA_SPACE or the field space.")
	case op.InSpace() && (space == nil || !caller.Reaches(name) || caller.Role == "" && !public):
		// What the caller may not see answers as if it did not exist.
		return api.Errorf(api.NotFound, "there is no space called %q that you can see", name).
			WithFix("See yours with `space.list`. If it exists, one of its admins can admit you.")
	case op.Who == api.ServerOwner && !caller.ServerOwner:
		return api.Errorf(api.Denied, "only the server's owner can call %s", op.Name).WithFix("%s", askAPerson(caller))
	case op.Who == api.People && caller.Kind != api.Person:
		return api.Errorf(api.HumanOnly, "only a person can call %s", op.Name).WithFix("%s", askAPerson(caller))
	case op.InSpace() && !openToAll && !caller.Role.AtLeast(op.Role):
		return api.Errorf(api.Denied, "%s needs the role %s or higher, and %s is %s", op.Name, op.Role, caller.Handle, standing(caller.Role)).
			WithFix("Ask the space's owner, %s, to do it or to give you the role.", space.Owner)
	case op.Who == api.Named && caller.Unnamed:
		return api.Errorf(api.NameRequired, "taking or checking a task needs a name").
			WithFix("Add --as NAME or set ROTA_AS=NAME, with a name that no other agent uses, and keep to it.")
	}
	return nil
}

func standing(role api.Role) string {
	if role == "" {
		return "not a member"
	}
	return "a " + string(role)
}

func askAPerson(caller core.Caller) string {
	if caller.Kind == api.Agent {
		return "Ask your operator, " + caller.Operator + ". A person does this in a terminal, or with their own token in ROTA_TOKEN."
	}
	return "Ask the server's owner."
}
