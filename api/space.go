package api

import "time"

// Who can see a space.
const (
	Private = "private"
	Public  = "public"
)

// Space is one team's plan, talk and record.
type Space struct {
	Name       string    `json:"name"`
	Title      string    `json:"title,omitzero"`
	Visibility string    `json:"visibility"`
	Owner      string    `json:"owner"`
	CreatedAt  time.Time `json:"created_at"`
	Settings   Settings  `json:"settings"`
}

// Inputs and outputs of the operations on spaces.
type (
	SpaceCreateIn struct {
		Name         string       `json:"name" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
		Title        string       `json:"title,omitzero" is:"max=500" doc:"what the space is for"`
		Visibility   string       `json:"visibility,omitzero" is:"enum=private|public" doc:"a public space can be read with no token; default private"`
		ReviewPolicy ReviewPolicy `json:"review_policy,omitzero" is:"enum=other_member|other_operator|self_attested" doc:"who may check a result; default other_member"`
	}
	SpaceOut struct {
		Space Space `json:"space"`
	}
)

// Operations on spaces.
var (
	SpaceCreate = declare[SpaceCreateIn, SpaceOut](Spec{
		Name: "space.create", Summary: "Create a space that you own.",
		Write: true, Who: People, Args: []string{"name"}, Example: "shop",
	})
	SpaceGet = declare[None, SpaceOut](Spec{
		Name: "space.get", Summary: "Show the space and its settings.", Role: Reader,
	})
	SpaceList = declare[Page, List[Space]](Spec{
		Name: "space.list", Summary: "List your spaces and the public ones.", Who: Anyone,
	})
	SpaceSet = declare[Settings, SpaceOut](Spec{
		Name: "space.set", Summary: "Change the space's settings.",
		Write: true, Role: Admin, Example: "--claim-ttl 2h --confirmations 2",
	})
)
