package server

import (
	"rota/api"
	"rota/internal/service"
)

func init() {
	parts = append(parts, func(s *Server) error {
		for _, op := range []*api.Spec{api.PathReserve.Spec, api.Next.Spec} {
			s.handlers[op] = service.RememberRefused(s.store, s.handlers[op])
		}
		return nil
	})
}
