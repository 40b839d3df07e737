package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"rota/api"
	"rota/client"
	"rota/internal/core"
	"rota/internal/core/access"
)

// visit is one request for a page.
//
// Its calls return no errors. After a refusal they answer nothing, and the
// refusal is shown in place of the page.
type visit struct {
	site      *Site
	w         http.ResponseWriter
	r         *http.Request
	space     string // as the address names it
	creds     api.Credentials
	refusal   *api.Error
	answers   []answer // what the page shows, for its twin
	members   api.List[api.Member]
	attention *attention // if the page has read it already

	Me    api.Member // no handle if signed out, and no role if not a member
	Space api.Space
}

// page is what a visit comes to.
type page struct {
	Template string
	Title    string
	Section  string // its entry in the sidebar
	Data     any
	Redirect string // shown elsewhere
}

func (s *Site) visit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{site: s, w: w, r: r, space: r.PathValue("space"), creds: s.credentials(r)}
}

func (v *visit) serve(load func(*visit) page) {
	var p page
	if v.identify(); v.refusal == nil {
		p = load(v)
	}
	switch {
	case isTwin(v.r):
		v.writeTwin(p)
	case v.refusal == nil && p.Redirect != "":
		http.Redirect(v.w, v.r, p.Redirect, http.StatusSeeOther)
	default:
		v.writePage(p)
	}
}

// identify finds the viewer and the space. A cookie that has been revoked is no cookie.
func (v *visit) identify() {
	if v.creds.Token != "" {
		who, err := try(v, api.Whoami, api.None{})
		if v.Me.Identity = who.Identity; api.CodeOf(err) == api.Unauthenticated && v.r.Header.Get("Authorization") == "" {
			v.creds = api.Credentials{}
		}
	}
	if v.space == "" {
		return
	}
	if v.Space = peek(v, api.SpaceGet, api.None{}).Space; v.refusal == nil {
		v.enter()
	}
}

// enter finds where the viewer stands in the space. An outsider has no standing.
func (v *visit) enter() {
	if v.Me.Handle != "" {
		v.Me.Role = v.member(v.Me.Handle).Role
	}
}

func (v *visit) fail(err error) {
	if err == nil || v.refusal != nil {
		return
	}
	var ok bool
	if v.refusal, ok = errors.AsType[*api.Error](err); !ok {
		v.refusal = api.Errorf(api.Internal, "%v", err).WithFix("Report it.")
	}
}

func (v *visit) client() *client.Client {
	return &client.Client{Credentials: v.creds, Space: v.space, Transport: v.site.Dispatcher.Do}
}

// ask calls an operation whose answer the page is about.
func ask[In, Out any](v *visit, op api.Op[In, Out], in In) (out Out) {
	if v.refusal != nil {
		return out
	}
	c := v.client()
	c.Transport = func(ctx context.Context, req api.Request) (api.Reply, error) {
		reply, err := v.site.Dispatcher.Do(ctx, req)
		v.answers = append(v.answers, answer{op.Spec, reply.Output})
		return reply, err
	}
	out, err := client.Call(v.r.Context(), c, op, in)
	v.fail(err)
	return out
}

// peek calls an operation for a detail that the page's twin can do without.
func peek[In, Out any](v *visit, op api.Op[In, Out], in In) (out Out) {
	if v.refusal != nil {
		return out
	}
	out, err := try(v, op, in)
	v.fail(err)
	return out
}

// try calls an operation whose refusal does not end the page.
func try[In, Out any](v *visit, op api.Op[In, Out], in In) (Out, error) {
	return client.Call(v.r.Context(), v.client(), op, in)
}

func (v *visit) query(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

// page is the part of a list that the address asks for.
func (v *visit) page() api.Page { return api.Page{After: api.Cursor(v.query("after"))} }

// number reads a number from the address's path or query; 0 if the query has none.
func (v *visit) number(name string) int64 {
	text := v.r.PathValue(name)
	if text == "" {
		text = strings.TrimPrefix(v.query(name), "#")
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || n < 0) {
		v.fail(api.Errorf(api.NotFound, "%.40q is not a number", text).WithFix("Check the address."))
	}
	return n
}

// may reports whether to offer an operation: whether the viewer would be let in
// to its rule, which has the last word.
func (v *visit) may(op *api.Spec) bool {
	return access.Authorize(op, core.Caller{Identity: v.Me.Identity, Role: v.Me.Role}, v.Space.Name, &core.Space{Space: v.Space}) == nil
}

// roster is the members, or the first of them in a large space.
func (v *visit) roster() api.List[api.Member] {
	if v.members.Items == nil {
		v.members, _ = try(v, api.MemberList, api.Page{Limit: 100})
	}
	return v.members
}

// member has only the handle of someone who never was one.
func (v *visit) member(handle string) api.Member {
	out, _ := try(v, api.MemberGet, api.MemberIn{Handle: handle})
	out.Member.Handle = handle
	return out.Member
}

// kind says whether a member is a person or an agent. That never changes, so the site remembers it.
func (v *visit) kind(handle string) api.IdentityKind {
	if kind, known := v.site.kinds.Load(handle); known {
		return kind.(api.IdentityKind)
	}
	kind := v.member(handle).Kind
	if kind != "" {
		v.site.kinds.Store(handle, kind)
	}
	return kind
}
