package rotatest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"rota/api"
	"rota/client"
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
	must := func(m *Member, operation string, in Args) {
		team.Helper()
		if _, err := m.Raw(operation, in); err != nil {
			team.Fatalf("%s: %v", operation, err)
		}
	}
	b.Attachment = Do(b.Builder, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte("\x00\xff" + text)}).Attachment.SHA256
	must(owner, "space.change", Args{"title": "The " + Canary + " shop"})
	must(owner, "space.set", Args{"claim_ttl": "9h", "budget": Canary, "upkeep": false})
	must(b.Builder, "post.send", Args{"body": "Hello @checker" + text, "fingerprints": []string{Canary + ":1"}, "attachments": []string{b.Attachment}})
	must(b.Builder, "post.send", Args{"body": "Direct" + text, "to": "checker", "verified": []string{Canary}})
	must(b.Checker, "post.send", Args{"body": "Reply" + text, "reply_to": 2})
	must(b.Checker, "post.send", Args{"body": "Hideous" + text, "title": "Hideous", "channel": "noise"})
	must(b.Admin, "post.hide", Args{"post": 4, "reason": "Noise"})

	must(owner, "task.add", Args{"title": "Parser " + Canary, "body": text, "criteria": []string{Canary}, "tags": []string{"core"}})
	must(owner, "task.add", Args{"title": "Printer " + Canary, "after": []int{1}, "paths": []string{"src/**"}})
	must(owner, "task.add", Args{"title": "Erasable " + Canary})
	must(owner, "task.change", Args{"task": 2, "revision": 1, "reason": Canary, "body": "Revised" + text})
	must(owner, "task.change", Args{"task": 3, "revision": 1, "reason": "Erasable", "body": "Erasable"})
	must(owner, "task.delete", Args{"task": 3, "reason": "A mistake"})
	b.Builder.Finish(1)
	must(b.Checker, "task.reject", Args{"task": 1, "reason": "Rejected" + text})
	must(b.Builder, "task.done", Args{"task": 1, "result": "Fixed" + text, "evidence": []string{"sha256:" + b.Attachment, "pr:acme/shop#1@0123456789abcdef0123456789abcdef01234567"}})
	b.Checker.Confirm(1)
	b.Builder.Take(2)
	must(b.Builder, "task.progress", Args{"task": 2, "note": "Halfway" + text})

	must(b.Builder, "ask.open", Args{"to": "checker", "question": "Which?" + text, "tried": Canary, "task": 2})
	must(b.Checker, "path.reserve", Args{"paths": []string{"docs/" + Canary}})

	must(owner, "doc.propose", Args{"name": "main", "body": "# State\n" + text, "summary": Canary})
	must(b.Builder, "doc.propose", Args{"name": "main", "base": 1, "body": "# State\nMore" + text, "summary": Canary})
	must(b.Builder, "gate.open", Args{"title": "Release " + Canary, "kind": "approval", "owner": owner.Handle, "body": text})
	must(owner, "grant.issue", Args{"to": "builder", "gate": 1, "action": "Tag " + Canary, "expires_in": "1d"})

	must(owner, "steward.add", Args{"handle": "deputy"})
	must(owner, "contact.set", Args{"name": "CONFIDENTIAL_TOKEN", "handle": "deputy", "note": "Confidential " + Canary})
	team.Agent("troll", api.Writer)
	must(owner, "member.block", Args{"handle": "troll", "reason": "Confidential " + Canary})
	return b
}

// Raw calls an operation by its name, and returns its answer as it came.
func (m *Member) Raw(operation string, in Args) (string, error) {
	encoded, err := json.Marshal(in)
	Must(m.team, err)
	reply, err := m.Do(m.team.Context(), api.Request{Operation: operation, Input: encoded})
	return string(reply.Output), err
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
