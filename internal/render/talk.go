package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"rota/api"
)

func init() {
	show(api.PostGet, func(t *Text, out api.PostOut) {
		p := out.Post
		t.Quote(fmt.Sprintf("Post %d, a %s of %s", p.Number, p.Kind, t.when(p.At)), api.Quote{Byline: p.Byline, Text: strings.TrimSpace(p.Title + "\n" + p.Body)})
		t.Items("Verified", p.Verified)
		t.Items("Assumed", p.Assumed)
	})
	show(api.InboxList, func(t *Text, page api.List[api.InboxItem]) {
		list(t, page, "items", func(i api.InboxItem) { t.Row(i.Quote, fmt.Sprint(i.ID), words(i.Reason), number(i.Task)) })
	})
	show(api.AttachmentAdd, func(t *Text, out api.AttachmentOut) { t.Line("sha256:%s", out.Attachment.SHA256) })
	show(api.AttachmentGet, func(t *Text, out api.AttachmentOut) {
		a := out.Attachment
		if !utf8.Valid(a.Content) {
			t.Line("The attachment is %s that are not text. Read it as JSON, in base64.", plural(a.Size, "byte"))
			return
		}
		t.Quote("Attachment of "+plural(a.Size, "byte"), api.Quote{Byline: a.Byline, Text: string(a.Content)})
	})
	show(api.Search, func(t *Text, page api.List[api.Hit]) {
		list(t, page, "matches", func(h api.Hit) {
			t.Row(api.Quote{Byline: h.Byline, Text: h.Title}, h.Kind, fmt.Sprint(h.Number), h.State)
		})
	})
}
