package service

import (
	"rota/api"
	"rota/internal/core/admission"
)

// The server binds invite.create, which needs its address.
func init() {
	handle(api.InviteList, admission.ListInvites)
	handle(api.InviteRevoke, admission.Revoke)
	handle(api.InviteGet, admission.Preview)
	handle(api.InviteAccept, admission.Accept)
	handle(api.SpaceJoin, admission.Request)
	handle(api.RequestList, admission.ListRequests)
	handle(api.RequestApprove, settling(admission.Approve))
	handle(api.RequestDecline, admission.Decline)
	onAttention(admission.Attention)
}
