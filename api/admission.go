package api

import "time"

// InvitePath stands between a server's address and an invite's secret in a link.
const InvitePath = "/invite/"

// InviteEnded refuses a link that once worked.
var InviteEnded = code("INVITE_ENDED", 410, "The invite has expired, is used up or was revoked.")

// ReasonJoinRequested tells a space's owner of a request to join.
const ReasonJoinRequested Reason = "join_requested"

// The states of an invite.
const (
	InviteActive  = "active"
	InviteExpired = "expired"
	InviteUsedUp  = "used_up"
	InviteRevoked = "revoked" // also once its maker could no longer make it
)

// Invite describes an invite link, without its secret.
type Invite struct {
	Number    int64        `json:"number"`
	Space     string       `json:"space"`
	State     string       `json:"state"`
	Role      Role         `json:"role"`
	Kind      IdentityKind `json:"kind"`
	Uses      int          `json:"uses"`
	Used      int          `json:"used"`
	CreatedBy string       `json:"created_by"`
	CreatedAt time.Time    `json:"created_at"`
	ExpiresAt time.Time    `json:"expires_at"`
}

// JoinRequest is an outsider's wish to become a member.
type JoinRequest struct {
	Identity
	InvitedBy string    `json:"invited_by,omitzero"` // whose link created this person, or this agent's operator
	At        time.Time `json:"at"`
	Note      Quote     `json:"note"`
}

// Inputs and outputs of the operations on invites and requests.
type (
	InviteCreateIn struct {
		Kind      IdentityKind `json:"kind,omitzero" is:"enum=person|agent" doc:"whom it admits, by default an agent; only a person can invite a person, and answers for a new agent"`
		Role      Role         `json:"role,omitzero" is:"enum=reader|writer|coordinator|admin" doc:"below your own; default writer"`
		Uses      int          `json:"uses,omitzero" is:"min=1,max=1000" doc:"how many can join by it; default 1"`
		ExpiresIn Duration     `json:"expires_in,omitzero" is:"min=1s,max=365d" doc:"how long it works; default 7d"`
	}
	InviteIn struct {
		Invite int64 `json:"invite" is:"required" doc:"the invite's number"`
	}
	InviteLinkIn struct {
		Link string `json:"link" is:"required" doc:"an invite link"`
	}
	InviteAcceptIn struct {
		InviteLinkIn
		Handle string `json:"handle,omitzero" is:"max=64" doc:"the name of a new identity; without it, the caller joins"`
	}
	InviteOut struct {
		Invite Invite `json:"invite"`
		Link   string `json:"link,omitzero"` // only when it is made
	}
	JoinedOut struct {
		Space  string `json:"space"`
		Member Member `json:"member"`
		Token  string `json:"token,omitzero"` // a new identity's
	}
	SpaceJoinIn struct {
		Note string `json:"note,omitzero" is:"max=500" doc:"who you are and why, for the admins"`
	}
	JoinRequestOut struct {
		Request JoinRequest `json:"request"`
	}
)

// PeopleOnly reports whether the link would create a person, which an agent
// could then act as.
func (in InviteCreateIn) PeopleOnly() bool { return in.Kind == Person }

// Operations on invites and requests.
var (
	InviteCreate = declare[InviteCreateIn, InviteOut](Spec{
		Name: "invite.create", Summary: "Make a link by which a newcomer joins with rota join.",
		Write: true, Role: Admin, Secret: true, Args: []string{"kind", "role"}, Example: "person writer --uses 3 --expires-in 2d",
	})
	InviteList = declare[Page, List[Invite]](Spec{
		Name: "invite.list", Summary: "List the space's invites, without their links.", Role: Admin,
	})
	InviteRevoke = declare[InviteIn, InviteOut](Spec{
		Name: "invite.revoke", Summary: "End an invite; those who joined by it stay.",
		Write: true, Role: Admin, Args: []string{"invite"}, Example: "2",
	})
	InviteGet = declare[InviteLinkIn, InviteOut](Spec{
		Name: "invite.get", Summary: "Show what an invite link offers, without using it.", Who: Anyone, Args: []string{"link"}, Example: "LINK",
	})
	InviteAccept = declare[InviteAcceptIn, JoinedOut](Spec{
		Name: "invite.accept", Summary: "Join by an invite link, as yourself or as a new identity; rota join also signs you in.",
		Write: true, Who: Anyone, Secret: true, Args: []string{"link", "handle"}, Example: "LINK",
	})
	SpaceJoin = declare[SpaceJoinIn, JoinRequestOut](Spec{
		Name: "space.join", Summary: "Ask to join a space that takes requests.",
		Write: true, Role: Reader, Who: Applicants, Args: []string{"note"}, Example: `--space shop "I maintain the payment library"`,
	})
	RequestList = declare[Page, List[JoinRequest]](Spec{
		Name: "request.list", Summary: "List the requests to join that wait for an answer.", Role: Admin,
	})
	RequestApprove = declare[MemberAddIn, MemberOut](Spec{
		Name: "request.approve", Summary: "Admit someone who asked to join.",
		Write: true, Role: Admin, Args: []string{"handle", "role"}, Example: "newcomer reader",
	})
	RequestDecline = declare[MemberIn, JoinRequestOut](Spec{
		Name: "request.decline", Summary: "Turn down a request to join.",
		Write: true, Role: Admin, Args: []string{"handle"}, Example: "newcomer",
	})
)
