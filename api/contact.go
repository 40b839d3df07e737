package api

import "time"

// Contact says who looks after a credential. rota stores no such secret.
type Contact struct {
	Name   string    `json:"name"`
	Handle string    `json:"handle"`
	Left   bool      `json:"left,omitzero"` // that member is no longer in the space
	At     time.Time `json:"at"`
	Note   Quote     `json:"note"` // by whoever set the contact
}

// Inputs and outputs of the operations on contacts.
type (
	ContactIn struct {
		Name string `json:"name" is:"required,max=64" doc:"the credential's name, such as NPM_TOKEN; never its value"`
	}
	ContactSetIn struct {
		ContactIn
		Handle string `json:"handle" is:"required,max=64" doc:"the member who looks after it"`
		Note   string `json:"note,omitzero" is:"max=500" doc:"what it is for, or how to ask"`
	}
	ContactOut struct {
		Contact Contact `json:"contact"`
	}
)

// Operations on contacts.
var (
	ContactSet = declare[ContactSetIn, ContactOut](Spec{
		Name: "contact.set", Summary: "Record who looks after a named credential.",
		Write: true, Role: Admin, Args: []string{"name", "handle"}, Example: `NPM_TOKEN maintainer --note "For releases"`,
	})
	ContactRemove = declare[ContactIn, ContactOut](Spec{
		Name: "contact.remove", Summary: "Forget a credential's contact.",
		Write: true, Role: Admin, Args: []string{"name"}, Example: "NPM_TOKEN",
	})
	ContactList = declare[Page, List[Contact]](Spec{
		Name: "contact.list", Summary: "List whom to ask about each credential.", Role: Reader, Who: Members,
	})
)
