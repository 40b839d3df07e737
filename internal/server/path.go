package server

import (
	"rota/api"
	"rota/internal/service"
)

func init() {
	parts = append(parts, func(s *Server) error {
		service.Bind(s.handlers, api.PathReserve, service.ReservePaths(s.store))
		return nil
	})
}
