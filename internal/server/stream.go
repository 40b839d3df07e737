package server

import "rota/internal/httpapi"

func init() {
	parts = append(parts, func(s *Server) error {
		httpapi.MountSpaces(s.mux, s.Dispatcher)
		return nil
	})
}
