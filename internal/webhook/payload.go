package webhook

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/forge"
)

// signedPayload returns the JSON of a delivery, if it is signed with the secret.
// Of a form, GitHub signs the whole body, and Gitea only the JSON within.
func signedPayload(secret string, header http.Header, body []byte) (payload []byte, signed bool) {
	form, isForm := bytes.CutPrefix(body, []byte("payload="))
	if !isForm {
		return body, signedWith(secret, header, body)
	}
	text, _ := url.QueryUnescape(string(form)) // one that is malformed is no JSON either
	payload = []byte(text)
	return payload, signedWith(secret, header, body) || signedWith(secret, header, payload)
}

// signedWith checks GitHub's signature, or Gitea's, which is the same digest
// without the prefix. Neither's SHA-1 is taken.
func signedWith(secret string, header http.Header, body []byte) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	given, err := hex.DecodeString(cmp.Or(header.Get("X-Gitea-Signature"), strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256=")))
	return secret != "" && err == nil && hmac.Equal(given, mac.Sum(nil))
}

// payload holds what rota reads of a push or pull-request event. The two
// forges agree on these fields, except where noted.
type payload struct {
	Repository struct {
		FullName string `json:"full_name"`
	} `json:"repository"`

	Ref          string   `json:"ref"`
	Before       string   `json:"before"`
	After        string   `json:"after"`
	Commits      []commit `json:"commits"`
	TotalCommits int      `json:"total_commits"` // Gitea lists only the newest few

	Action      string `json:"action"`
	Number      int64  `json:"number"`
	PullRequest struct {
		Number    int64     `json:"number"`
		Merged    bool      `json:"merged"`
		UpdatedAt time.Time `json:"updated_at"`
		Head      struct {
			SHA string `json:"sha"`
		} `json:"head"`
	} `json:"pull_request"`
}

type commit struct {
	ID      string `json:"id"`
	Message string `json:"message"`
	Author  struct {
		Name string `json:"name"`
	} `json:"author"`
}

// readEvent reads a payload whose signature is sound.
func readEvent(header http.Header, body []byte) (forge.Event, error) {
	// Gitea sends GitHub's headers too.
	e, prefix := forge.Event{Source: "github", Digest: sha256.Sum256(body)}, "X-GitHub-"
	if header.Get("X-Gitea-Event") != "" {
		e.Source, prefix = "gitea", "X-Gitea-"
	}
	kind := header.Get(prefix + "Event")
	if e.ID = header.Get(prefix + "Delivery"); kind == "" || e.ID == "" || len(e.ID) > 200 || strings.ContainsFunc(e.ID, func(r rune) bool { return r > '~' }) {
		return e, api.Errorf(api.Invalid, "the delivery lacks its %[1]sEvent or %[1]sDelivery header", prefix).WithFix("Have any proxy pass them on.")
	}
	if kind != "push" && kind != "pull_request" && kind != "pull_request_sync" {
		return e, nil
	}
	var p payload
	if err := json.Unmarshal(body, &p, jsontext.AllowInvalidUTF8(true)); err != nil {
		return e, api.Errorf(api.Invalid, "the payload is not a %s event: %v", kind, err).WithFix("Send GitHub's or Gitea's own payload.")
	}
	if e.Repository = core.Cut(strings.ReplaceAll(p.Repository.FullName, "\x00", ""), 300); kind == "push" {
		e.Push = p.push()
	} else {
		e.Pull = p.pull()
	}
	return e, nil
}

// push is nil for a tag.
func (p *payload) push() *api.PushReportIn {
	if !strings.HasPrefix(p.Ref, "refs/heads/") {
		return nil
	}
	in := &api.PushReportIn{BranchIn: api.BranchIn{Branch: p.Ref}, Before: p.Before, After: p.After}
	// The forges list commits in opposite orders. A branch that was moved to an
	// old commit lists none, and its head's author has nothing to do with that.
	if head := slices.IndexFunc(p.Commits, func(c commit) bool { return c.ID == p.After }); head > 0 {
		p.Commits[0], p.Commits[head] = p.Commits[head], p.Commits[0]
	}
	for _, c := range p.Commits {
		in.Authors = append(in.Authors, api.CommitAuthor(c.Author.Name, c.Message))
	}
	if p.TotalCommits > len(p.Commits) {
		in.Authors = append(in.Authors, "")
	}
	return in
}

// pull is nil for the actions that move no head, such as a new label.
func (p *payload) pull() *forge.Pull {
	pr := p.PullRequest
	pull := &forge.Pull{Number: cmp.Or(p.Number, pr.Number), Action: p.Action, Head: pr.Head.SHA, UpdatedAt: pr.UpdatedAt}
	switch p.Action {
	case "opened", "reopened":
	case "synchronize", "synchronized":
		pull.Action = "updated"
	case "closed":
		if pr.Merged {
			pull.Action = "merged"
		}
	default:
		return nil
	}
	return pull
}
