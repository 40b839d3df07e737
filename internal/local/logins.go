package local

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"rota/api"
	"rota/internal/checkout"
)

const loginsFile = "logins.json"

// Login is a stored credential for a shared server. It is kept in the home and
// never in a repository, so no clone can point commands elsewhere.
type Login struct {
	URL    string           `json:"url"`
	Token  string           `json:"token"`
	Handle string           `json:"handle"`
	Kind   api.IdentityKind `json:"kind"`
	// Repository is the only one whose commands go there; empty for all.
	Repository string `json:"repository,omitzero"`
}

// Repository names a checkout's repository, the same from each of its worktrees.
func Repository(c checkout.Checkout) string { return cmp.Or(c.CommonDir, c.Root) }

func workingCheckout() checkout.Checkout {
	dir, _ := os.Getwd() // in a deleted folder, no repository's login applies
	return checkout.Find(dir)
}

// logins hold at most one entry for each repository, and one for all.
type logins []Login

func (h Home) logins() (all logins, err error) {
	if content := h.Read(loginsFile); content != "" && json.Unmarshal([]byte(content), &all) != nil {
		return nil, api.Errorf(api.Invalid, "%s is damaged", h.Path(loginsFile)).WithFix("Repair or delete it, then run rota login again.")
	}
	return all, nil
}

func (all logins) find(wanted func(Login) bool) (Login, bool) {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], true
	}
	return Login{}, false
}

func (all logins) current(c checkout.Checkout) (Login, bool) {
	if l, found := all.find(func(l Login) bool { return l.Repository == Repository(c) }); found {
		return l, true
	}
	return all.find(func(l Login) bool { return l.Repository == "" })
}

// at prefers this repository's login. An agent's holds nowhere else.
func (all logins) at(c checkout.Checkout, address string) (Login, bool) {
	if l, found := all.current(c); found && SameServer(l.URL, address) {
		return l, true
	}
	return all.find(func(l Login) bool { return l.Kind == api.Person && SameServer(l.URL, address) })
}

// SameServer compares two base URLs.
func SameServer(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, "/"), strings.TrimSuffix(b, "/"))
}

// Remember stores a login. One for all repositories also holds in this one, and
// renews the same person's logins for others.
func (h Home) Remember(l Login) error {
	here := Repository(workingCheckout())
	return h.changeLogins(func(all logins) logins {
		all = slices.DeleteFunc(all, func(old Login) bool { return old.Repository == l.Repository || old.Repository == here })
		for i, old := range all {
			if old.Handle == l.Handle && SameServer(old.URL, l.URL) {
				all[i].Token = l.Token
			}
		}
		return append(all, l)
	})
}

// Forget drops every login with the credential that commands here use, and returns it.
func (h Home) Forget() (l Login, found bool, err error) {
	err = h.changeLogins(func(all logins) logins {
		l, found = all.current(workingCheckout())
		return slices.DeleteFunc(all, func(old Login) bool { return found && old.Token == l.Token })
	})
	return l, found, err
}

func (h Home) changeLogins(change func(logins) logins) error {
	if err := h.Create(); err != nil {
		return h.explain(err)
	}
	lock := flock.New(h.Path(loginsFile + ".lock"))
	if err := lock.Lock(); err != nil {
		return h.explain(err)
	}
	defer func() { _ = lock.Close() }()
	all, err := h.logins()
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(change(all), "", "  ")
	if err != nil {
		return err
	}
	return h.Write(loginsFile, string(content))
}

// CheckLogins reports whether a login could be stored, before an invite is spent on it.
func (h Home) CheckLogins() error { return h.changeLogins(func(all logins) logins { return all }) }
