package export

import (
	"maps"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/signing"
)

// roster is who appears in a file. Handles are in the journal's chain, so none
// can be renamed: each is new to the server, or is someone who is here already.
type roster struct {
	declared map[string]api.Identity
	named    handles
	members  []string
}

// check refuses identities that no server could have made.
func (r *roster) check(owner string) error {
	for _, handle := range slices.Concat(slices.Sorted(maps.Keys(r.declared)), r.members, []string{owner}) {
		if i := r.declared[handle]; i.Handle == "" || !r.sound(i) || handle == owner && i.Kind != api.Person {
			return api.Errorf(api.Invalid, "the file has no sound identity for %.70q", handle).WithFix("Export the space again.")
		}
	}
	return nil
}

func (r *roster) sound(i api.Identity) bool {
	operator := r.declared[i.Operator]
	switch {
	case i.ServerOwner:
		return false
	case i.Kind == api.Person:
		return i.Operator == "" && !i.Unnamed && identity.CheckHandle("", i.Handle) == nil
	case i.Kind != api.Agent || operator.Kind != api.Person:
		return false
	case i.Unnamed:
		return i == identity.UnnamedOf(operator) || i.Handle == ownersUnnamed()
	}
	return identity.CheckHandle("", i.Handle) == nil
}

// ownersUnnamed is a handle that on every server stands for its owner's unnamed callers.
func ownersUnnamed() string { return identity.UnnamedOf(api.Identity{ServerOwner: true}).Handle }

// newcomers lists the identities to create. The file may speak for one that is
// here already, or give it an agent, only if it is the caller or the caller's,
// the caller vouches for it, or this very server signed the file.
func (r *roster) newcomers(c *core.Call, key string, vouched []string) ([]api.Identity, error) {
	fresh, all := maps.Clone(r.declared), maps.Clone(r.named)
	if _, found := fresh[ownersUnnamed()]; found {
		fresh[ownersUnnamed()] = identity.UnnamedOf(c.Caller.Identity)
	}
	for handle := range fresh {
		all[handle] = true
	}
	ours := key == signing.NewSigner(c.Tx).PublicKey
	var doubtful []string
	for _, here := range identity.FindAll(c.Tx, slices.Collect(maps.Keys(all))) {
		there, declared := fresh[here.Handle]
		delete(fresh, here.Handle)
		switch here.ServerOwner = false; {
		case declared && there != here:
			return nil, api.Errorf(api.Exists, "%s is %s in the file, and %s here", here.Handle, describe(there), describe(here)).
				WithFix("Handles cannot be renamed. Restore into a server that has no such identity.").With("handles", []string{here.Handle})
		case !ours && here.Answerable() != c.Me() && !slices.Contains(vouched, here.Answerable()):
			doubtful = append(doubtful, here.Answerable())
		}
	}
	if doubtful = slices.Compact(slices.Sorted(slices.Values(doubtful))); len(doubtful) > 0 {
		return nil, api.Errorf(api.Exists, "the file speaks for people who are on this server already, or for their agents: %s", strings.Join(doubtful, ", ")).
			WithFix("If they are the same people and you trust the file, add --same %s. Otherwise restore into another server.", strings.Join(doubtful, " --same ")).
			With("handles", doubtful)
	}
	return slices.SortedFunc(maps.Values(fresh), func(a, b api.Identity) int { return strings.Compare(a.Handle, b.Handle) }), nil
}

func describe(i api.Identity) string {
	if i.Kind == api.Person {
		return "a person"
	}
	return "an agent of " + i.Operator
}
