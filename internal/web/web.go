// Package web serves the pages. They call the same operations as every other
// interface, and hold no rules.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"rota/api"
	"rota/internal/dispatch"
	"rota/internal/httpapi"
)

//go:embed templates assets
var files embed.FS

const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Site is the pages of one server.
type Site struct {
	Dispatcher *dispatch.Dispatcher
	Address    string // where browsers reach it
	Now        func() time.Time

	kinds  sync.Map // of members, by handle
	counts sync.Map // see glance
}

// pages maps each address to what loads its page. Each file adds its own.
var pages = map[string]func(*visit) page{}

const inSpace = "/spaces/{space}"

// Addresses lists the patterns of the pages' addresses.
func Addresses() []string { return slices.Sorted(maps.Keys(pages)) }

// Mount adds the pages' routes.
func (s *Site) Mount(server *http.ServeMux) {
	routes := http.NewServeMux()
	for pattern, load := range pages {
		routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) { s.visit(w, r).serve(load) })
	}
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.visit(w, r).serve(noSuchPage) })
	routes.HandleFunc("GET /assets/{name}", serveAsset)
	routes.HandleFunc("GET /signin", s.signIn)
	routes.HandleFunc("POST /signout", s.signOut)
	routes.HandleFunc("POST /do/{operation}", s.submit)
	routes.HandleFunc("POST "+inSpace+"/do/{operation}", s.submit)
	routes.HandleFunc("GET "+inSpace+"/attachments/{sha256}", s.download)
	routes.HandleFunc("GET "+inSpace+"/live", s.stream)

	site := http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", securityPolicy)
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, withoutTwinSuffix(r))
	}))
	for _, pattern := range []string{"/{$}", "/spaces", "/spaces.md", "/spaces/", "/assets/", "/signin", "/signout", "/do/"} {
		server.Handle(pattern, site)
	}
}

func noSuchPage(v *visit) page {
	v.fail(api.Errorf(api.NotFound, "there is no page at this address").WithFix("Check the address, or start from your spaces."))
	return page{}
}

// stream is the API's event stream, for a viewer with a cookie.
func (s *Site) stream(w http.ResponseWriter, r *http.Request) {
	v := s.visit(w, r)
	v.identify()
	httpapi.Stream(w, r, s.Dispatcher, api.Request{Credentials: v.creds, Space: v.space})
}

// download looks for the attachment first, so that a refusal is a page.
func (s *Site) download(w http.ResponseWriter, r *http.Request) {
	v, hash := s.visit(w, r), r.PathValue("sha256")
	v.identify()
	if peek(v, api.AttachmentGet, api.AttachmentIn{SHA256: hash}); v.refusal != nil {
		v.writePage(page{})
		return
	}
	httpapi.Download(w, r, s.Dispatcher, api.Request{Credentials: v.creds, Space: v.space}, hash)
}

// assets holds each file by its name, with the style sheets joined as rota.css.
var assets = sync.OnceValue(func() map[string][]byte {
	all := map[string][]byte{}
	entries, _ := fs.ReadDir(files, "assets")
	for _, entry := range entries {
		name := entry.Name()
		content, _ := files.ReadFile("assets/" + name)
		if strings.HasSuffix(name, ".css") {
			name = "rota.css"
		}
		all[name] = append(all[name], content...)
	}
	return all
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	content, found := assets()[r.PathValue("name")]
	if !found {
		http.NotFound(w, r)
		return
	}
	sum := sha256.Sum256(content)
	w.Header().Set("ETag", `"`+hex.EncodeToString(sum[:8])+`"`)
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(content))
}
