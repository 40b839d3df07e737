package access

import (
	"cmp"
	"errors"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/session"
	"rota/internal/core/task"
	"rota/internal/store"
)

// inSession finds who the holder of a token is when it calls from a harness
// session. A session that rota knows is its agent, whatever else the call says.
func inSession(tx *store.Tx, holder core.Caller, name string, ref api.SessionRef) (core.Caller, error) {
	if core.CheckName("harness", ref.Harness) != nil || len(ref.Harness) > 32 || ref.Machine != "" && core.CheckName("machine", ref.Machine) != nil {
		return core.Caller{}, api.Errorf(api.Invalid, "the session's harness or machine is not a name").WithFix("Use lower-case letters, digits and . _ -")
	}
	known, found := session.Lookup(tx, ref)
	switch {
	case !found && ref.Use == api.SessionIfLive:
		return core.Caller{}, session.NotLive()
	case found && name != "" && name != api.AsUnnamed && name != known.Handle:
		return core.Caller{}, api.Errorf(api.Denied, "this session is %s, and cannot act as %.70q", known.Handle, name).
			WithFix("Leave out --as and ROTA_AS. An agent has one name.")
	case !known.Bound && ref.Use == api.SessionOpen:
		return core.Caller{}, ErrFirstUse
	case found:
		name = known.Handle
	}
	caller, err := actingAs(tx, holder, name)
	if err != nil && !errors.Is(err, ErrFirstUse) {
		return caller, err
	}
	caller.Session = known.Lineage
	if tx.Space == store.ServerWide || caller.Role == "" {
		return caller, err
	}
	switch live := session.Live(tx, caller.Handle); {
	case live == nil && ref.Use == api.SessionIfLive:
		return core.Caller{}, session.NotLive()
	case live == nil && found:
		return caller, ErrFirstUse
	case live != nil && live.Lineage != known.Lineage:
		return core.Caller{}, api.Errorf(api.SessionTaken, "%s is already live in another session, so this one cannot act as it", caller.Handle).
			WithFix("Tell your user: end the other session, or start this one with another ROTA_AS, or with none.")
	}
	return caller, err
}

// bindSession gives an opening session its agent, in a server-wide transaction.
func bindSession(tx *store.Tx, holder core.Caller, name string, ref api.SessionRef) error {
	known, found := session.Lookup(tx, ref)
	if !found {
		if name == api.AsUnnamed {
			name = ""
		}
		if holder.Kind == api.Agent {
			name = cmp.Or(name, holder.Handle)
		}
		if known = (session.Known{Handle: name, Minted: name == ""}); known.Minted {
			known.Handle = session.Mint(tx, ref.Harness)
		}
	}
	agent, err := actingAs(tx, holder, known.Handle)
	if errors.Is(err, ErrFirstUse) {
		identity.Add(tx, agent.Identity)
	} else if err != nil {
		return err
	}
	session.Bind(tx, ref, known)
	return nil
}

// startSession makes a known session live in the space. If it was gone, its claims are its own again.
func startSession(c *core.Call, agent core.Caller, ref api.SessionRef) {
	if known, found := session.Lookup(c.Tx, ref); found {
		c.Caller = agent
		session.Start(c, agent.Identity, ref, known)
		task.Renew(c)
	}
}
