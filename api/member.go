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
	SeenAt   time.Time `json:"seen_at,omitzero"` // its last sign of life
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
	}
)

// Operations on members.
var (
	MemberAdd = declare[MemberAddIn, MemberOut](Spec{
		Name: "member.add", Summary: "Admit an identity to the space, or change a member's role.",
		Write: true, Role: Admin, Args: []string{"handle", "role"}, Example: "planner coordinator",
	})
	MemberRemove = declare[MemberIn, MemberOut](Spec{
		Name: "member.remove", Summary: "Remove a member of a lower rank, which frees its claims.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "builder",
	})
	MemberList = declare[Page, List[Member]](Spec{
		Name: "member.list", Summary: "List the space's members.", Role: Reader,
	})
)
