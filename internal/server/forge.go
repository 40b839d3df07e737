package server

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/forge"
	"rota/internal/service"
	"rota/internal/webhook"
)

func init() { parts = append(parts, (*Server).addForges) }

func (s *Server) addForges() error {
	s.mux.Handle("POST "+webhook.IntakePath+"{space}", webhook.Intake{Store: s.store})
	describe := func(c *core.Call) api.Forge {
		f := forge.Get(c)
		f.URL = s.address() + webhook.IntakePath + c.Info.Name
		return f
	}
	service.Bind(s.handlers, api.ForgeGet, func(c *core.Call, _ *api.None) (api.ForgeOut, error) {
		return api.ForgeOut{Forge: describe(c)}, nil
	})
	service.Bind(s.handlers, api.ForgeConnect, func(c *core.Call, _ *api.None) (api.NewForgeOut, error) {
		secret := forge.Connect(c)
		return api.NewForgeOut{Forge: describe(c), Secret: secret}, nil
	})
	service.Bind(s.handlers, api.ForgeDisconnect, func(c *core.Call, _ *api.None) (api.ForgeOut, error) {
		forge.Disconnect(c)
		return api.ForgeOut{Forge: describe(c)}, nil
	})
	return nil
}
