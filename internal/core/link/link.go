// Package link reads and resolves [[links]] to posts, tasks and documents.
package link

import (
	"cmp"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/access"
	"rota/internal/core/doc"
	"rota/internal/core/evidence"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/core/space"
	"rota/internal/core/task"
)

// The kinds of thing that a link leads to.
const (
	Post = "post"
	Task = "task"
	Doc  = "doc"
)

// most bounds the look-ups for one text.
const most = 200

// Parse reads what stands between a link's brackets: N or post:N, task:N, or
// doc:NAME with an optional @VERSION, each optionally after SPACE/.
func Parse(text string) (l api.Link, ok bool) {
	l.Link, l.Kind = text, Post
	target := strings.TrimSpace(text)
	if name, rest, elsewhere := strings.Cut(target, "/"); elsewhere {
		if l.Space, target = name, rest; core.CheckName("", name) != nil {
			return l, false
		}
	}
	if kind, rest, named := strings.Cut(target, ":"); named {
		l.Kind, target = kind, rest
	}
	switch l.Kind {
	case Post, Task:
		l.Number = evidence.Number(target)
		return l, l.Number > 0
	case Doc:
		name, version, pinned := strings.Cut(target, "@")
		l.Name, l.Version = name, evidence.Number(version)
		return l, core.CheckName("", name) == nil && (!pinned || l.Version > 0)
	}
	return l, false
}

// Resolve looks up each distinct link among texts, and counts those past the limit.
func Resolve(c *core.Call, texts []string) (links []api.Link, omitted int) {
	seen := map[string]bool{}
	for _, text := range texts {
		l, ok := Parse(text)
		switch {
		case !ok || seen[text]:
			continue
		case len(links) < most:
			links = append(links, resolve(c, l))
		default:
			omitted++
		}
		seen[text] = true
	}
	return links, omitted
}

// ResolveGiven resolves links that a caller gives, with or without their brackets.
func ResolveGiven(c *core.Call, in *api.LinkResolveIn) (out api.LinkResolveOut, err error) {
	for _, text := range in.Links {
		l, ok := Parse(strings.TrimSuffix(strings.TrimPrefix(text, "[["), "]]"))
		if !ok {
			return out, api.Errorf(api.Invalid, "%.70q is not a link", text).With("field", "links").
				WithFix("Use a post's number, task:N, doc:NAME or doc:NAME@VERSION, with SPACE/ before it for another space.")
		}
		out.Links = append(out.Links, resolve(c, l))
	}
	return out, nil
}

func resolve(c *core.Call, l api.Link) api.Link {
	read := map[string]*api.Spec{Post: api.PostGet.Spec, Task: api.TaskGet.Spec, Doc: api.DocGet.Spec}[l.Kind]
	if c = enter(c, cmp.Or(l.Space, c.Info.Name), read); c == nil {
		return l
	}
	switch l.Kind {
	case Post:
		if p, err := post.Load(c, l.Number); err == nil {
			l.Found, l.State, l.Title, l.Byline = true, string(p.Kind), post.Headline(p).Text, p.Byline
			if !p.Standing() {
				l.State = "no_longer_standing"
			}
		}
	case Task:
		if t, err := task.Load(c, l.Number); err == nil {
			l.Found, l.State, l.Title, l.Byline = true, string(t.State), t.Title, t.Byline
		}
	case Doc:
		if v, found := doc.Find(c, l.Name, l.Version); found {
			l.Found, l.State, l.Title, l.Byline = true, string(v.State), core.Headline(v.Summary), v.Byline
		}
	}
	return l
}

// enter is the call as the named space sees it, or nil unless the caller could
// call read there.
func enter(c *core.Call, name string, read *api.Spec) *core.Call {
	if name != c.Info.Name {
		id, exists := space.ID(c.Tx, name)
		if !exists {
			return nil
		}
		c = &core.Call{Tx: c.In(id), Caller: c.Caller, Info: core.LoadSpace(c.In(id))}
		m, _ := member.Find(c.Tx, c.Me())
		c.Caller.Role = m.Role
	}
	if access.Authorize(read, c.Caller, name, c.Info) != nil {
		return nil
	}
	return c
}
