package server

import (
	"strings"

	"github.com/VictoriaMetrics/metrics"

	"rota/api"
	"rota/internal/core"
	"rota/internal/service"
	"rota/internal/version"
)

func init() { parts = append(parts, (*Server).addOwnOperations) }

// addOwnOperations adds the operations on this process to those on the store.
func (s *Server) addOwnOperations() error {
	describe := func(*core.Call, *api.None) (api.ServerOut, error) {
		return api.ServerOut{Version: version.String(), Database: s.store.Database(), URL: s.address(), StartedAt: s.startedAt}, nil
	}
	service.Bind(s.handlers, api.ServerGet, describe)
	service.Bind(s.handlers, api.ServerStop, func(c *core.Call, in *api.None) (api.ServerOut, error) {
		s.stop()
		return describe(c, in)
	})
	service.Bind(s.handlers, api.ServerMetrics, func(*core.Call, *api.None) (api.MetricsOut, error) {
		var text strings.Builder
		s.metrics.WritePrometheus(&text)
		metrics.WriteProcessMetrics(&text)
		return api.MetricsOut{Text: text.String()}, nil
	})
	return nil
}
