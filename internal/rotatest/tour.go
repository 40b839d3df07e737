package rotatest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"rota/api"
	"rota/client"
	"rota/internal/input"
	"rota/internal/local"
)

// Tour makes a call that succeeds of every operation, in a space that has had a
// History. What it aims at is drawn at random. It can be repeated, and needs a
// server that allows webhooks to loopback.
type Tour struct {
	History
	OwnerToken, Space string
	Via               api.Transport
	// Pairs has each read made with every two of its fields too, not only with each one.
	Pairs bool

	owner, veteran, doer, checker actor
	name                          string         // new with each round
	totals                        map[string]int // by the field that numbers such things
	made                          Args           // by the field that names such things
	called                        map[string]bool
}

// Round makes the calls, and fails if that left out an operation. It spares
// server.stop, and archives another space, so that this one keeps its claims.
func (t *Tour) Round() error {
	t.name, t.made, t.called = strconv.FormatUint(rand.Uint64(), 36), Args{}, map[string]bool{"server.stop": true}
	t.owner = actor{api.Credentials{Token: t.OwnerToken}, t.Space, func(ctx context.Context, req api.Request) (api.Reply, error) {
		reply, err := t.Via(ctx, req)
		t.called[req.Operation] = t.called[req.Operation] || err == nil
		return reply, err
	}}
	t.veteran = t.owner.as(agentName(0))
	err := perform(func() {
		t.totals = map[string]int{}
		for _, thing := range []string{"task", "post", "ask", "gate", "conversation", "run", "event"} {
			t.totals[thing] = t.owner.do(thing+".list", "limit", 1).count("total")
		}
		t.doer, t.checker = t.newMember("agent", "doer"), t.newMember("agent", "checker")
		stop := t.subscribe()
		defer stop()
		for _, part := range []func(){t.work, t.talk, t.ask, t.write, t.decide, t.reside, t.read, t.administer} {
			part()
		}
	})
	for _, op := range api.Operations() {
		if err == nil && !t.called[op.Name] {
			err = fmt.Errorf("no call of %s succeeded: add one to rotatest.Tour", op.Name)
		}
	}
	return err
}

func (t *Tour) handle(role string) string { return role + "-" + t.name }

func (t *Tour) newMember(kind, role string) actor {
	token := t.owner.do(kind+".create", "handle", t.handle(role)).at("token")
	t.owner.do("member.add", "handle", t.handle(role))
	return t.owner.holding(token)
}

// Some is a number or a name from the space, for a field of that name; nil for any other.
func (t *Tour) Some(name string) any {
	switch name {
	case "task", "post", "ask", "gate", "conversation", "run":
		return 1 + rand.N(t.totals[name])
	case "thread", "posts":
		return t.Some("post")
	case "links":
		return fmt.Sprint("task:", t.Some("task"))
	case "handle", "to", "from", "holder", "participant", "author", "agent":
		return agentName(rand.N(t.Agents))
	case "tag":
		return someTag()
	case "channel":
		return someChannel()
	case "fingerprint":
		return someMark()
	case "q":
		return Prose(1 + rand.N(3))
	}
	return Args{"name": api.MainDocument, "section": "State", "budget": 2000, "limit": 200, "period": "30d", "version": 1}[name]
}

