package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/httpapi"
)

// SignInURL is the link that spends a code.
func SignInURL(address, code string) string { return address + "/signin?code=" + code }

// cookieName carries the port, since servers on one host share cookies.
func (s *Site) cookieName() string {
	if u, err := url.Parse(s.Address); err == nil && u.Port() != "" {
		return "rota-" + u.Port()
	}
	return "rota"
}

// setCookie names rota's own paths and not the root, so that a development
// server on another port is not handed the token with every request.
func (s *Site) setCookie(w http.ResponseWriter, token string, lifetime time.Duration) {
	for _, path := range []string{"/spaces", "/spaces" + twinSuffix, "/do", "/signout"} {
		http.SetCookie(w, &http.Cookie{
			Name: s.cookieName(), Value: token, Path: path, MaxAge: int(lifetime.Seconds()),
			HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.Address, "https:"),
		})
	}
}

// credentials are an agent's header, or else a browser's cookie.
func (s *Site) credentials(r *http.Request) api.Credentials {
	given := httpapi.Credentials(r.Header)
	if c, err := r.Cookie(s.cookieName()); err == nil && given.Token == "" {
		return api.Credentials{Token: c.Value}
	}
	return given
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request) {
	v := s.visit(w, r)
	code := v.query("code")
	if code == "" {
		v.serve(func(*visit) page { return page{Template: "signin", Title: "Sign in"} })
		return
	}
	v.creds = api.Credentials{}
	out := peek(v, api.BrowserSignIn, api.BrowserSignInIn{Code: code})
	if v.refusal != nil {
		v.writePage(page{})
		return
	}
	s.setCookie(w, out.Token, api.BrowserTokenLifetime)
	start := "/spaces"
	if space := v.query("space"); core.CheckName("space", space) == nil {
		start = address("spaces", space)
	}
	http.Redirect(w, r, start, http.StatusSeeOther)
}

func (s *Site) signOut(w http.ResponseWriter, r *http.Request) {
	v := s.visit(w, r)
	peek(v, api.BrowserSignOut, api.None{})
	if v.refusal != nil && v.refusal.Code != api.Unauthenticated {
		v.writePage(page{})
		return
	}
	s.setCookie(w, "", -time.Second)
	http.Redirect(w, r, "/signin", http.StatusSeeOther)
}
