package ask

import (
	"cmp"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/member"
	"rota/internal/core/post"
	"rota/internal/core/tally"
)

const maxRounds = 2

// loadOwed loads an ask that the caller has yet to answer.
func loadOwed(c *core.Call, number int64) (*record, error) {
	a, err := load(c, number)
	switch {
	case err != nil:
		return nil, err
	case a.To != c.Me():
		return nil, api.Errorf(api.Denied, "ask %d was put to %s", a.Number, a.To).WithFix("Leave it to them. `status` shows what you owe.")
	case !a.State.Owed():
		return nil, a.notOpen().WithFix("You owe nothing on it. If it still matters, reply to post %d with `post.send`.", a.Post)
	}
	return a, nil
}

// loadOwn loads an ask that the caller made.
func loadOwn(c *core.Call, number int64) (*record, error) {
	a, err := load(c, number)
	if err == nil && a.Author != c.Me() {
		err = api.Errorf(api.Denied, "ask %d is %s's", a.Number, a.Author).WithFix("Only the asker follows up, cancels or closes.")
	}
	return a, err
}

func (a *record) notOpen() *api.Error {
	return api.Errorf(api.AskNotOpen, "ask %d is %s", a.Number, a.State).With("state", a.State)
}

// say moves the ask on with a reply in its thread, which the other side hears of.
func (a *record) say(c *core.Call, p api.Post, state api.AskState, reason api.Reason) (api.AskOut, error) {
	other := a.To
	if other == c.Me() {
		other = a.Author
	}
	if opening, _ := post.Load(c, a.Post); opening.To != "" {
		p.To = other
	}
	p.ReplyTo, p.Ask = a.Post, a.Number
	d, err := post.Compose(c, p)
	if err != nil {
		return api.AskOut{}, err
	}
	if to := member.StateOf(c, other); to.Role != "" {
		d.Tell(to, reason)
	}
	d.AlsoTell(c, api.ReasonMention, a.BlockedOn)
	inbox.Replied(c, a.LastPost)
	a.enter(c, state, string(reason[len("ask_"):]))
	d.NoReply = ThreadOf(c, a.Thread).Settled
	sent := d.Send(c)
	a.LastPost = sent.Post.Number
	a.save(c)
	return a.answer(c, sent.Recipients), nil
}

// Answer ends a round.
func Answer(c *core.Call, in *api.AskBodyIn) (api.AskOut, error) {
	a, err := loadOwed(c, in.Ask)
	if err != nil {
		return api.AskOut{}, err
	}
	a.AnsweredAt, a.BlockedOn = cmp.Or(a.AnsweredAt, c.Now), ""
	return a.say(c, post.Written(in.PostWords), api.AskAnswered, api.ReasonAskAnswered)
}

// Decline ends an ask with no answer.
func Decline(c *core.Call, in *api.AskReasonIn) (api.AskOut, error) {
	a, err := loadOwed(c, in.Ask)
	if err != nil {
		return api.AskOut{}, err
	}
	a.BlockedOn = ""
	return a.say(c, api.Post{Body: in.Reason}, api.AskDeclined, api.ReasonAskDeclined)
}

// Block says what the answer waits on. The ask still expires.
func Block(c *core.Call, in *api.AskBlockIn) (api.AskOut, error) {
	a, err := loadOwed(c, in.Ask)
	if err != nil {
		return api.AskOut{}, err
	}
	if a.BlockedOn = post.Handle(in.On); a.BlockedOn != "" {
		if _, err := post.Recipient(c, "on", a.BlockedOn); err != nil {
			return api.AskOut{}, err
		}
	}
	return a.say(c, api.Post{Body: cmp.Or(in.Reason, "Blocked.")}, api.AskBlocked, api.ReasonAskBlocked)
}

// Defer parks an ask, which then neither stalls nor expires.
func Defer(c *core.Call, in *api.AskDeferIn) (api.AskOut, error) {
	a, err := loadOwed(c, in.Ask)
	if err != nil {
		return api.AskOut{}, err
	}
	if a.dueAt, a.BlockedOn = (time.Time{}), ""; in.Until != "" {
		if a.dueAt, err = c.When("until", in.Until); err != nil {
			return api.AskOut{}, err
		}
		if !a.dueAt.After(c.Now) {
			return api.AskOut{}, api.Errorf(api.Invalid, "until is not in the future").WithFix("Give a later time, or none.").With("field", "until")
		}
	}
	return a.say(c, api.Post{Body: in.Reason}, api.AskDeferred, api.ReasonAskDeferred)
}