// read makes every read that needs no more than the space holds, with each of
// its fields. Some mixtures are refused, which is no fault.
func (t *Tour) read() {
	for _, op := range slices.DeleteFunc(api.Operations(), func(op *api.Spec) bool { return op.Write }) {
		var names []string
		for _, f := range input.Fields(op.In) {
			if !f.Required && f.Name != "wait" {
				names = append(names, f.Name)
			}
		}
		mixtures := [][]string{nil}
		for i, name := range names {
			mixtures = append(mixtures, []string{name})
			for _, other := range names[:i] {
				if t.Pairs {
					mixtures = append(mixtures, []string{name, other})
				}
			}
		}
		for _, given := range mixtures {
			in := maker{rand.IntN, func(f input.Field, _ int) bool { return slices.Contains(given, f.Name) || f.Name == "q" }, func(f input.Field) any {
				switch {
				case f.Name == "after":
					return fmt.Sprint(rand.N(max(1, t.totals[strings.TrimSuffix(op.Name, ".list")])))
				case t.made[f.Name] != nil:
					return t.made[f.Name]
				case f.Enum != nil, f.Kind == input.Integer && (f.Name == "to" || f.Name == "from"):
					return nil
				}
				return t.Some(f.Name)
			}}.input(op.In)
			_, _ = t.owner.send(op.Name, in)
			if given == nil {
				_, _ = t.veteran.send(op.Name, in)
			}
		}
	}
}

func (t *Tour) newTask(pairs ...any) any {
	return t.owner.do("task.add", append(pairs, "title", Prose(6), "body", Prose(25), "tags", []string{someTag()})...).at("task.number")
}

func (t *Tour) work() {
	owner, doer, checker := t.owner, t.doer, t.checker
	for _, filter := range [][]any{nil, {"job", "work"}, {"job", "work", "tag", someTag()}} {
		if job := doer.do("next", filter...); job.at("task.holder") != nil {
			doer.do("task.release", "task", job.at("task.number"), "reason", Prose(6))
		}
	}
	task := t.newTask("paths", []string{t.name + "/**"})
	follower := t.newTask("after", []any{task})
	owner.do("task.change", "task", task, "revision", 1, "reason", Prose(6), "body", Prose(25))
	owner.do("task.defer", "task", task, "reason", Prose(6))
	owner.do("task.resume", "task", task)
	doer.do("next", "task", task)
	doer.do("task.release", "task", task, "reason", Prose(6))
	doer.do("next", "task", task)
	doer.do("task.progress", "task", task, "note", Prose(15))
	doer.do("path.reserve", "paths", []string{"docs/" + t.name})
	checker.do("path.check", "files", []string{"docs/" + t.name, "README.md"})
	doer.do("path.release")
	doer.do("task.handoff", "task", task, "to", t.veteran.As)
	rejected := doer.do("task.done", "task", task, "result", Prose(25)).at("task.result.post")
	checker.do("task.reject", "task", task, "reason", Prose(12))
	doer.do("task.done", "task", task, "result", Prose(25), "evidence", []string{"commit:" + someCommit()})
	t.veteran.do("task.pass", "task", task)
	checker.do("task.confirm", "task", task, "note", Prose(6))
	owner.do("post.hide", "post", rejected, "reason", Prose(6))
	owner.do("task.retire", "task", follower, "reason", Prose(6), "replacements", []Args{{"title": Prose(6)}})
	owner.do("task.delete", "task", t.newTask(), "reason", Prose(6))
	owner.do("task.plan", "tasks", []Args{{"key": "a", "title": Prose(6)}, {"title": Prose(6), "after": []string{"a"}}})
	owner.do("task.import", "content", fmt.Sprintf(`{"id":%q,"title":%q}`, t.name, Prose(6)))
}

func (t *Tour) talk() {
	owner, doer, veteran := t.owner, t.doer, t.veteran
	t.made["sha256"] = doer.do("attachment.add", "content", []byte(Prose(500))).at("attachment.sha256")
	doer.do("post.send", "body", Prose(25), "task", t.Some("task"), "attachments", []any{t.made["sha256"]})
	doer.do("post.send", "body", Prose(25), "channel", t.name)
	for _, undo := range []bool{false, true} {
		doer.do("channel.watch", "channel", t.name, "undo", undo)
		owner.do("channel.archive", "channel", t.name, "undo", undo)
	}
	direct := doer.do("post.send", "body", Prose(25), "to", veteran.As)
	veteran.do("post.send", "body", Prose(25), "reply_to", direct.at("post.number"))
	doer.do("post.retract", "post", doer.do("post.replace", "post", direct.at("post.number"), "body", Prose(25)).at("post.number"))
	for _, undo := range []bool{false, true} {
		t.checker.do("conversation.watch", "conversation", direct.at("post.conversation"), "undo", undo)
		doer.do("conversation.archive", "conversation", direct.at("post.conversation"), "undo", undo)
	}
	owner.do("post.hide", "post", t.Some("post"))

	doer.do("post.send", "body", Prose(25), "to", veteran.As)
	veteran.do("inbox.wait")
	ids := veteran.do("inbox.lease").all("id")
	veteran.do("inbox.confirm", "ids", ids)
	veteran.do("inbox.ack", "ids", ids)
	veteran.do("inbox.read")
}

