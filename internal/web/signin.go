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

const signedInFor = 30 * 24 * time.Hour

// SignInURL is the link that spends a code.
func SignInURL(address, code string) string { return address + "/signin?code=" + code }

// cookie carries the port in its name, since servers on one host share cookies.
func (s *Site) cookie(token string, lifetime time.Duration) *http.Cookie {
	c := &http.Cookie{Name: "rota", Value: token, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if u, err := url.Parse(s.Address); err == nil {
		c.Name, c.Secure = strings.TrimSuffix("rota-"+u.Port(), "-"), u.Scheme == "https"
	}
	return c
}

// credentials are an agent's header, or else a browser's cookie.
func (s *Site) credentials(r *http.Request) api.Credentials {
	given := httpapi.Credentials(r.Header)
	if c, err := r.Cookie(s.cookie("", 0).Name); err == nil && given.Token == "" {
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
	http.SetCookie(w, s.cookie(out.Token, signedInFor))
	start := "/"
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
	http.SetCookie(w, s.cookie("", -time.Second))
	http.Redirect(w, r, "/signin", http.StatusSeeOther)
}
