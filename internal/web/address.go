package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"rota/internal/core/link"
)

// address joins the parts of a path.
func address(parts ...any) string {
	var path strings.Builder
	for _, part := range parts {
		path.WriteString("/" + url.PathEscape(fmt.Sprint(part)))
	}
	if strings.HasSuffix(path.String(), twinSuffix) {
		path.WriteString("/")
	}
	return path.String()
}

// at is an address within the visited space.
func (v *visit) at(parts ...any) string {
	return address(append([]any{"spaces", v.space}, parts...)...)
}

// requery is path with this page's query, changed by pairs of a name and a
// value. Any change starts a list from its first page.
func (v *visit) requery(path string, pairs ...any) string {
	query := v.r.URL.Query()
	query.Del("after")
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i].(string), fmt.Sprint(pairs[i+1]))
	}
	if strings.HasSuffix(path, twinSuffix) {
		path += "/"
	}
	return withQuery(path, query)
}

// keeping is path with some of this page's filters.
func (v *visit) keeping(path string, names ...string) string {
	query := url.Values{}
	for _, name := range names {
		query.Set(name, v.query(name))
	}
	return withQuery(path, query)
}

// adding is an address with one more filter.
func adding(name string, value any, address string) string {
	path, raw, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(raw)
	query.Set(name, fmt.Sprint(value))
	return withQuery(path, query)
}

func withQuery(path string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// locate gives the page of an event's subject or of a piece of evidence, or "".
func (v *visit) locate(locator string) string {
	kind, rest, _ := strings.Cut(locator, ":")
	name, pin, _ := strings.Cut(rest, "@")
	switch kind {
	case "task", "post", "gate", "ask", "channel", "conversation":
		return v.at(kind+"s", name)
	case "doc":
		return adding("version", pin, v.at("documents", name))
	case "sha256":
		return v.at("attachments", name)
	}
	return ""
}

// resolve gives the page of a [[link]], or "".
func (v *visit) resolve(target string) string {
	l, ok := link.Parse(target)
	space := cmp.Or(l.Space, v.Space.Name)
	switch {
	case !ok:
		return ""
	case l.Kind != link.Doc:
		return address("spaces", space, l.Kind+"s", l.Number)
	case l.Version == 0:
		return address("spaces", space, "documents", l.Name)
	}
	return adding("version", l.Version, address("spaces", space, "documents", l.Name))
}
