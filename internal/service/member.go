package service

import (
	"rota/api"
	"rota/internal/core/member"
)

func init() { handle(api.MemberGet, member.Show) }
