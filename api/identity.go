package api

import "time"

// IdentityKind tells people from agents.
type IdentityKind string

// The kinds of identity.
const (
	Person IdentityKind = "person"
	Agent  IdentityKind = "agent"
)

// Identity is someone who can call the server.
type Identity struct {
	Handle      string       `json:"handle"`
	Kind        IdentityKind `json:"kind"`
	Operator    string       `json:"operator,omitzero"` // the person who answers for an agent
	Unnamed     bool         `json:"unnamed,omitzero"`
	ServerOwner bool         `json:"server_owner,omitzero"`
}

// Answerable is the person who answers for the identity: a person's own self.
func (i Identity) Answerable() string {
	if i.Kind == Person {
		return i.Handle
	}
	return i.Operator
}

// Origin says in words that a link of inviter's created the person who answers
// for the identity; with no inviter, nothing.
func (i Identity) Origin(inviter string) string {
	if inviter == "" {
		return ""
	}
	return i.Answerable() + " was created by an invite of " + inviter
}

// Byline labels text that the identity wrote.
func (i Identity) Byline() Byline { return Byline{Author: i.Handle, AuthorKind: i.Kind} }

// Token describes a token, without its secret.
type Token struct {
	ID        int64     `json:"id"`
	Handle    string    `json:"handle"`
	Label     string    `json:"label,omitzero"`
	Spaces    []string  `json:"spaces,omitzero"`
	Scopes    []string  `json:"scopes,omitzero"`
	Parent    int64     `json:"parent,omitzero"` // the token that it was narrowed from, and ends with
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"` // only a browser's does, and those narrowed from it
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// BrowserTokenLifetime is how long a browser stays signed in.
const BrowserTokenLifetime = 30 * 24 * time.Hour

// Expired reports whether the token's time is up.
func (t Token) Expired(now time.Time) bool { return !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt) }

// Inputs and outputs of the operations on identities and tokens.
type (
	IdentityIn struct {
		Handle string `json:"handle" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
	}
	IdentityOut struct {
		Identity Identity `json:"identity"`
	}
	NewTokenOut struct {
		Identity Identity `json:"identity"`
		Token    string   `json:"token"`
		TokenID  int64    `json:"token_id"`
	}
	TokenCreateIn struct {
		Handle string   `json:"handle,omitzero" doc:"one of your agents, or for the server's owner any person; default yourself"`
		Label  string   `json:"label,omitzero" is:"max=100" doc:"what the token is for"`
		Spaces []string `json:"spaces,omitzero" is:"each=64" doc:"the only spaces that it can reach"`
		Scopes []string `json:"scopes,omitzero" is:"each=64" doc:"the only operations that it can call: read, a name, or a group such as task.*"`
	}
	TokenIn struct {
		ID int64 `json:"id" is:"required" doc:"the token's id"`
	}
	TokenOut struct {
		Token Token `json:"token"`
	}
)

// Operations on identities and tokens.
var (
	Whoami = declare[None, IdentityOut](Spec{
		Name: "whoami", Summary: "Show who the server takes the caller for.",
	})
	PersonCreate = declare[IdentityIn, NewTokenOut](Spec{
		Name: "person.create", Summary: "Create a person and their first token.",
		Write: true, Who: ServerOwner, Secret: true, Args: []string{"handle"}, Example: "reviewer",
	})
	AgentCreate = declare[IdentityIn, NewTokenOut](Spec{
		Name: "agent.create", Summary: "Create an agent that you answer for, and its first token.",
		Write: true, Who: People, Secret: true, Args: []string{"handle"}, Example: "builder",
	})
	TokenCreate = declare[TokenCreateIn, NewTokenOut](Spec{
		Name: "token.create", Summary: "Create a token for yourself or one of your agents, optionally scoped.",
		Write: true, Who: People, Secret: true, Args: []string{"handle"}, Example: "builder --scopes read --label dashboard",
	})
	TokenList = declare[Page, List[Token]](Spec{
		Name: "token.list", Summary: "List your tokens and your agents', without their secrets; the server's owner sees everyone's.",
	})
	TokenRevoke = declare[TokenIn, TokenOut](Spec{
		Name: "token.revoke", Summary: "Revoke a token at once.",
		Write: true, Args: []string{"id"}, Example: "3",
	})
)
