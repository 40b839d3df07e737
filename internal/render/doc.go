package render

import (
	"fmt"
	"strings"

	"rota/api"
)

func init() {
	show(api.DocPropose, func(t *Text, out api.VersionOut) {
		t.versionState(&out.Version)
		if out.Version.State == api.VersionPending {
			t.Line("A coordinator decides; you will be told.")
		}
		if out.Chore != 0 {
			t.Then("That finished task %d. Call `next`.", out.Chore)
		}
	})
	show(api.DocApprove, func(t *Text, out api.VersionOut) { t.versionState(&out.Version) })
	show(api.DocDecline, func(t *Text, out api.VersionOut) { t.versionState(&out.Version) })
	show(api.DocErase, func(t *Text, out api.VersionOut) {
		t.versionState(&out.Version)
		t.Then("Other versions may hold the same text; `doc.history` lists them. Backups and exports keep their copies.")
	})
	show(api.DocGet, (*Text).document)
	show(api.DocList, func(t *Text, page api.List[api.Document]) {
		list(t, page, "documents", func(d api.Document) {
			current, pending := "no current version", ""
			if d.Current > 0 {
				current = fmt.Sprint("version ", d.Current)
			}
			if d.Pending > 0 {
				pending = t.cell(fmt.Sprint(d.Pending, " pending"))
			}
			t.Row(api.Quote{}, d.Name, t.cell(current), t.when(d.UpdatedAt), pending)
		})
	})
	show(api.DocHistory, func(t *Text, page api.List[api.Version]) {
		list(t, page, "versions", func(v api.Version) {
			cells := []string{fmt.Sprint(v.Number), t.cell(versionStanding(&v)), t.when(v.At), plural(v.Size, "byte")}
			if v.Summary == "" {
				cells = append(cells, strings.TrimSpace(by(v.Byline)))
			}
			t.Row(api.Quote{Byline: v.Byline, Text: v.Summary}, cells...)
		})
	})
	show(api.DocCompare, func(t *Text, out api.DocCompareOut) {
		t.Heading("%s, version %d to %d (%s): %s added, %d removed.", out.To.Name, out.From, out.To.Number, versionStanding(&out.To), plural(out.Added, "line"), out.Removed)
		t.Quote("Summary", api.Quote{Byline: out.To.Byline, Text: out.To.Summary})
		t.Quote("Difference to the text", api.Quote{Byline: out.To.Byline, Text: out.Diff})
		t.shortened(out.Shortened)
	})
	show(api.AttachmentErase, func(t *Text, out api.AttachmentOut) { t.Line("sha256:%s is erased.", out.Attachment.SHA256) })
	show(api.LinkResolve, func(t *Text, out api.LinkResolveOut) { t.linkRows(out.Links) })
}

func (t *Text) versionState(v *api.Version) {
	t.Heading("Document %s, version %d: %s.", v.Name, v.Number, versionStanding(v))
}

func versionStanding(v *api.Version) string {
	if v.Erased {
		return words(v.State) + ", text erased"
	}
	return words(v.State)
}

// shortened says, if it is so, that a budget has cut some text.
func (t *Text) shortened(cut bool) {
	if cut {
		t.Line("Text was cut to fit the budget.")
	}
}

func (t *Text) document(out api.DocGetOut) {
	v := &out.Version
	t.versionState(v)
	if v.State != api.VersionCurrent && out.Document.Current > 0 {
		t.Line("The current version is %d.", out.Document.Current)
	}
	t.Quote("Summary", api.Quote{Byline: v.Byline, Text: v.Summary})
	if d := v.Decision; d != nil && v.State == api.VersionDeclined {
		t.Quote("Declined", d.Quote)
	} else if d != nil {
		t.Line("Approved%s, which certifies no facts.", by(d.Byline))
	}
	label := "Text"
	if out.Section != "" {
		label = "One section"
	}
	t.Quote(label+" of "+t.when(v.At), api.Quote{Byline: v.Byline, Text: v.Body})
	if out.Shortened {
		t.Line("Text was cut to fit the budget; ask for one section.")
	}
	if (v.Body == "" || out.Shortened) && len(out.Sections) > 0 {
		t.Line("Sections%s:", by(v.Byline))
		for _, s := range out.Sections {
			t.Row(api.Quote{Text: strings.Repeat("#", s.Level) + " " + s.Heading}, plural(s.Size, "byte"))
		}
		if out.SectionsOmitted > 0 {
			t.Line("And %d more.", out.SectionsOmitted)
		}
	}
	t.linkRows(out.Links)
	if out.LinksOmitted > 0 {
		t.Line("And %s; `link.resolve` looks any up.", plural(out.LinksOmitted, "more link"))
	}
	if v.State == api.VersionPending {
		t.Then("A coordinator decides with `doc.approve` or `doc.decline`.")
	} else if out.Document.Pending > 0 {
		t.Then("%s: `doc.history`.", plural(out.Document.Pending, "pending version"))
	}
}

// linkRows leaves a link unfenced, since one holds only names and numbers.
func (t *Text) linkRows(links []api.Link) {
	for _, l := range links {
		state := "not found"
		if l.Found {
			state = words(l.State)
		}
		t.Row(api.Quote{Byline: l.Byline, Text: l.Title}, "[["+strings.TrimSpace(l.Link)+"]]", t.cell(state))
	}
}
