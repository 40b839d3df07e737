package server

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/service"
	"rota/internal/web"
)

func init() { parts = append(parts, (*Server).addPages) }

func (s *Server) addPages() error {
	service.Bind(s.handlers, api.BrowserLink, func(c *core.Call, _ *api.None) (api.BrowserLinkOut, error) {
		code, expiresAt, err := identity.NewBrowserCode(c)
		return api.BrowserLinkOut{URL: web.SignInURL(s.address(), code), ExpiresAt: expiresAt}, err
	})
	site := &web.Site{Dispatcher: s.Dispatcher, Address: s.address(), Now: s.config.Clock}
	if site.Now == nil {
		site.Now = time.Now
	}
	site.Mount(s.mux)
	return nil
}
