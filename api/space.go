package api

import "time"

// Who can see a space.
const (
	Private = "private"
	Public  = "public"
)

// How an identity gets into a space. Admins can always admit and invite.
const (
	JoinByInvite  = "invite"
	JoinByRequest = "request"
	JoinOpen      = "open" // by request, and anyone may post without joining
)

// SpaceArchived refuses a change to an archived space.
var SpaceArchived = code("SPACE_ARCHIVED", 409, "The space is archived, so it can only be read.")

// Space is one team's plan, talk and record.
type Space struct {
	Name       string    `json:"name"`
	Title      string    `json:"title,omitzero"`
	Visibility string    `json:"visibility"`
	JoinPolicy string    `json:"join_policy"`
	Owner      string    `json:"owner"`
	Stewards   []string  `json:"stewards"` // the members to turn to about the space
	ArchivedAt time.Time `json:"archived_at,omitzero"`
	CreatedAt  time.Time `json:"created_at"`
	Settings   Settings  `json:"settings"`
}

// Inputs and outputs of the operations on spaces.
type (
	SpaceCreateIn struct {
		Name         string       `json:"name" is:"required,max=64" doc:"lower-case letters, digits and . _ -"`
		Title        string       `json:"title,omitzero" is:"max=500" doc:"what the space is for"`
		Visibility   string       `json:"visibility,omitzero" is:"enum=private|public" doc:"a public space can be read with no token; default private"`
		JoinPolicy   string       `json:"join_policy,omitzero" is:"enum=invite|request|open" doc:"in an open space, which must be public, anyone may post; default invite"`
		ReviewPolicy ReviewPolicy `json:"review_policy,omitzero" is:"enum=other_member|other_operator|self_attested" doc:"who may check a result; default other_member"`
	}
	SpaceChangeIn struct {
		Title      *string `json:"title,omitzero" is:"max=500" doc:"what the space is for; empty removes it"`
		Visibility string  `json:"visibility,omitzero" is:"enum=private|public" doc:"public shows all that it already holds to anyone"`
		JoinPolicy string  `json:"join_policy,omitzero" is:"enum=invite|request|open" doc:"in an open space, which must be public, anyone may post"`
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
	SpaceChange = declare[SpaceChangeIn, SpaceOut](Spec{
		Name: "space.change", Summary: "Change the space's title, visibility or join policy.",
		Write: true, Role: Owner, Who: People, Example: "--visibility public --join-policy request",
	})
	SpaceTransfer = declare[MemberIn, SpaceOut](Spec{
		Name: "space.transfer", Summary: "Make another person the owner; you become an admin.",
		Write: true, Role: Owner, Who: People, Args: []string{"handle"}, Example: "maintainer",
	})
	SpaceArchive = declare[None, SpaceOut](Spec{
		Name: "space.archive", Summary: "Make the space read-only, which frees every claim.",
		Write: true, Role: Owner, Who: People,
	})
	SpaceUnarchive = declare[None, SpaceOut](Spec{
		Name: "space.unarchive", Summary: "Open an archived space for work again.",
		Write: true, Role: Owner, Who: People,
	})
	StewardAdd = declare[MemberIn, SpaceOut](Spec{
		Name: "steward.add", Summary: "Name a member as someone to turn to about the space; it gains no rights.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "maintainer",
	})
	StewardRemove = declare[MemberIn, SpaceOut](Spec{
		Name: "steward.remove", Summary: "Stop naming a member as a steward.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "maintainer",
	})
)
