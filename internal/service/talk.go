package service

import (
	"cmp"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/ask"
	"rota/internal/core/attachment"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/core/task"
)

func init() {
	handle(api.PostSend, send)
	handle(api.PostGet, getPost)
	handle(api.PostList, post.List)
	handle(api.PostReceipts, func(c *core.Call, in *api.PostsIn) (api.ReceiptsOut, error) {
		return api.ReceiptsOut{Receipts: inbox.Receipts(c, in.Posts...)}, nil
	})
	handle(api.PostReplace, replacePost)
	handle(api.PostRetract, retractPost)
	handle(api.PostHide, hidePost)
	handle(api.ChannelList, post.Channels)
	handle(api.ChannelArchive, post.ArchiveChannel)
	handle(api.ChannelWatch, post.WatchChannel)
	handle(api.ConversationList, post.Conversations)
	handle(api.ConversationGet, post.GetConversation)
	handle(api.ConversationArchive, post.ArchiveConversation)
	handle(api.ConversationWatch, post.WatchConversation)
	handle(api.AttachmentAdd, attachment.Add)
	handle(api.AttachmentGet, attachment.Get)
	onRestore(post.Reindex)
	onStatus(func(c *core.Call, out *api.StatusOut) { out.Dossier, out.Paused = post.Dossier(c), member.Paused(c) })
}

// send also tells the holder of the task in whose thread the post is.
func send(c *core.Call, in *api.PostSendIn) (api.PostSendOut, error) {
	p := post.Written(in.PostWords)
	p.Kind, p.To, p.Channel, p.Task, p.ReplyTo = in.Kind, in.To, in.Channel, in.Task, in.ReplyTo
	for _, item := range in.Items {
		p.Kind, p.Items = cmp.Or(p.Kind, api.PostHandoff), append(p.Items, api.PostItem{To: item.To, Text: item.Text})
	}
	d, err := post.Compose(c, p)
	if err != nil {
		return api.PostSendOut{}, err
	}
	if out, repeated := d.Repeated(c); repeated {
		return out, nil
	}
	if d.Task != 0 {
		t, err := task.Load(c, d.Task)
		if err != nil {
			return api.PostSendOut{}, err
		}
		if d.To == "" {
			d.AlsoTell(c, api.ReasonTaskPost, string(t.Holder))
		}
	}
	if d.Kind == api.PostFinding {
		c.Wake(task.JobsTopic) // it can make the document due
	}
	if len(d.Items) == 0 {
		return withThread(c, d.Send(c), nil)
	}
	out, err := ask.HandOff(c, d)
	return withThread(c, out, err)
}

// withThread says whether the thread of a new post is settled, if it has items.
func withThread(c *core.Call, out api.PostSendOut, err error) (api.PostSendOut, error) {
	if p := out.Post; p.Thread != 0 || len(p.Items) > 0 {
		out.Thread = ask.ThreadOf(c, p.Root())
	}
	return out, err
}

func replacePost(c *core.Call, in *api.PostReplaceIn) (api.PostSendOut, error) {
	out, err := post.Replace(c, in)
	if err == nil {
		ask.Replaced(c, out.Post)
	}
	return withThread(c, out, err)
}

func getPost(c *core.Call, in *api.PostGetIn) (api.PostOut, error) {
	p, err := post.Load(c, in.Post)
	out, err := viewPost(c, p, err)
	out.Shortened = core.Abridge(in.Reading, &out.Post.Title, &out.Post.Body)
	return out, err
}

func viewPost(c *core.Call, p api.Post, err error) (api.PostOut, error) {
	if err != nil {
		return api.PostOut{}, err
	}
	posts := []api.Post{p}
	post.FlagSources(c, posts)
	return api.PostOut{Post: posts[0], Receipts: inbox.Receipts(c, p.Number), Thread: ask.ThreadOf(c, p.Root())}, nil
}

func retractPost(c *core.Call, in *api.PostReasonIn) (api.PostOut, error) {
	p, err := post.Retract(c, in)
	if err == nil {
		ask.Withdrawn(c, p)
	}
	return viewPost(c, p, err)
}

func hidePost(c *core.Call, in *api.PostReasonIn) (api.PostOut, error) {
	p, err := post.Hide(c, in)
	if err == nil {
		ask.Withdrawn(c, p)
		task.EraseResult(c, p)
	}
	return viewPost(c, p, err)
}
