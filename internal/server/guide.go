package server

import (
	"io"
	"net/http"

	"rota/api"
	"rota/internal/guide"
	"rota/internal/httpapi"
)

func init() { parts = append(parts, (*Server).addGuide) }

func (s *Server) addGuide() error {
	markdown := func(w http.ResponseWriter, text string) {
		w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, text)
	}
	s.mux.HandleFunc("GET /skill.md", func(w http.ResponseWriter, _ *http.Request) { markdown(w, guide.SkillFile()) })
	s.mux.HandleFunc("GET /join.md", func(w http.ResponseWriter, _ *http.Request) { markdown(w, guide.Page(s.address(), "")) })
	s.mux.HandleFunc("GET /spaces/{space}/agent.md", func(w http.ResponseWriter, r *http.Request) {
		req := httpapi.Request(r, api.SpaceGet.Name)
		req.Space = r.PathValue("space")
		if _, err := s.Dispatcher.Do(r.Context(), req); err != nil {
			httpapi.Refuse(w, err)
			return
		}
		markdown(w, guide.Page(s.address(), req.Space))
	})
	return nil
}
