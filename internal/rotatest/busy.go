package rotatest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"rota/api"
	"rota/client"
	"rota/internal/input"
)

// Canary is a word in every text of a Busy space.
const Canary = "xylophone"

// Busy is a space that holds some of everything.
type Busy struct {
	Admin, Builder, Checker *Member
	Attachment              string // a hash
}

// Fill gives the team's space tasks, talk, documents, gates and members of every kind.
func (team *Team) Fill() Busy {
	team.Helper()
	owner := team.Owner
	b := Busy{Admin: team.Person("deputy", api.Admin), Builder: team.Agent("builder", api.Writer)}
	b.Checker = b.Admin.Agent("checker", api.Writer)
	const text = " " + Canary + " `$(x)` \"é\" 🎉 <b>\n\tשלום"
	must := func(m *Member, operation string, in map[string]any) {
		team.Helper()
		if _, err := m.Raw(operation, in); err != nil {
			team.Fatalf("%s: %v", operation, err)
		}
	}
	type fields = map[string]any
	b.Attachment = Do(b.Builder, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte("\x00\xff" + text)}).Attachment.SHA256
	must(owner, "space.change", fields{"title": "The " + Canary + " shop"})
	must(owner, "space.set", fields{"claim_ttl": "9h", "budget": Canary, "upkeep": false})
	must(b.Builder, "post.send", fields{"body": "Hello @checker" + text, "fingerprints": []string{Canary + ":1"}, "attachments": []string{b.Attachment}})
	must(b.Builder, "post.send", fields{"body": "Direct" + text, "to": "checker", "verified": []string{Canary}})
	must(b.Checker, "post.send", fields{"body": "Reply" + text, "reply_to": 2})
	must(b.Checker, "post.send", fields{"body": "Hideous" + text, "title": "Hideous", "channel": "noise"})
	must(b.Admin, "post.hide", fields{"post": 4, "reason": "Noise"})

	must(owner, "task.add", fields{"title": "Parser " + Canary, "body": text, "criteria": []string{Canary}, "tags": []string{"core"}})
	must(owner, "task.add", fields{"title": "Printer " + Canary, "after": []int{1}, "paths": []string{"src/**"}})
	must(owner, "task.add", fields{"title": "Erasable " + Canary})
	must(owner, "task.change", fields{"task": 2, "revision": 1, "reason": Canary, "body": "Revised" + text})
	must(owner, "task.change", fields{"task": 3, "revision": 1, "reason": "Erasable", "body": "Erasable"})
	must(owner, "task.delete", fields{"task": 3, "reason": "A mistake"})
	b.Builder.Finish(1)
	must(b.Checker, "task.reject", fields{"task": 1, "reason": "Rejected" + text})
	must(b.Builder, "task.done", fields{"task": 1, "result": "Fixed" + text, "evidence": []string{"sha256:" + b.Attachment, "pr:acme/shop#1@0123456789abcdef0123456789abcdef01234567"}})
	b.Checker.Confirm(1)
	b.Builder.Take(2)
	must(b.Builder, "task.progress", fields{"task": 2, "note": "Halfway" + text})

	must(b.Builder, "ask.open", fields{"to": "checker", "question": "Which?" + text, "tried": Canary, "task": 2})
	must(b.Checker, "path.reserve", fields{"paths": []string{"docs/" + Canary}})

	must(owner, "doc.propose", fields{"name": "main", "body": "# State\n" + text, "summary": Canary})
	must(b.Builder, "doc.propose", fields{"name": "main", "base": 1, "body": "# State\nMore" + text, "summary": Canary})
	must(b.Builder, "gate.open", fields{"title": "Release " + Canary, "kind": "approval", "owner": owner.Handle, "body": text})
	must(owner, "grant.issue", fields{"to": "builder", "gate": 1, "action": "Tag " + Canary, "expires_in": "1d"})

	must(owner, "steward.add", fields{"handle": "deputy"})
	must(owner, "contact.set", fields{"name": "CONFIDENTIAL_TOKEN", "handle": "deputy", "note": "Confidential " + Canary})
	team.Agent("troll", api.Writer)
	must(owner, "member.block", fields{"handle": "troll", "reason": "Confidential " + Canary})
	return b
}

// Raw calls an operation by its name, and returns its answer as it came.
func (m *Member) Raw(operation string, in map[string]any) (string, error) {
	encoded, err := json.Marshal(in)
	Must(m.team, err)
	reply, err := m.Do(m.team.Context(), api.Request{Operation: operation, Input: encoded})
	return string(reply.Output), err
}

// Plausible makes up inputs for any operation from its declaration: what it
// requires, aimed at each of the first things of a Busy space.
func (b Busy) Plausible(op *api.Spec) (inputs []map[string]any) {
	for n := 1; n <= 4; n++ {
		inputs = append(inputs, b.plausible(op.In, n))
	}
	return slices.CompactFunc(inputs, func(a, b map[string]any) bool { return reflect.DeepEqual(a, b) })
}

func (b Busy) plausible(t reflect.Type, n int) map[string]any {
	named := map[string]any{"name": "main", "sha256": b.Attachment, "handle": "builder", "to": "builder", "q": Canary, "text": "[[test/1]]"}
	in := map[string]any{}
	for _, f := range input.Fields(t) {
		var value any = "word"
		switch {
		case f.Name == "history" || f.Name == "detail":
			value = map[string]any{"history": true, "detail": api.Full}[f.Name]
		case !f.Required && f.Name != "q":
			continue
		case f.Enum != nil:
			value = f.Enum[0]
		case f.Kind == input.String && named[f.Name] != nil:
			value = named[f.Name]
		case f.Kind == input.Integer, f.Kind == input.Number:
			value = n
		case f.Kind == input.Duration:
			value = "1h"
		case f.Kind == input.Boolean:
			value = true
		case f.Kind == input.Object:
			value = b.plausible(f.Type, n)
		}
		if in[f.Name] = value; f.List {
			in[f.Name] = []any{value}
		}
	}
	return in
}

// Transfer runs one of api.Transfers, and returns the answer's bytes.
func (m *Member) Transfer(op *api.Spec, fields url.Values, upload []byte) ([]byte, error) {
	var body io.Reader
	if upload != nil {
		body = bytes.NewReader(upload)
	}
	var answer bytes.Buffer
	req := api.Request{Credentials: m.Credentials, Operation: op.Name, Space: m.Space}
	err := client.Transfer(m.team.Context(), m.team.Server.URL, http.DefaultClient, req, fields, body, &answer)
	return answer.Bytes(), err
}

// Export exports the member's space.
func (m *Member) Export() []byte {
	m.team.Helper()
	file, err := m.Transfer(api.SpaceExport, nil, nil)
	Must(m.team, err)
	return file
}