// Followup opens the second and last round.
func Followup(c *core.Call, in *api.AskBodyIn) (api.AskOut, error) {
	a, err := loadOwn(c, in.Ask)
	switch {
	case err != nil:
		return api.AskOut{}, err
	case a.Round >= maxRounds:
		return api.AskOut{}, api.Errorf(api.AskRounds, "ask %d has had its two rounds", a.Number).
			WithFix("Run a check that settles it, or raise a blocker: post a warn, or open a gate.")
	case a.State == api.AskIsOpen:
		return api.AskOut{}, a.notOpen().WithFix("Wait for the answer. To correct the question, use `post.replace` on post %d.", a.Post)
	case a.State != api.AskAnswered && !a.State.Owed():
		return api.AskOut{}, a.notOpen().WithFix("Go on with your fallback, or ask someone else.")
	}
	a.Round, a.BlockedOn = a.Round+1, ""
	return a.say(c, post.Written(in.PostWords), api.AskIsOpen, api.ReasonAskFollowup)
}

// Cancel withdraws an ask.
func Cancel(c *core.Call, in *api.AskReasonIn) (api.AskOut, error) {
	a, err := loadOwn(c, in.Ask)
	switch {
	case err != nil:
		return api.AskOut{}, err
	case !a.State.Owed():
		return api.AskOut{}, a.notOpen().WithFix("Nothing is owed on it. `ask.close` records what came of it.")
	}
	a.cancel(c, in.Reason)
	return a.answer(c, nil), nil
}

func (a *record) cancel(c *core.Call, reason string) {
	a.enter(c, api.AskCancelled, "cancelled", reason)
	a.release(c, api.ReasonAskCancelled, c.Say(reason))
}

// release takes an ask that is no longer owed out of its recipient's inbox,
// and says why without waking it.
func (a *record) release(c *core.Call, reason api.Reason, words api.Quote) {
	stillOwed := func(other *record) bool { return other.Post == a.Post && other.To == a.To && other.State.Owed() }
	if !slices.ContainsFunc(inThread(c, a.Thread), stillOwed) {
		inbox.WithdrawFrom(c, a.To, a.Post)
	}
	inbox.WithdrawFrom(c, a.To, a.LastPost)
	a.tell(c, a.To, api.InboxItem{Reason: reason, Quote: words, Quiet: true})
}

func (a *record) tell(c *core.Call, to string, item api.InboxItem) {
	item.Ask, item.Task = a.Number, a.Task
	inbox.Tell(c, to, item)
}

// Close records what came of an ask. One with no answer is never a success.
func Close(c *core.Call, in *api.AskCloseIn) (api.AskOut, error) {
	a, err := loadOwn(c, in.Ask)
	switch {
	case err != nil:
		return api.AskOut{}, err
	case a.State == api.AskClosed:
		return api.AskOut{}, a.notOpen().WithFix("Its outcome is recorded; `ask.get` shows it.")
	case in.Outcome != "unanswered" && (a.AnsweredAt.IsZero() || a.State == api.AskExpired):
		return api.AskOut{}, api.Errorf(api.AskNotOpen, "ask %d is %s with no answer, so it cannot be closed as %s", a.Number, a.State, in.Outcome).
			WithFix("Close it as unanswered.").With("state", a.State)
	}
	wasOwed := a.State.Owed()
	a.AskOutcome = in.AskOutcome
	a.enter(c, api.AskClosed, "closed", in.Before, in.After, in.Changed, in.Checked)
	tally.AskOutcome(c, in.Outcome)
	if wasOwed {
		a.release(c, api.ReasonAskCancelled, api.Quote{})
	}
	return a.answer(c, nil), nil
}

// expire tells both sides, the asker with its fallback.
func (a *record) expire(c *core.Call) {
	a.enter(c, api.AskExpired, "expired")
	a.release(c, api.ReasonAskExpired, api.Quote{})
	v := views(c, a)[0]
	a.tell(c, a.Author, api.InboxItem{Reason: api.ReasonAskExpired, Quote: api.Quote{Byline: v.Byline, Text: v.Fallback}, ItemDetail: api.ItemDetail{Member: a.To}})
}

func (a *record) reopen(c *core.Call) {
	a.enter(c, api.AskIsOpen, "resumed")
	a.tell(c, a.To, api.InboxItem{Reason: api.ReasonAskResumed, ItemDetail: api.ItemDetail{Subject: core.Subject("post", a.Post)}})
}

// Sweep ends the asks and the deferrals whose time has come.
func Sweep(c *core.Call) {
	for _, a := range find(c, `due_at > 0 AND due_at <= ? ORDER BY due_at, number`, c.Now) {
		if a.State == api.AskDeferred {
			a.reopen(c)
		} else {
			a.expire(c)
		}
	}
	c.DueByEarliest(`SELECT MIN(due_at) FROM asks WHERE space = ? AND due_at > 0`)
}

// Vacate ends the asks of and to a member that can no longer write.
func Vacate(c *core.Call, handle string) {
	for _, a := range find(c, `recipient = ? AND `+owed+` ORDER BY number`, handle) {
		a.expire(c)
	}
	for _, a := range find(c, `asker = ? AND `+owed+` ORDER BY number`, handle) {
		a.cancel(c, "")
	}
}
