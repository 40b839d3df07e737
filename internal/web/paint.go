package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"

	"rota/api"
	"rota/internal/input"
	"rota/internal/web/markdown"
)

// painter is the templates, with their functions bound to one visit at a time.
// That spares each template from handing the visit down to the next.
type painter struct {
	templates *template.Template
	*visit
}

var idlePainters = make(chan *painter, 8)

func (v *visit) paint(name string, data any) (template.HTML, error) {
	var p *painter
	select {
	case p = <-idlePainters:
	default:
		p = &painter{}
		p.templates = template.Must(template.New("").Funcs(formats()).Funcs(actionFuncs()).Funcs(p.funcs()).ParseFS(files, "templates/*.html"))
	}
	var out bytes.Buffer
	p.visit = v
	err := p.templates.ExecuteTemplate(&out, name, data)
	p.visit = nil
	select {
	case idlePainters <- p:
	default:
	}
	return template.HTML(out.String()), err
}

func (p *painter) funcs() template.FuncMap {
	return template.FuncMap{
		"me":    func() api.Member { return p.Me },
		"space": func() api.Space { return p.Space },
		"may": func(name string) (bool, error) {
			op, err := input.Operation(name)
			return err == nil && p.may(op), err
		},
		"handles":   func(none, chosen string) []option { return p.handles(none, chosen, "") },
		"handlesOf": func(kind api.IdentityKind) []option { return p.handles("", "", kind) },
		"filtered":  func() bool { return p.requery("") != "" },
		"roster":    func() []api.Member { return p.roster().Items },
		"kind":      func(handle any) api.IdentityKind { return p.kind(fmt.Sprint(handle)) },
		"at":        func(parts ...any) string { return p.at(parts...) },
		"query":     func(name string) string { return p.query(name) },
		"here":      func(pairs ...any) string { return p.requery(p.r.URL.Path, pairs...) },
		"keeping":   func(path string, names ...string) string { return p.keeping(path, names...) },
		"resolve":   func(target string) string { return p.resolve(target) },
		"locator":   func(locator string) string { return p.locate(locator) },
		"message":   func(text string) (template.HTML, error) { return markdown.Message(text, p.resolve) },
		"document":  func(text string) (template.HTML, error) { return markdown.Document(text, p.resolve) },
		"now":       p.now,
	}
}

// frame is what surrounds a page.
type frame struct {
	page
	Body    template.HTML
	Twin    string   // only of a page that can be read again, which then keeps itself current
	Sidebar *sidebar // nil outside a space
}

func (v *visit) writePage(p page) {
	status, f := http.StatusOK, frame{page: p, Twin: v.twinAddress()}
	if v.r.Method != http.MethodGet || v.r.URL.Path == "/signin" {
		f.Twin = ""
	}
	if r := v.refusal; r != nil {
		status, f = r.Code.Status(), frame{page: page{Template: "refusal", Title: http.StatusText(r.Code.Status()), Data: r}}
		if r.Code == api.Unauthenticated {
			f.Template, f.Title = "signin", "Sign in"
		}
	}
	if v.Space.Name != "" {
		f.Sidebar = loadSidebar(v)
	}
	var errBody error
	f.Body, errBody = v.paint(f.Template, f.Data)
	whole, err := v.paint("layout", f)
	v.writeHTML(status, whole, cmp.Or(errBody, err))
}

func (v *visit) writeHTML(status int, content template.HTML, err error) {
	if err != nil {
		slog.Error("cannot write a page", "path", v.r.URL.Path, "error", err)
		http.Error(v.w, "This page failed because of a fault in rota. The server's log has the cause.", http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = v.w.Write([]byte(content))
}
