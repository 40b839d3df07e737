package web

import "rota/api"

func init() {
	pages[inSpace+"/documents"] = documentsPage
	pages[inSpace+"/documents/{name}"] = documentPage
	pages[inSpace+"/documents/{name}/history"] = historyPage
	pages[inSpace+"/documents/{name}/compare"] = comparePage
	pages[inSpace+"/findings"] = findingsPage
	after(api.DocPropose, func(v *visit, out api.VersionOut) outcome {
		return outcome{Location: v.at("documents", out.Version.Name)}
	})
}

func documentsPage(v *visit) page {
	return page{Template: "documents", Title: "Documents", Section: "documents", Data: ask(v, api.DocList, v.page())}
}

// documentView is what the pages of one document share.
type documentView struct {
	View, Name string
	Versions   api.List[api.Version]
}

func (d documentView) page(data any) page {
	return page{Template: "document-" + d.View, Title: d.Name, Section: "documents", Data: data}
}

func documentPage(v *visit) page {
	d := documentView{View: "text", Name: v.r.PathValue("name")}
	in := api.DocGetIn{Name: d.Name, Version: v.number("version")}
	d.Versions = peek(v, api.DocHistory, api.DocHistoryIn{Name: d.Name, State: api.VersionPending})
	if _, err := try(v, api.DocGet, api.DocGetIn{Name: d.Name, Reading: api.Reading{Detail: api.Headlines}}); err != nil && in.Version == 0 {
		// None is current yet, so the newest stands in.
		for _, newest := range peek(v, api.DocHistory, api.DocHistoryIn{Name: d.Name, Page: api.Page{Limit: 1}}).Items {
			in.Version = newest.Number
		}
	}
	return d.page(struct {
		documentView
		api.DocGetOut
	}{d, ask(v, api.DocGet, in)})
}

func historyPage(v *visit) page {
	d := documentView{View: "history", Name: v.r.PathValue("name")}
	d.Versions = ask(v, api.DocHistory, api.DocHistoryIn{Name: d.Name, Page: v.page()})
	return d.page(d)
}

func comparePage(v *visit) page {
	d := documentView{View: "compare", Name: v.r.PathValue("name")}
	in := api.DocCompareIn{Name: d.Name, To: v.number("to")}
	if v.query("from") != "" {
		in.From = new(v.number("from"))
	}
	d.Versions = peek(v, api.DocHistory, api.DocHistoryIn{Name: d.Name, Page: api.Page{Limit: 200}})
	out := ask(v, api.DocCompare, in)
	return d.page(struct {
		documentView
		api.DocCompareOut
		Lines []diffLine
	}{d, out, diffLines(out.Diff)})
}
