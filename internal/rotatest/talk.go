package rotatest

import (
	"time"

	"rota/api"
)

// Words are a post's words with only a body.
func Words(body string) api.PostWords { return api.PostWords{Body: body} }

// Send sends a direct message or, with no recipient, posts in the default channel.
func (m *Member) Send(to, body string) api.PostSendOut {
	m.team.Helper()
	return Do(m, api.PostSend, api.PostSendIn{To: to, PostWords: Words(body)})
}

// Reply answers a post.
func (m *Member) Reply(post int64, body string) api.PostSendOut {
	m.team.Helper()
	return Do(m, api.PostSend, api.PostSendIn{ReplyTo: post, PostWords: Words(body)})
}

// Inbox lists the member's unacknowledged items, and changes nothing.
func (m *Member) Inbox() []api.InboxItem {
	m.team.Helper()
	return Do(m, api.InboxList, api.InboxListIn{}).Items
}

// ReadMail marks the member's items delivered.
func (m *Member) ReadMail() api.Mail {
	m.team.Helper()
	return Do(m, api.InboxRead, api.InboxReadIn{})
}

// Woken reports whether a waiter of the member's would end now for mail, and if so reads the mail.
func (m *Member) Woken() bool {
	m.team.Helper()
	woken := Do(m, api.InboxWait, api.InboxWaitIn{}).Outcome == api.WaitMail
	if woken {
		m.ReadMail()
	}
	return woken
}

// StartWaiter returns once the member shows as waiting. The channel gets the end of the wait.
func (m *Member) StartWaiter(in api.InboxWaitIn) <-chan api.WaitOut {
	m.team.Helper()
	in.Waiter, in.Stay = in.Name(), true
	ended := make(chan api.WaitOut, 1)
	if out := Do(m, api.InboxWait, in); out.Outcome != api.WaitTimeout {
		ended <- out
		return ended
	}
	in.Wait, in.Stay = api.Duration(2*time.Minute), false
	go func() {
		out, _ := Try(m, api.InboxWait, in) // a failure shows as an empty outcome
		ended <- out
	}()
	return ended
}

// Attention lists the kinds of the items that need attention.
func (team *Team) Attention() (kinds []api.AttentionKind) {
	team.Helper()
	for _, item := range Do(team.Owner, api.SpaceAttention, api.Page{}).Items {
		kinds = append(kinds, item.Kind)
	}
	return kinds
}
