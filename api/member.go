package api

import "time"

// Role is a member's rank in a space.
type Role string

// The roles, lowest first.
const (
	Reader      Role = "reader"
	Writer      Role = "writer"
	Coordinator Role = "coordinator"
	Admin       Role = "admin"
	Owner       Role = "owner"
)

// Rank orders roles; having none ranks lowest.
func (r Role) Rank() int {
	for i, role := range [...]Role{Reader, Writer, Coordinator, Admin, Owner} {
		if r == role {
			return i + 1
		}
	}
	return 0
}

// AtLeast reports whether r ranks as high as other.
func (r Role) AtLeast(other Role) bool { return r.Rank() >= other.Rank() }

// Callers that an operation can admit from outside a space, unless they are blocked.
const (
	Posters    Who = "posters"    // members with its role, and in an open space any identity
	Applicants Who = "applicants" // any identity, if the space takes requests to join
)

// Member is an identity in a space.
type Member struct {
	Identity
	Role     Role      `json:"role"`
	JoinedAt time.Time `json:"joined_at,omitzero"`
	SeenAt   time.Time `json:"seen_at,omitzero"`  // its last sign of life
	Presence Presence  `json:"presence,omitzero"` // in lists
}

// Block keeps an identity, and a person's agents, from joining or posting.
type Block struct {
	Identity
	At     time.Time `json:"at"`
	Reason Quote     `json:"reason"` // by whoever blocked it
}

// Inputs and outputs of the operations on members.
type (
	MemberAddIn struct {
		Handle string `json:"handle" is:"required,max=64" doc:"a person or an agent"`
		Role   Role   `json:"role,omitzero" is:"enum=reader|writer|coordinator|admin" doc:"below your own; default writer"`
	}
	MemberIn struct {
		Handle string `json:"handle" is:"required,max=64" doc:"the member"`
	}
	MemberOut struct {
		Member Member `json:"member"`
		// InvitedBy is, on admission, whose link created this person, or this agent's operator.
		InvitedBy string `json:"invited_by,omitzero"`
		// Agents are those of a person's that lost their role along with the person.
		Agents []string `json:"agents,omitzero"`
	}
	BlockIn struct {
		Handle string `json:"handle" is:"required,max=64" doc:"a member of a lower rank, or an outsider"`
		Reason string `json:"reason,omitzero" doc:"shown to admins only"`
	}
	BlockOut struct {
		Block  Block    `json:"block"`
		Agents []string `json:"agents,omitzero"` // removed along with their operator
	}
)

// Operations on members.
var (
	MemberAdd = declare[MemberAddIn, MemberOut](Spec{
		Name: "member.add", Summary: "Admit an identity to the space, or change a member's role.",
		Write: true, Role: Admin, Args: []string{"handle", "role"}, Example: "planner coordinator",
	})
	MemberRemove = declare[MemberIn, MemberOut](Spec{
		Name: "member.remove", Summary: "Remove a member of a lower rank, and a person's agents, which frees their claims.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "builder",
	})
	SpaceLeave = declare[None, MemberOut](Spec{
		Name: "space.leave", Summary: "Leave the space; a person's agents leave too.", Write: true, Role: Reader, Who: Named,
	})
	MemberBlock = declare[BlockIn, BlockOut](Spec{
		Name: "member.block", Summary: "Remove an identity and keep it, and a person's agents, from joining or posting.",
		Write: true, Role: Admin, Args: []string{"handle", "reason"}, Example: `spammer "Posts adverts"`,
	})
	MemberUnblock = declare[MemberIn, BlockOut](Spec{
		Name: "member.unblock", Summary: "Lift a block, which does not admit the identity again.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "spammer",
	})
	MemberBlocked = declare[Page, List[Block]](Spec{
		Name: "member.blocked", Summary: "List the blocked identities.", Role: Admin,
	})
	MemberGet = declare[MemberIn, MemberOut](Spec{
		Name: "member.get", Summary: "Show a member and its presence; a former one has no role.", Role: Reader, Args: []string{"handle"}, Example: "builder",
	})
	MemberList = declare[Page, List[Member]](Spec{
		Name: "member.list", Summary: "List the space's members.", Role: Reader,
	})
)