func (t *Tour) ask() {
	open := func() any {
		return t.doer.do("ask.open", "to", t.veteran.As, "question", Prose(20), "task", t.Some("task")).at("ask.number")
	}
	ask := open()
	t.veteran.do("ask.block", "ask", ask, "reason", Prose(6))
	t.veteran.do("ask.defer", "ask", ask, "reason", Prose(6))
	t.veteran.do("ask.answer", "ask", ask, "body", Prose(25))
	t.doer.do("ask.followup", "ask", ask, "body", Prose(12))
	t.veteran.do("ask.decline", "ask", ask)
	t.doer.do("ask.close", "ask", ask, "outcome", "unanswered")
	t.doer.do("ask.cancel", "ask", open())
}

func (t *Tour) write() {
	for _, decision := range []string{"doc.decline", "doc.approve"} {
		base := t.doer.do("doc.get", "detail", "headlines").at("version.number")
		version := t.doer.do("doc.propose", "base", base, "section", "Open questions", "body", "# Open questions\n"+Prose(500)).at("version.number")
		t.owner.do(decision, "version", version)
	}
	t.owner.do("doc.erase", "version", t.doer.do("doc.propose", "name", "notes", "body", Prose(500)).at("version.number"), "name", "notes", "reason", Prose(6))
	t.owner.do("attachment.erase", "sha256", t.doer.do("attachment.add", "content", []byte(Prose(500))).at("attachment.sha256"))
}

func (t *Tour) decide() {
	owner, live := t.owner, t.checker
	handle := t.handle("checker")
	live.Session = api.SessionRef{Harness: "codex", ID: t.name, Machine: local.Machine(), Use: api.SessionOpen}.String()
	for _, moment := range []string{"start", "after_tool"} {
		live.do("session.report", "moment", moment, "receives", true, "bound", true)
	}
	live.do("session.peek", "moment", "before_tool", "edits", []string{"README.md"})
	live.do("session.beat", "bound", true)
	live.do("session.wait")
	owner.do("session.set", "handle", handle, "inbound", "hold")

	gate := t.doer.do("gate.open", "title", Prose(6), "kind", "approval").at("gate.number")
	t.newTask("gates", []any{gate})
	t.doer.do("gate.check", "gate", gate)
	grant := owner.do("grant.issue", "to", handle, "gate", gate, "action", Prose(4)).at("grant.number")
	owner.do("gate.clear", "gate", gate)
	notice := t.doer.do("notice.send", "to", handle, "event", "GATE_CLEARED", "work", fmt.Sprint("gate:", gate), "verify", "The "+Prose(4)).at("notice.id")
	owner.do("notice.release", "notice", notice)
	live.do("notice.verify", "notice", notice)
	live.do("gate.verify", "gate", gate)
	owner.do("grant.revoke", "grant", grant)
	owner.do("gate.refuse", "gate", t.doer.do("gate.open", "title", Prose(6), "kind", "approval").at("gate.number"), "reason", Prose(6))
	live.do("session.report", "moment", "end")
	t.made["notice"] = notice

	owner.do("forge.connect")
	t.doer.do("push.wait", "branch", "main")
	t.doer.do("push.ack", "branch", "main", "push", owner.do("push.report", "branch", "main", "after", someCommit()).at("push.number"))
	owner.do("forge.disconnect")
}

