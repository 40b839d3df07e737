package service

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/attachment"
	"rota/internal/core/doc"
	"rota/internal/core/link"
	"rota/internal/core/upkeep"
)

func init() {
	handle(api.DocPropose, upkeep.Propose)
	handle(api.DocApprove, upkeep.Approve)
	handle(api.DocDecline, upkeep.Decline)
	handle(api.DocErase, eraseVersion)
	handle(api.DocGet, getDocument)
	handle(api.DocList, doc.List)
	handle(api.DocHistory, doc.History)
	handle(api.DocCompare, doc.Compare)
	handle(api.LinkResolve, link.ResolveGiven)
	handle(api.AttachmentErase, attachment.EraseAny)
	onRestore(doc.Reindex)
}

// eraseVersion first declines a pending version, which nobody could now judge.
func eraseVersion(c *core.Call, in *api.DocEraseIn) (api.VersionOut, error) {
	if v, _ := doc.Find(c, in.Name, in.Version); v.State == api.VersionPending {
		if _, err := upkeep.Decline(c, &api.DocDecideIn{Name: in.Name, Version: in.Version}); err != nil {
			return api.VersionOut{}, err
		}
	}
	return doc.Erase(c, in)
}

func getDocument(c *core.Call, in *api.DocGetIn) (api.DocGetOut, error) {
	out, links, err := doc.Get(c, in)
	out.Links, out.LinksOmitted = link.Resolve(c, links)
	return out, err
}
