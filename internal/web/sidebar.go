package web

import "rota/api"

// sidebar is what every page of a space shows besides itself.
type sidebar struct {
	Attention attention
	Channels  []string
}

func loadSidebar(v *visit) *sidebar {
	const mostChannels = 8
	s := &sidebar{Attention: glance(v)}
	channels, _ := try(v, api.ChannelList, api.ChannelListIn{Page: api.Page{Limit: mostChannels}})
	for _, channel := range channels.Items {
		s.Channels = append(s.Channels, channel.Name)
	}
	return s
}
