package doc

import (
	"cmp"
	"fmt"
	"strings"

	"rota/api"
	"rota/internal/core"
)

// mostSections bounds the outline in one answer.
const mostSections = 500

// Get reads a version, or one section of it. It also returns what stands
// between the brackets of each link in that text.
func Get(c *core.Call, in *api.DocGetIn) (out api.DocGetOut, links []string, err error) {
	d, err := load(c, in.Name)
	if err != nil {
		return out, nil, err
	}
	v, err := d.version(c, in.Version)
	if err != nil {
		return out, nil, err
	}
	body := d.body(c, v.Number)
	parsed, part := parse(body), span{0, len(body)}
	out = api.DocGetOut{Document: d.Document, Version: v.Version}
	if in.Section != "" {
		s, err := parsed.section(in.Section)
		if err != nil {
			return out, nil, err
		}
		part, out.Section = s.span, s.ID
	}
	for _, s := range parsed.sections {
		switch {
		case !part.holds(s.start):
		case len(out.Sections) < mostSections:
			out.Sections = append(out.Sections, s.Section)
		default:
			out.SectionsOmitted++
		}
	}
	if in.Detail == api.Headlines {
		return out, nil, nil
	}
	out.Version.Body = body[part.start:part.end]
	out.Shortened = core.Abridge(in.Reading, &out.Version.Body)
	return out, parsed.linksIn(span{part.start, part.start + len(out.Version.Body)}), nil
}

// List lists documents by name.
func List(c *core.Call, in *api.Page) (api.List[api.Document], error) {
	var all []api.Document
	for _, d := range selectDocuments(c, `name > ? ORDER BY name LIMIT ?`, in.After, in.Size()+1) {
		all = append(all, d.Document)
	}
	return core.PageOf(*in, all, c.Count("documents"), func(d api.Document) string { return d.Name }), nil
}

// History lists a document's versions, newest first.
func History(c *core.Call, in *api.DocHistoryIn) (list api.List[api.Version], err error) {
	before, err := core.AfterNumber(in.Page)
	if err != nil {
		return list, err
	}
	d, err := load(c, in.Name)
	if err != nil && d.Name != api.MainDocument { // every space has main, if only with no versions
		return list, err
	}
	filter, args, total := `name = ?`, []any{d.Name}, d.Versions
	if in.State != "" {
		filter, args = filter+` AND state = ?`, append(args, in.State)
		c.Get(`SELECT COUNT(*) FROM doc_versions WHERE `+filter+` AND space = ?`, append(args, c.Space)...).Scan(&total)
	}
	var all []api.Version
	for _, v := range selectVersions(c, filter+` AND number < ? ORDER BY number DESC LIMIT ?`, append(args, cmp.Or(before, d.Versions+1), in.Size()+1)...) {
		all = append(all, v.Version)
	}
	page := core.AbridgePage(in.Page, in.Reading, all, func(v *api.Version) []*string { return []*string{&v.Summary} })
	return core.PageOf(page, all, total, func(v api.Version) string { return core.NumberCursor(v.Number) }), nil
}

// Compare shows what changed between two versions.
func Compare(c *core.Call, in *api.DocCompareIn) (out api.DocCompareOut, err error) {
	d, err := load(c, in.Name)
	if err != nil {
		return out, err
	}
	to, err := d.version(c, cmp.Or(in.To, d.Versions))
	if err != nil {
		return out, err
	}
	out.From, out.To = *cmp.Or(in.From, &to.Base), to.Version
	if out.From > 0 {
		if _, err := d.version(c, out.From); err != nil {
			return out, err
		}
	}
	label := func(n int64) string { return fmt.Sprintf("%s@%d", d.Name, n) }
	unified := core.Diff(label(out.From), asLines(d.body(c, out.From)), label(to.Number), asLines(d.body(c, to.Number)))
	if _, hunks, differs := strings.Cut(unified, "\n@@"); differs {
		out.Added, out.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	}
	if in.Detail != api.Headlines {
		out.Diff = unified
		out.Shortened = core.Abridge(in.Reading, &out.Diff)
	}
	return out, nil
}

// asLines drops the differences that only an editor or a browser's form made.
func asLines(body string) string {
	if body == "" {
		return ""
	}
	return strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(body, byteOrderMark)), "\n") + "\n"
}
