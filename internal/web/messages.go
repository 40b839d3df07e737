package web

import (
	"slices"
	"strings"

	"rota/api"
)

func init() {
	pages[inSpace+"/messages"] = feedPage
	pages[inSpace+"/conversations"] = conversationsPage
	pages[inSpace+"/conversations/{conversation}"] = conversationPage
	pages[inSpace+"/channels"] = channelsPage
	pages[inSpace+"/channels/{channel}"] = channelPage
	after(api.PostSend, func(v *visit, out api.PostSendOut) outcome {
		if p := out.Post; p.Channel != "" && p.ReplyTo == 0 {
			return outcome{Location: v.at("channels", p.Channel)}
		}
		return outcome{}
	})
}

// directViews is what the feed and the list of conversations share.
type directViews struct {
	View    string
	Unknown *api.Error // the filter names nobody
}

// keepPage shows a mistyped participant under its filter, where it can be mended.
func (d *directViews) keepPage(v *visit) {
	if v.refusal != nil && v.refusal.Code == api.NotFound && v.query("participant") != "" && !isTwin(v.r) {
		d.Unknown, v.refusal = v.refusal, nil
	}
}

func feedPage(v *visit) page {
	d := directViews{View: "feed"}
	list := ask(v, api.PostList, api.PostListIn{Direct: true, Participant: v.query("participant"), Page: v.page()})
	d.keepPage(v)
	return page{Template: "feed", Title: "Direct Messages", Section: "messages", Data: struct {
		directViews
		transcript
	}{d, transcript{list, viewPosts(v, list.Items, true)}}}
}

func placesIn(v *visit) api.ChannelListIn {
	return api.ChannelListIn{Archived: v.query("archived") != "", Page: v.page()}
}

func conversationsPage(v *visit) page {
	d := directViews{View: "conversations"}
	list := ask(v, api.ConversationList, api.ConversationListIn{Participant: v.query("participant"), ChannelListIn: placesIn(v)})
	d.keepPage(v)
	return page{Template: "conversations", Title: "Conversations", Section: "messages", Data: struct {
		directViews
		List api.List[api.Conversation]
	}{d, list}}
}

func conversationPage(v *visit) page {
	c := ask(v, api.ConversationGet, api.ConversationGetIn{Conversation: v.number("conversation")}).Conversation
	var other string // set only for a participant
	if i := slices.Index(c.Participants, v.Me.Handle); i >= 0 {
		other = c.Participants[len(c.Participants)-1-i]
	}
	return page{Template: "conversation", Title: strings.Join(c.Participants, " and "), Section: "messages", Data: struct {
		transcript
		Conversation api.Conversation
		Other        string
	}{transcriptOf(v, api.PostListIn{Conversation: c.Number}), c, other}}
}

func channelsPage(v *visit) page {
	return page{Template: "channels", Title: "Channels", Section: "channels", Data: ask(v, api.ChannelList, placesIn(v))}
}

func channelPage(v *visit) page {
	channel := findChannel(v, v.r.PathValue("channel"))
	return page{Template: "channel", Title: "#" + channel.Name, Section: "#" + channel.Name, Data: struct {
		transcript
		Channel api.Channel
	}{transcriptOf(v, api.PostListIn{Channel: channel.Name}), channel}}
}

// findChannel also describes one that its first post has yet to make.
func findChannel(v *visit, name string) api.Channel {
	for _, archived := range []bool{false, true} {
		for in, more := (api.ChannelListIn{Archived: archived, Page: all}), true; more; {
			list := peek(v, api.ChannelList, in)
			if i := slices.IndexFunc(list.Items, func(c api.Channel) bool { return c.Name == name }); i >= 0 {
				return list.Items[i]
			}
			in.After, more = api.Cursor(list.Cursor), list.More
		}
	}
	return api.Channel{Name: name}
}
