// Package identity keeps the server's people, agents and tokens.
package identity

import (
	"math/rand/v2"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

const unnamedPrefix = "unnamed"

// Columns selects an identity from a table called identities, for Into.
const Columns = "identities.handle, identities.kind, identities.operator, identities.unnamed, identities.server_owner"

// Into is where a row's Columns go.
func Into(i *api.Identity) []any {
	return []any{&i.Handle, &i.Kind, &i.Operator, &i.Unnamed, &i.ServerOwner}
}

// Find looks up a handle.
func Find(tx *store.Tx, handle string) (i api.Identity, found bool) {
	found = tx.Get(`SELECT `+Columns+` FROM identities WHERE handle = ?`, handle).Scan(Into(&i)...)
	return i, found
}

// FindAll looks up those of the handles that exist, in order.
func FindAll(tx *store.Tx, handles []string) (found []api.Identity) {
	for chunk := range slices.Chunk(slices.Sorted(slices.Values(handles)), 256) {
		among, args := store.Among(chunk)
		for _, row := range tx.Query(`SELECT `+Columns+` FROM identities WHERE handle IN `+among+` ORDER BY handle`, args...) {
			var i api.Identity
			row.Scan(Into(&i)...)
			found = append(found, i)
		}
	}
	return found
}

// UnnamedOf is the identity that a person's unnamed callers share.
func UnnamedOf(person api.Identity) api.Identity {
	handle := unnamedPrefix
	if !person.ServerOwner {
		handle += "." + person.Handle
	}
	return api.Identity{Handle: handle, Kind: api.Agent, Operator: person.Handle, Unnamed: true}
}

// CheckHandle refuses a handle that is malformed or could pass for rota's own.
func CheckHandle(field, handle string) error {
	if base, _, _ := strings.Cut(handle, "."); base == unnamedPrefix || handle == "rota" {
		return api.Errorf(api.Invalid, "the name %q is reserved", handle).WithFix("Choose another name.").With("field", field)
	}
	return core.CheckName(field, handle)
}

// Add stores a new identity. It needs a server-wide transaction.
func Add(tx *store.Tx, i api.Identity) {
	tx.Exec(`INSERT INTO identities (handle, kind, operator, unnamed, server_owner, invited_by, created_at) VALUES (?, ?, ?, ?, ?, '', ?)`,
		i.Handle, i.Kind, i.Operator, i.Unnamed, i.ServerOwner, tx.Now)
	restamp(tx, i.Handle)
}

// SetInviter records whose link created a person.
func SetInviter(tx *store.Tx, person, inviter string) {
	tx.Exec(`UPDATE identities SET invited_by = ? WHERE handle = ?`, inviter, person)
}

// InviterOf is whose link created the person who answers for an identity, or "".
// The two may be one human, which whoever admits the identity should know.
func InviterOf(tx *store.Tx, i api.Identity) (inviter string) {
	tx.Get(`SELECT invited_by FROM identities WHERE handle = ?`, i.Answerable()).Scan(&inviter)
	return inviter
}

// Whoami shows the caller.
func Whoami(c *core.Call, _ *api.None) (api.IdentityOut, error) {
	return api.IdentityOut{Identity: c.Caller.Identity}, nil
}

// CreatePerson adds a person.
func CreatePerson(c *core.Call, in *api.IdentityIn) (api.NewTokenOut, error) {
	return Create(c, api.Identity{Handle: in.Handle, Kind: api.Person})
}

// CreateAgent adds an agent that the caller answers for.
func CreateAgent(c *core.Call, in *api.IdentityIn) (api.NewTokenOut, error) {
	return Create(c, api.Identity{Handle: in.Handle, Kind: api.Agent, Operator: c.Me()})
}

// Create adds an identity and issues its first token.
func Create(c *core.Call, i api.Identity) (api.NewTokenOut, error) {
	if err := CheckHandle("handle", i.Handle); err != nil {
		return api.NewTokenOut{}, err
	}
	if err := RefuseScoped(c); err != nil {
		return api.NewTokenOut{}, err
	}
	if _, taken := Find(c.Tx, i.Handle); taken {
		return api.NewTokenOut{}, api.Errorf(api.Exists, "the handle %s is taken", i.Handle).
			WithFix("Choose another. For a new token of your own agent, use `token.create`.")
	}
	Add(c.Tx, i)
	return Issue(c.Tx, i, api.Token{}), nil
}

// EnsureOwner makes sure that the server has an owner. Unless token is already
// the owner's, it returns a new one: whoever can open the database owns it.
func EnsureOwner(tx *store.Tx, handle, token string) (newToken string) {
	if i, _, ok := Authenticate(tx, token); ok && i.ServerOwner {
		return ""
	}
	owner := api.Identity{Handle: handle, Kind: api.Person, ServerOwner: true}
	if !tx.Get(`SELECT ` + Columns + ` FROM identities WHERE server_owner = 1`).Scan(Into(&owner)...) {
		Add(tx, owner)
	}
	return Issue(tx, owner, api.Token{Label: "owner.token"}).Token
}

// AccessTopic is woken when what a handle may do has changed.
func AccessTopic(handle string) store.Topic {
	return store.Topic{Space: store.ServerWide, Name: "access/" + handle}
}

// ServerStamp is the stamp of a server-wide transaction.
func ServerStamp(tx *store.Tx) (stamp core.Stamp) {
	tx.Get(`SELECT access_stamp FROM server`).Scan(&stamp.Server)
	return stamp
}

// restamp voids what any node has cached about callers. The stamp is random so
// that one from a rolled-back transaction never comes true later.
func restamp(tx *store.Tx, handle string) {
	tx.Exec(`UPDATE server SET access_stamp = ?`, rand.Int64())
	tx.Forget()
	tx.Wake(AccessTopic(handle).Name)
}
