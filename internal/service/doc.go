package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/doc"
	"rota/internal/core/link"
	"rota/internal/core/upkeep"
)

func init() {
	handle(api.DocPropose, upkeep.Propose)
	handle(api.DocApprove, upkeep.Approve)
	handle(api.DocDecline, upkeep.Decline)
	handle(api.DocGet, getDocument)
	handle(api.DocList, doc.List)
	handle(api.DocHistory, doc.History)
	handle(api.DocCompare, doc.Compare)
	handle(api.LinkResolve, link.ResolveGiven)
	onRestore(doc.Reindex)
}

func getDocument(c *core.Call, in *api.DocGetIn) (api.DocGetOut, error) {
	out, links, err := doc.Get(c, in)
	out.Links, out.LinksOmitted = link.Resolve(c, links)
	return out, err
}
