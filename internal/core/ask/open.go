package ask

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/evidence"
	"rota/internal/core/member"
	"rota/internal/core/post"
)

// draft checks a new ask by the caller, and numbers it.
func draft(c *core.Call, to *member.State, question string, task int64, lifetime api.Duration) (*record, error) {
	if !to.Role.AtLeast(api.Writer) {
		return nil, api.Errorf(api.Denied, "%s is a %s, and cannot answer", to.Handle, to.Role).WithFix("Ask a member who can write; `member.list` shows them.")
	}
	sum := sha256.Sum256(fmt.Append(nil, task, strings.Fields(strings.ToLower(question))))
	a := &record{
		Ask:      api.Ask{Byline: c.Caller.Byline(), To: to.Handle, Task: task, ChosenBy: c.Caller.Kind, Round: 1, OpenedAt: c.Now},
		lifetime: time.Duration(cmp.Or(lifetime, *c.Settings().AskTTL)), sameness: fmt.Sprintf("%x", sum[:16]),
	}
	for _, same := range find(c, `recipient = ? AND `+owed+` AND asker = ? AND sameness = ? LIMIT 1`, a.To, c.Me(), a.sameness) {
		return nil, api.Errorf(api.AskDuplicate, "you have asked %s this already: ask %d is %s", a.To, same.Number, same.State).
			WithFix("Go on with other work; the answer comes to your inbox. `ask.cancel` withdraws it.").With("ask", same.Number)
	}
	a.Number = c.NextNumber("asks")
	return a, nil
}

func (a *record) open(c *core.Call, p api.Post) {
	a.Post, a.Thread = p.Number, p.Root()
	a.enter(c, api.AskIsOpen, "opened")
}

// Open posts a question in the pair's conversation. It never assigns a task.
func Open(c *core.Call, in *api.AskOpenIn) (api.AskOut, error) {
	brief := in.AskBrief
	if evidence.IsCommit(brief.Baseline) {
		brief.Baseline = "commit:" + brief.Baseline
	}
	if brief.Baseline != "" {
		if err := evidence.Resolve(c, []string{brief.Baseline}); err != nil {
			return api.AskOut{}, api.Errorf(api.CodeOf(err), "the baseline %.80q does not name one exact revision that exists", brief.Baseline).
				WithFix("Give one such as commit:SHA, task:N@REVISION, doc:NAME@VERSION or post:N.").With("field", "baseline")
		}
	}
	d, err := post.Compose(c, api.Post{Kind: api.PostQuestion, To: in.To, Task: in.Task, Body: in.Question, PostParts: api.PostParts{Brief: brief}})
	if err != nil {
		return api.AskOut{}, err
	}
	to := member.StateOf(c, d.To)
	a, err := draft(c, to, in.Question, in.Task, in.ExpiresIn)
	if err != nil {
		return api.AskOut{}, err
	}
	a.ChosenBy, d.Ask = cmp.Or(in.ChosenBy, a.ChosenBy), a.Number
	d.Tell(to, api.ReasonAsk)
	sent := d.Send(c)
	a.open(c, sent.Post)
	return a.answer(c, sent.Recipients), nil
}

// HandOff sends a post whose items each become an ask.
func HandOff(c *core.Call, d *post.Draft) (api.PostSendOut, error) {
	asks := make([]*record, len(d.Items))
	for i := range d.Items {
		item, field := &d.Items[i], fmt.Sprintf("items[%d].to", i)
		if item.To = cmp.Or(post.Handle(item.To), d.To); item.To == "" {
			return api.PostSendOut{}, api.Errorf(api.Invalid, "%s is required", field).WithFix("Name who owes the item, or give the post a recipient.").With("field", field)
		}
		to, err := post.Recipient(c, field, item.To)
		if err == nil && d.To != "" {
			err = post.MayMessage(c, to) // its answer will be a direct message
		}
		if err == nil {
			asks[i], err = draft(c, to, item.Text, d.Task, 0)
		}
		if err != nil {
			return api.PostSendOut{}, err
		}
		item.Ask = asks[i].Number
		d.Tell(to, api.ReasonHandoff)
	}
	sent := d.Send(c)
	for _, a := range asks {
		a.open(c, sent.Post)
	}
	return sent, nil
}
