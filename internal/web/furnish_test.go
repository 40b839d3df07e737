package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
	"rota/internal/server"
	"rota/internal/web"
)

func allowLoopback(c *server.Config) { c.WebhookAllow = []string{"127.0.0.0/8"} }

// receiver is a webhook's other end, which is given its secret once that exists.
type receiver struct {
	*httptest.Server
	secret atomic.Value
	wakes  atomic.Int64
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.secret.Store("")
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		client.WebhookHandler(r.secret.Load().(string), func(api.Wake) { r.wakes.Add(1) }).ServeHTTP(w, req)
	}))
	t.Cleanup(r.Close)
	return r
}

// furnish gives the space something of every kind, with text in each field that
// a member can write, and returns an address for each page.
func furnish(t *testing.T, team *Team, text string) []string {
	owner, builder, tester := team.Owner, team.Agent("builder", api.Writer), team.Agent("tester", api.Writer)
	list, short := []string{text}, text[:min(len(text), 60)]
	Do(owner, api.SpaceChange, api.SpaceChangeIn{Title: &text, Visibility: api.Public, JoinPolicy: api.JoinByRequest})
	team.Set(api.Settings{Budget: &text, Confirmations: new(2)})
	for _, after := range [][]api.TaskRef{nil, nil, {"1", "2"}, nil, nil, nil} {
		Do(owner, api.TaskAdd, api.NewTask{Title: text, Body: text, Criteria: list, Tags: []string{short}, After: after})
	}
	Do(owner, api.TaskChange, api.TaskChangeIn{Task: 1, Revision: 1, Reason: text, Body: new(text + "\n\nMore"), Paths: []string{"a/<b>.go"}})
	builder.Take(1)
	Do(builder, api.TaskProgress, api.TaskProgressIn{Task: 1, Note: text})
	log := Do(builder, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte(text)}).Attachment.SHA256
	done := api.TaskDoneIn{Task: 1, Result: text, Verified: list, Assumed: list, Evidence: []string{"sha256:" + log}, Checkout: api.Checkout{Branch: short, Diff: log}}
	Do(builder, api.TaskDone, done)
	Do(tester, api.TaskReject, api.TaskRejectIn{Task: 1, Reason: text})
	Do(builder, api.TaskDone, done)
	Do(tester, api.TaskConfirm, api.TaskConfirmIn{Task: 1, Note: text})
	builder.Take(2)
	Do(owner, api.TaskDefer, api.TaskDeferIn{Task: 4, Reason: text})
	Do(owner, api.TaskRetire, api.TaskRetireIn{Task: 5, Reason: text})
	Do(owner, api.TaskDelete, api.TaskReasonIn{Task: 6, Reason: text})

	Do(owner, api.GateOpen, api.GateOpenIn{Title: text, Body: text, Kind: api.Approval, Task: 3})
	Do(owner, api.GrantIssue, api.GrantIssueIn{To: "builder", Gate: 1, Action: text})
	Do(builder, api.GateOpen, api.GateOpenIn{Title: text})
	Do(builder, api.GateClear, api.GateClearIn{Gate: 2, Note: text, Evidence: []string{"post:1"}})

	Do(owner, api.DocPropose, api.DocProposeIn{Body: text + "\n\nSee [[task:1]] and [[1]].\n\n| a | b |\n|--|--:|\n| 1 | 2 |\n\n- [ ] open\n", Summary: text})
	Do(builder, api.DocPropose, api.DocProposeIn{Base: 1, Body: "# " + text, Summary: text})
	Do(owner, api.DocDecline, api.DocDecideIn{Version: 2, Reason: text})
	Do(builder, api.DocPropose, api.DocProposeIn{Base: 1, Body: text, Summary: text})
	Do(builder, api.DocPropose, api.DocProposeIn{Name: "notes.md", Body: text})

	words := api.PostWords{Body: text, Title: text, Verified: list, Assumed: list, Fingerprints: []string{short}, Attachments: []string{log}}
	source := Do(builder, api.PostSend, api.PostSendIn{PostWords: words}).Post.Number
	words.Sources, words.Confidence = []int64{source}, "high"
	Do(tester, api.PostSend, api.PostSendIn{PostWords: words, Kind: api.PostFinding, Task: 1})
	Do(builder, api.PostRetract, api.PostReasonIn{PostIn: api.PostIn{Post: source}, Reason: text})
	Do(builder, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: text}, To: "tester", Items: []api.NewItem{{Text: text}}})
	ask := Do(builder, api.AskOpen, api.AskOpenIn{To: owner.Handle, Question: text, AskBrief: api.AskBrief{Tried: text, Needs: text, Blocks: text, Fallback: text}}).Ask
	Do(owner, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: text}, ReplyTo: source})

	Do(owner, api.ContactSet, api.ContactSetIn{ContactIn: api.ContactIn{Name: "NPM_TOKEN"}, Handle: "builder", Note: text})
	Do(owner, api.StewardAdd, api.MemberIn{Handle: "tester"})
	Do(owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Agent})
	Do(team.Person("newcomer", ""), api.SpaceJoin, api.SpaceJoinIn{Note: text})
	Do(owner, api.MemberBlock, api.BlockIn{Handle: team.Person("spammer", "").Handle, Reason: text})

	r := newReceiver(t)
	r.secret.Store(Do(owner, api.WebhookCreate, api.WebhookCreateIn{URL: r.URL + "/?<b>"}).Secret)
	Do(owner, api.WebhookVerify, api.WebhookIn{Webhook: 1})
	Do(owner, api.SubscriptionCreate, api.SubscriptionCreateIn{WebhookIn: api.WebhookIn{Webhook: 1}, Scope: api.ScopeInbox})
	resident := team.Agent("resident", api.Writer)
	terms := api.DefaultRunnerTerms()
	terms.Runtime = "command"
	runner := api.RunnerIn{Runner: Do(resident, api.RunnerStart, api.RunnerStartIn{RunnerTerms: terms}).Runner.ID}
	Do(owner, api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: text}, To: "resident"})
	run := api.RunIn{Run: Do(resident, api.RunStart, api.RunStartIn{RunnerIn: runner}).Run.Number}
	Do(resident, api.RunFinish, api.RunFinishIn{RunIn: run, Outcome: api.RunOK, Usage: api.Usage{InputTokens: new(1200), CostUSD: new(0.25)}})
	Do(tester, api.PathReserve, api.PathReserveIn{Paths: []string{"b/<img id=planted>"}})
	owner.StartSession("one")
	team.Advance(45 * time.Minute)

	addresses := []string{"/", "/signin", "/spaces"}
	for _, page := range []string{
		"", "/tasks", "/tasks/list", "/tasks/graph", "/tasks/1", "/tasks/3", "/tasks/6", "/gates", "/gates/1", "/gates/2",
		"/messages", "/conversations", "/conversations/1", "/channels", "/channels/general", fmt.Sprint("/posts/", source), fmt.Sprint("/asks/", ask.Number),
		"/documents", "/documents/main", "/documents/main/history", "/documents/main/compare", "/findings",
		"/members", "/settings", "/insights", "/journal", "/search?q=marker", "/subscriptions", "/subscriptions/1",
	} {
		addresses = append(addresses, space+page)
	}
	for _, pattern := range web.Addresses() {
		form := regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), "[^/]+") + `(\?|$)`)
		if !slices.ContainsFunc(addresses, form.MatchString) {
			t.Fatalf("no address stands for the page %s", pattern)
		}
	}
	return addresses
}
