package server

import (
	"io"
	"net/http"

	"rota/api"
	"rota/client"
	"rota/internal/core"
	"rota/internal/core/admission"
	"rota/internal/httpapi"
	"rota/internal/render"
	"rota/internal/service"
)

func init() { parts = append(parts, (*Server).addInvites) }

func (s *Server) addInvites() error {
	service.Bind(s.handlers, api.InviteCreate, func(c *core.Call, in *api.InviteCreateIn) (api.InviteOut, error) {
		return admission.Invite(c, in, s.address())
	})
	// Opening a link, as chat programs do for a preview, explains it and spends no use.
	s.mux.HandleFunc("GET "+api.InvitePath+"{secret}", func(w http.ResponseWriter, r *http.Request) {
		link := s.address() + api.InvitePath + r.PathValue("secret")
		out, err := client.Call(r.Context(), &client.Client{Transport: s.Dispatcher.Do}, api.InviteGet, api.InviteLinkIn{Link: link})
		if err != nil {
			httpapi.Refuse(w, err)
			return
		}
		var text render.Text
		text.Invitation(api.InviteOut{Invite: out.Invite, Link: link})
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, text.String())
	})
	return nil
}
