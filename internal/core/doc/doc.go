// Package doc keeps a space's named documents and their versions.
package doc

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/search"
	"rota/internal/store"
	"rota/internal/suggest"
)

type document struct {
	api.Document
	number int64
}

func selectDocuments(c *core.Call, condition string, args ...any) []document {
	rows := c.Query(`SELECT name, number, published, versions, pending, updated_at FROM documents WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	all := make([]document, len(rows))
	for i, row := range rows {
		d := &all[i]
		row.Scan(&d.Name, &d.number, &d.Current, &d.Versions, &d.Pending, &d.UpdatedAt)
	}
	return all
}

// find looks a document up; with no name, main. A new one has no versions.
func find(c *core.Call, name string) document {
	name = cmp.Or(name, api.MainDocument)
	for _, d := range selectDocuments(c, `name = ?`, name) {
		return d
	}
	return document{Document: api.Document{Name: name}}
}

func load(c *core.Call, name string) (document, error) {
	d := find(c, name)
	if d.Versions > 0 {
		return d, nil
	}
	err := api.Errorf(api.NotFound, "there is no document called %.70q", d.Name).WithFix("See the others with `doc.list`, or start it with `doc.propose` and base 0.")
	if nearest := suggest.Nearest(d.Name, store.Column[string](c.Tx, `SELECT name FROM documents WHERE space = ? LIMIT ?`, c.Space, core.CountCap)); nearest != "" {
		err.Message += "; did you mean " + nearest + "?"
		return d, err.With("nearest", nearest)
	}
	return d, err
}

func (d *document) save(c *core.Call) {
	d.UpdatedAt = c.Now
	c.Exec(`
		INSERT INTO documents (space, name, number, published, versions, pending, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (space, name) DO UPDATE
		SET published = excluded.published, versions = excluded.versions, pending = excluded.pending, updated_at = excluded.updated_at`,
		c.Space, d.Name, d.number, d.Current, d.Versions, d.Pending, d.UpdatedAt)
}

// Version is a version as rules see it, without its body.
type Version struct {
	api.Version
	LastPost int64 // the space's newest post when it was proposed
	Chore    int64 // the task that proposing it finished
}

// PublishedAt is when a version that is or was current became so.
func (v *Version) PublishedAt() time.Time {
	if v.Decision != nil {
		return v.Decision.At
	}
	return v.At
}

const versionColumns = `name, number, state, base, sha256, size, author, author_kind, at, summary, decision, last_post, chore`

func (v *Version) columns() []any {
	return []any{&v.Name, &v.Number, &v.State, &v.Base, &v.SHA256, &v.Size, &v.Author, &v.AuthorKind, &v.At, &v.Summary, store.JSON(&v.Decision), &v.LastPost, &v.Chore}
}

func selectVersions(c *core.Call, condition string, args ...any) []Version {
	rows := c.Query(`SELECT `+versionColumns+` FROM doc_versions WHERE space = ? AND `+condition, append([]any{c.Space}, args...)...)
	all := make([]Version, len(rows))
	for i, row := range rows {
		row.Scan(all[i].columns()...)
		all[i].Erased = all[i].SHA256 == ""
	}
	return all
}

// version loads one of the document's versions; for 0, the current one.
func (d *document) version(c *core.Call, number int64) (Version, error) {
	if number = cmp.Or(number, d.Current); number == 0 {
		return Version{}, api.Errorf(api.NotFound, "%s has no current version: none has been approved", d.Name).
			WithFix("Name a version; `doc.history` lists them. A proposal has base 0.")
	}
	for _, v := range selectVersions(c, `name = ? AND number = ?`, d.Name, number) {
		return v, nil
	}
	return Version{}, api.Errorf(api.NotFound, "%s has no version %d; its newest is %d", d.Name, number, d.Versions).WithFix("See them with `doc.history`.")
}

// body is the text of a version, and empty for version 0.
func (d *document) body(c *core.Call, number int64) (body string) {
	if number > 0 {
		c.Get(`SELECT body FROM doc_bodies WHERE space = ? AND name = ? AND number = ?`, c.Space, d.Name, number).Scan(&body)
	}
	return body
}

// Find looks up a version of a document; for 0, the current one.
func Find(c *core.Call, name string, number int64) (Version, bool) {
	d := find(c, name)
	v, err := d.version(c, number)
	return v, err == nil
}

// Indexed is the current version of the document that search knows by a number.
func Indexed(c *core.Call, number int64) (v Version) {
	for _, d := range selectDocuments(c, `number = ?`, number) {
		v, _ = d.version(c, 0) // only published documents are indexed
	}
	return v
}

// Pending lists the versions that await a decision, oldest first.
func Pending(c *core.Call, limit int) []Version {
	return selectVersions(c, `state = 'pending' ORDER BY at, name, number LIMIT ?`, limit)
}

func (d *document) index(c *core.Call, body string) {
	// Each word once: the index keeps no positions, and takes only so much text.
	search.Add(c, search.Documents, d.number, slices.Compact(slices.Sorted(strings.FieldsSeq(d.Name+" "+body)))...)
}

// Reindex makes some restored documents, numbered above after, findable. It
// returns the last one's number, or 0 if none was left.
func Reindex(c *core.Call, after int64) (last int64) {
	for _, d := range selectDocuments(c, `number > ? ORDER BY number LIMIT 16`, after) {
		if last = d.number; d.Current > 0 {
			d.index(c, d.body(c, d.Current))
		}
	}
	return last
}
