package service

import (
	"rota/api"
	"rota/internal/core/identity"
)

func init() {
	handle(api.Whoami, identity.Whoami)
	handle(api.PersonCreate, identity.CreatePerson)
	handle(api.AgentCreate, identity.CreateAgent)
	handle(api.TokenCreate, identity.CreateToken)
	handle(api.TokenList, identity.ListTokens)
	handle(api.TokenRevoke, identity.RevokeToken)
}