func (t *Tour) reside() {
	resident := t.doer
	resident.do("runner.token", "for", t.Space)
	runner := startRunner(resident)
	t.owner.do("post.send", "to", t.handle("doer"), "body", Prose(25))
	run := resident.do("run.start", "runner", runner).at("run.number")
	resident.do("runner.beat", "runner", runner, "run", run)
	resident.do("run.finish", "run", run, "outcome", "ok", "output_tokens", 1200)
	resident.do("runner.stop", "runner", runner)
}

// subscribe has a receiver hear of the round. stop ends that, but leaves one subscription to look at.
func (t *Tour) subscribe() (stop func()) {
	var secret atomic.Value
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client.WebhookHandler(secret.Load().(string), func(api.Wake) {}).ServeHTTP(w, r)
	}))
	created := t.owner.do("webhook.create", "url", receiver.URL)
	secret.Store(created.at("secret"))
	webhook := created.at("webhook.number")
	t.owner.do("webhook.verify", "webhook", webhook)
	t.owner.do("webhook.rotate", "webhook", webhook)
	subscription := t.owner.do("subscription.create", "webhook", webhook, "scope", "space").at("subscription.number")
	for _, step := range []string{"activate", "pause", "resume"} {
		t.owner.do("subscription."+step, "subscription", subscription)
	}
	t.made["subscription"] = subscription
	return func() {
		defer receiver.Close()
		t.owner.do("subscription.delete", "subscription", t.owner.do("subscription.create", "webhook", webhook, "scope", "inbox").at("subscription.number"))
		t.owner.do("webhook.delete", "webhook", webhook)
	}
}

// Made is the round's own attachment, notice or subscription, by the field that names it.
func (t *Tour) Made() Args { return maps.Clone(t.made) }

func (t *Tour) administer() {
	owner, deputy, name := t.owner, t.newMember("person", "deputy"), t.handle("deputy")
	owner.do("space.set", "budget", Prose(4))
	owner.do("space.change", "title", Prose(4), "visibility", "public", "join_policy", "request")
	owner.do("space.pause")
	owner.do("space.resume")
	owner.do("steward.add", "handle", name)
	owner.do("steward.remove", "handle", name)
	owner.do("contact.set", "name", "NPM_TOKEN", "handle", name)
	owner.do("contact.remove", "name", "NPM_TOKEN")
	owner.do("token.revoke", "id", owner.do("token.create", "label", t.name).at("token_id"))

	link, _ := url.Parse(deputy.do("browser.link").at("url").(string))
	owner.holding(deputy.do("browser.signin", "code", link.Query().Get("code")).at("token")).do("browser.signout")

	deputy.do("space.leave")
	deputy.do("space.join", "note", Prose(6))
	owner.do("request.decline", "handle", name)
	deputy.do("space.join")
	owner.do("request.approve", "handle", name)
	owner.do("space.change", "visibility", "private", "join_policy", "invite")
	owner.do("member.block", "handle", name)
	owner.do("member.unblock", "handle", name)
	invite := owner.do("invite.create", "kind", "person", "uses", 2)
	deputy.do("invite.get", "link", invite.at("link"))
	deputy.do("invite.accept", "link", invite.at("link"))
	owner.do("invite.revoke", "invite", invite.at("invite.number"))
	owner.do("space.transfer", "handle", name)
	deputy.do("space.transfer", "handle", owner.do("whoami").at("identity.handle"))
	for _, role := range []string{"deputy", "doer", "checker"} {
		owner.do("member.remove", "handle", t.handle(role))
	}

	deputy.do("space.create", "name", t.handle("side"))
	deputy.in(t.handle("side")).do("space.archive")
	deputy.in(t.handle("side")).do("space.unarchive")
}
