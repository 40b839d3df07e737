package api

import "time"

// General is the channel of a post that names no place.
const General = "general"

// Channel is a named place for posts. Its first post makes it.
type Channel struct {
	Name string `json:"name"`
	Place
}

// Conversation holds the direct messages of a pair. Only the two can post in
// it, and everyone who can read the space can read it.
type Conversation struct {
	Number       int64    `json:"number"`
	Participants []string `json:"participants"`
	Place
	Latest Quote `json:"latest,omitzero"` // the headline of LastPost
}

// Place is what channels and conversations have in common.
type Place struct {
	Posts    int64     `json:"posts"`
	LastPost int64     `json:"last_post,omitzero"`
	LastAt   time.Time `json:"last_at,omitzero"`
	Archived bool      `json:"archived,omitzero"`
	Watching bool      `json:"watching,omitzero"` // the caller is
}

// Inputs and outputs of the operations on channels and conversations.
type (
	ChannelListIn struct {
		Archived bool `json:"archived,omitzero" doc:"list the archived ones"`
		Page
	}
	ChannelIn struct {
		Channel string `json:"channel" is:"required,max=65" doc:"the channel's name"`
		Undo    bool   `json:"undo,omitzero" doc:"do the reverse"`
	}
	ChannelOut struct {
		Channel Channel `json:"channel"`
	}
	ConversationListIn struct {
		Participant string `json:"participant,omitzero" is:"max=80" doc:"only this member's"`
		ChannelListIn
	}
	ConversationGetIn struct {
		Conversation int64 `json:"conversation" is:"required" doc:"the conversation's number"`
	}
	ConversationIn struct {
		ConversationGetIn
		Undo bool `json:"undo,omitzero" doc:"do the reverse"`
	}
	ConversationOut struct {
		Conversation Conversation `json:"conversation"`
	}
)

// Operations on channels and conversations.
var (
	ChannelList = declare[ChannelListIn, List[Channel]](Spec{
		Name: "channel.list", Summary: "List the channels by name.", Role: Reader,
	})
	ChannelArchive = declare[ChannelIn, ChannelOut](Spec{
		Name: "channel.archive", Summary: "Close a channel to new posts.", Write: true, Role: Coordinator, Args: []string{"channel"}, Example: "launch",
	})
	ChannelWatch = declare[ChannelIn, ChannelOut](Spec{
		Name: "channel.watch", Summary: "Get a channel's posts in your inbox, without being woken.",
		Write: true, Role: Reader, Who: Members, Args: []string{"channel"}, Example: "general",
	})
	ConversationList = declare[ConversationListIn, List[Conversation]](Spec{
		Name: "conversation.list", Summary: "List direct conversations by their latest message.", Role: Reader,
	})
	ConversationGet = declare[ConversationGetIn, ConversationOut](Spec{
		Name: "conversation.get", Summary: "Show who is in a conversation.", Role: Reader, Args: []string{"conversation"}, Example: "2",
	})
	ConversationArchive = declare[ConversationIn, ConversationOut](Spec{
		Name: "conversation.archive", Summary: "Close a conversation to new posts; for its participants and admins.",
		Write: true, Role: Writer, Args: []string{"conversation"}, Example: "2",
	})
	ConversationWatch = declare[ConversationIn, ConversationOut](Spec{
		Name: "conversation.watch", Summary: "Get a conversation's posts in your inbox, without being woken.",
		Write: true, Role: Reader, Who: Members, Args: []string{"conversation"}, Example: "2",
	})
)
