package run

import (
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
)

// mayCall reports whether a run may call an operation. It lists subjects, so
// that a new one is closed to runs until someone has thought about it.
func mayCall(op *api.Spec) bool {
	subject, _, _ := strings.Cut(op.Name, ".")
	work := slices.Contains([]string{
		"ask", "attachment", "channel", "checkpoint", "context", "conversation", "doc", "event", "gate", "inbox", "link", "next", "notice",
		"path", "post", "push", "search", "session", "status", "task", "wait", "whoami",
	}, subject)
	readOnly := slices.Contains([]string{"contact", "grant", "member", "run", "runner", "server", "space"}, subject)
	return !op.Role.AtLeast(api.Admin) && (work || readOnly && !op.Write)
}

// scopes lists what both a run and the given token may call, by group where it can.
func scopes(within api.Token) (all []string) {
	allowed := func(op *api.Spec) bool { return mayCall(op) && identity.InScope(within, op) }
	operations := api.Operations()
	for _, op := range operations {
		scope := op.Name
		if subject, _, dotted := strings.Cut(op.Name, "."); dotted && !slices.ContainsFunc(operations, func(other *api.Spec) bool {
			return strings.HasPrefix(other.Name, subject+".") && !allowed(other)
		}) {
			scope = subject + ".*"
		}
		if allowed(op) {
			all = append(all, scope)
		}
	}
	return slices.Compact(all)
}

// Token issues the token for an agent's runs in one space. It is never wider
// than the caller's, and ends with it.
func Token(c *core.Call, in *api.RunnerTokenIn) (api.NewTokenOut, error) {
	if err := core.CheckName("for", in.For); err != nil {
		return api.NewTokenOut{}, err
	}
	narrow := api.Token{Label: "runs in " + in.For, Spaces: []string{in.For}, Scopes: scopes(c.Caller.Token), Parent: c.Caller.Token.ID}
	switch {
	case c.Caller.Kind != api.Agent || c.Caller.Unnamed:
		return api.NewTokenOut{}, errNotAnAgent()
	case !c.Caller.Reaches(in.For) || len(narrow.Scopes) == 0:
		return api.NewTokenOut{}, api.Errorf(api.Denied, "this token leaves a run nothing to do in %s", in.For).WithFix("Start the runner with a wider one.")
	}
	for _, row := range c.Query(`SELECT id FROM tokens WHERE handle = ? AND label = ? AND parent > 0 AND revoked_at = 0`, c.Me(), narrow.Label) {
		last := api.Token{Handle: c.Me()}
		row.Scan(&last.ID)
		identity.Revoke(c.Tx, last)
	}
	return identity.Issue(c.Tx, c.Caller.Identity, narrow), nil
}

func errNotAnAgent() error {
	return api.Errorf(api.NameRequired, "only a named agent can have a runner").WithFix("Add --as NAME.")
}
