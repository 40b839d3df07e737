// Package access decides who is calling and whether they may.
package access

import (
	"errors"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/member"
	"rota/internal/store"
)

// ErrFirstUse means that the call names an agent that Enrol has yet to create
// or admit. Enrolling is a write, so it cannot happen within the call itself.
var ErrFirstUse = errors.New("the agent is used for the first time")

// Identify resolves credentials in the transaction's space. With no token, the
// caller is nobody.
func Identify(tx *store.Tx, creds api.Credentials) (core.Caller, error) {
	caller, _, err := identify(tx, creds)
	return caller, err
}

// Enrol does what ErrFirstUse asks for: in a server-wide call it creates the
// agent, and in a space it admits it and starts its session.
func Enrol(c *core.Call, creds api.Credentials) error {
	agent, operator, err := identify(c.Tx, creds)
	ref, inSession := api.ParseSessionRef(creds.Session)
	switch {
	case !errors.Is(err, ErrFirstUse):
		return err
	case c.Space == store.ServerWide && inSession && ref.Use == api.SessionOpen:
		return bindSession(c.Tx, operator, creds.As, ref)
	case c.Space == store.ServerWide:
		identity.Add(c.Tx, agent.Identity)
	case agent.Handle != "": // or else its session was bound anew since, and the call comes round again
		c.Caller = operator
		member.SetRole(c, agent.Handle, agent.Role)
		if inSession {
			startSession(c, agent, ref)
		}
	}
	return nil
}

// identify also returns the token's holder. With ErrFirstUse, the caller is
// what the agent is to become.
func identify(tx *store.Tx, creds api.Credentials) (caller, holder core.Caller, err error) {
	if creds.Token == "" && creds.As == "" {
		return caller, holder, nil
	}
	var ok bool
	if holder.Identity, holder.Token, ok = identity.Authenticate(tx, creds.Token); !ok {
		return caller, holder, api.Errorf(api.Unauthenticated, "the token is missing, unknown, expired or revoked").
			WithFix("Send a valid token as Authorization: Bearer TOKEN, or in ROTA_TOKEN.")
	}
	membership, _ := member.Find(tx, holder.Handle)
	holder.Role = membership.Role
	if ref, given := api.ParseSessionRef(creds.Session); given {
		caller, err = inSession(tx, holder, creds.As, ref)
	} else {
		caller, err = actingAs(tx, holder, creds.As)
	}
	return caller, holder, err
}

// actingAs finds who the holder of a token is under a name, which may be empty.
func actingAs(tx *store.Tx, holder core.Caller, name string) (core.Caller, error) {
	if name == "" || holder.Kind == api.Agent && (name == holder.Handle || name == api.AsUnnamed) {
		return holder, nil
	}
	return agentOf(tx, holder, name)
}

// agentOf finds the named agent of a person.
func agentOf(tx *store.Tx, person core.Caller, name string) (core.Caller, error) {
	if person.Kind != api.Person {
		return core.Caller{}, api.Errorf(api.Denied, "this token is %s's, which cannot act as %.70q", person.Handle, name).
			WithFix("Leave out --as and ROTA_AS. An agent has one name.")
	}
	agent := core.Caller{Identity: identity.UnnamedOf(person.Identity), Token: person.Token}
	if name != api.AsUnnamed {
		if err := identity.CheckHandle("as", name); err != nil {
			return core.Caller{}, err
		}
		agent.Identity = api.Identity{Handle: name, Kind: api.Agent, Operator: person.Handle}
	}
	existing, exists := identity.Find(tx, agent.Handle)
	if exists && existing.Kind == api.Agent && existing != agent.Identity {
		return core.Caller{}, api.Errorf(api.Denied, "the name %s is taken on this server, by another person's agent", agent.Handle).
			WithFix("Choose another, such as %s-%s.", person.Handle, agent.Handle)
	}
	if exists && existing != agent.Identity {
		return core.Caller{}, api.Errorf(api.Denied, "%s is not an agent of %s", agent.Handle, person.Handle).
			WithFix("Choose another name: --as names one of your own agents, never a person.")
	}
	// An agent that was removed stays out until someone admits it again.
	membership, wasAdmitted := member.Find(tx, agent.Handle)
	agent.Role = membership.Role
	admit := !wasAdmitted && person.Role != ""
	if admit {
		if agent.Role = api.Writer; !person.Role.AtLeast(api.Writer) {
			agent.Role = person.Role
		}
	}
	switch {
	case exists && !admit:
		return agent, nil
	case len(person.Token.Scopes)+len(person.Token.Spaces) > 0:
		return core.Caller{}, api.Errorf(api.Denied, "a scoped token cannot create or admit the agent %s", agent.Handle).
			WithFix("Use an unscoped token for the agent's first call.")
	}
	return agent, ErrFirstUse
}
