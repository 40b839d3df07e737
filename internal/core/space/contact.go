package space

import (
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

// SetContact records who looks after a credential. Outsiders can read a public
// space's journal, so the event holds neither name in the clear.
func SetContact(c *core.Call, in *api.ContactSetIn) (api.ContactOut, error) {
	if core.CheckName("name", strings.ToLower(in.Name)) != nil {
		// The name is not repeated, in case it is the secret itself.
		return api.ContactOut{}, api.Errorf(api.Invalid, "a credential's name holds only letters, digits and . _ -").
			WithFix("Give a name such as NPM_TOKEN, and never the secret itself.").With("field", "name")
	}
	if _, err := member.Get(c, in.Handle); err != nil {
		return api.ContactOut{}, err
	}
	c.Exec(`DELETE FROM contacts WHERE space = ? AND name = ?`, c.Space, in.Name)
	c.Exec(`INSERT INTO contacts (space, name, handle, at, author, author_kind, note) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		c.Space, in.Name, in.Handle, c.Now, c.Me(), c.Caller.Kind, in.Note)
	record(c, "contact.set", nil, in.Name, in.Handle, in.Note)
	return api.ContactOut{Contact: api.Contact{Name: in.Name, Handle: in.Handle, At: c.Now, Note: c.Say(in.Note)}}, nil
}

// RemoveContact forgets a credential's contact.
func RemoveContact(c *core.Call, in *api.ContactIn) (api.ContactOut, error) {
	found := contacts(c, `name = ?`, in.Name)
	if len(found) == 0 {
		return api.ContactOut{}, api.Errorf(api.NotFound, "there is no contact for %q", in.Name).WithFix("See them with `contact.list`.")
	}
	c.Exec(`DELETE FROM contacts WHERE space = ? AND name = ?`, c.Space, in.Name)
	record(c, "contact.removed", nil, in.Name)
	return api.ContactOut{Contact: found[0]}, nil
}

// ListContacts lists the contacts by their credentials' names.
func ListContacts(c *core.Call, in *api.Page) (api.List[api.Contact], error) {
	var total int64
	c.Get(`SELECT COUNT(*) FROM contacts WHERE space = ?`, c.Space).Scan(&total)
	found := contacts(c, `name > ? ORDER BY name LIMIT ?`, in.After, in.Size()+1)
	return core.PageOf(*in, found, total, func(c api.Contact) string { return c.Name }), nil
}

func contacts(c *core.Call, condition string, args ...any) []api.Contact {
	rows := c.Query(`
		SELECT name, handle, COALESCE(role, '') = '', at, author, author_kind, note FROM contacts LEFT JOIN members USING (space, handle)
		WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	found := make([]api.Contact, len(rows))
	for i, row := range rows {
		contact := &found[i]
		row.Scan(&contact.Name, &contact.Handle, &contact.Left, &contact.At, &contact.Note.Author, &contact.Note.AuthorKind, &contact.Note.Text)
	}
	return found
}
