package service

import (
	"rota/api"
	"rota/internal/core/attachment"
	"rota/internal/core/inbox"
	"rota/internal/core/post"
)

func init() {
	handle(api.PostGet, post.Get)
	handle(api.InboxList, inbox.List)
	handle(api.AttachmentAdd, attachment.Add)
	handle(api.AttachmentGet, attachment.Get)
}
