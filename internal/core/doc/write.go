package doc

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/inbox"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// Propose adds a version, which is current at once if the caller could approve
// it. chore is the task that this finishes, or 0.
func Propose(c *core.Call, in *api.DocProposeIn, chore int64) (Version, error) {
	d := find(c, in.Name)
	if err := core.CheckName("name", d.Name); err != nil {
		return Version{}, err
	}
	if in.Base != d.Current {
		return Version{}, d.changedSince(in.Base)
	}
	body, err := d.proposedBody(c, in)
	if err != nil {
		return Version{}, err
	}
	if d.Versions++; d.number == 0 {
		d.number = c.NextNumber("documents")
	}
	sum := sha256.Sum256([]byte(body))
	v := Version{LastPost: c.Count("posts"), Chore: chore, Version: api.Version{
		Name: d.Name, Number: d.Versions, State: api.VersionPending, Base: in.Base, SHA256: hex.EncodeToString(sum[:]), Size: len(body),
		Byline: c.Caller.Byline(), At: c.Now, Summary: in.Summary,
	}}
	c.Exec(`INSERT INTO doc_versions (`+versionColumns+`, space) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, append(v.columns(), c.Space)...)
	event := journal.Append(c, "doc.proposed", v.Locator(), journal.Facts{"base": v.Base}, v.Summary, body)
	c.Exec(`INSERT INTO doc_bodies (space, name, number, event, body) VALUES (?, ?, ?, ?, ?)`, c.Space, v.Name, v.Number, event, body)
	if d.Pending++; c.Caller.Role.AtLeast(api.DocApprove.Role) {
		d.publish(c, &v, body)
	}
	d.save(c)
	c.About = v.Locator()
	return v, nil
}

// Locator names the version as evidence does.
func (v *Version) Locator() string { return fmt.Sprintf("doc:%s@%d", v.Name, v.Number) }

func (d *document) changedSince(base int64) error {
	err := api.Errorf(api.VersionChanged, "the current version of %s is %d, not %d", d.Name, d.Current, base).With("current", d.Current)
	if d.Current == 0 {
		return err.WithFix("Propose with base 0: no version has been published.")
	}
	return err.WithFix("Read it with `doc.get`, or what changed with `doc.compare`. Then propose again with base %d.", d.Current)
}

// proposedBody puts a proposed section in its place in the current text.
func (d *document) proposedBody(c *core.Call, in *api.DocProposeIn) (string, error) {
	if in.Section == "" {
		return in.Body, nil
	}
	current := d.body(c, d.Current)
	s, err := parse(current).section(in.Section)
	if err != nil {
		return "", err
	}
	// The blank lines before the next heading stay, so that the new text cannot run into it.
	old := current[s.start:s.end]
	body := current[:s.start] + strings.TrimRight(in.Body, "\r\n") + old[len(strings.TrimRight(old, "\r\n")):] + current[s.end:]
	if len(body) > api.MaxDocument {
		return "", api.Errorf(api.TooLarge, "the document would have %d bytes; the limit is %d", len(body), api.MaxDocument).
			WithFix("Move part of it to another document, and link to that as [[doc:NAME]].").With("limit", api.MaxDocument)
	}
	return body, nil
}

// publish makes a pending version current, and all the others out of date.
func (d *document) publish(c *core.Call, v *Version, body string) {
	for _, other := range selectVersions(c, `state = 'pending' AND name = ? AND number <> ? ORDER BY at, name, number`, d.Name, v.Number) {
		other.State = api.VersionOutOfDate
		other.saveState(c)
		journal.Append(c, "doc.out_of_date", other.Locator(), nil)
		other.tell(c, api.ReasonVersionOutOfDate, "")
	}
	if d.Current > 0 {
		c.Exec(`UPDATE doc_versions SET state = ? WHERE space = ? AND name = ? AND number = ?`, api.VersionSuperseded, c.Space, d.Name, d.Current)
		search.Remove(c, search.Documents, d.number)
	}
	v.State, d.Current, d.Pending = api.VersionCurrent, v.Number, 0
	v.saveState(c)
	d.index(c, body)
	journal.Append(c, "doc.published", v.Locator(), nil, v.reasons()...)
}

// Approve makes a pending version current.
func Approve(c *core.Call, in *api.DocDecideIn) (Version, error) {
	d, v, err := decide(c, in)
	if err != nil {
		return v, err
	}
	d.publish(c, &v, d.body(c, v.Number))
	d.save(c)
	v.tell(c, api.ReasonVersionApproved, in.Reason)
	return v, nil
}

// Decline turns a pending version down.
func Decline(c *core.Call, in *api.DocDecideIn) (Version, error) {
	d, v, err := decide(c, in)
	if err != nil {
		return v, err
	}
	v.State = api.VersionDeclined
	v.saveState(c)
	d.Pending--
	d.save(c)
	journal.Append(c, "doc.declined", v.Locator(), nil, v.reasons()...)
	v.tell(c, api.ReasonVersionDeclined, in.Reason)
	return v, nil
}

// decide loads a pending version and notes the caller's decision on it.
func decide(c *core.Call, in *api.DocDecideIn) (d document, v Version, err error) {
	if d, err = load(c, in.Name); err != nil {
		return d, v, err
	}
	if v, err = d.version(c, in.Version); err != nil {
		return d, v, err
	}
	if v.State != api.VersionPending {
		return d, v, api.Errorf(api.VersionNotPending, "version %d of %s is %s", v.Number, d.Name, v.State).
			WithFix("Only a pending version can be decided; `doc.history` shows any.").With("state", v.State)
	}
	v.Decision, c.About = &api.VersionDecision{Quote: c.Say(in.Reason), At: c.Now}, v.Locator()
	return d, v, nil
}

// Erase removes a version's text wherever it is kept, with the hash from which a
// short one could be guessed.
func Erase(c *core.Call, in *api.DocEraseIn) (api.VersionOut, error) {
	d, err := load(c, in.Name)
	if err != nil {
		return api.VersionOut{}, err
	}
	v, err := d.version(c, in.Version)
	if err != nil || v.Erased {
		return api.VersionOut{Version: v.Version}, err
	}
	v.Summary, v.SHA256, v.Size, v.Erased = "", "", 0, true
	c.Exec(`UPDATE doc_versions SET summary = '', sha256 = '', size = 0 WHERE space = ? AND name = ? AND number = ?`, c.Space, v.Name, v.Number)
	c.Exec(`UPDATE doc_bodies SET body = '' WHERE space = ? AND name = ? AND number = ?`, c.Space, v.Name, v.Number)
	if v.State == api.VersionCurrent {
		search.Remove(c, search.Documents, d.number)
		d.index(c, "")
	}
	journal.Erase(c, store.Column[int64](c.Tx, `SELECT event FROM doc_bodies WHERE space = ? AND name = ? AND number = ?`, c.Space, v.Name, v.Number)...)
	journal.Append(c, "doc.erased", v.Locator(), nil, in.Reason)
	v.tell(c, api.ReasonVersionErased, in.Reason)
	out := api.VersionOut{Version: v.Version}
	erased, err := json.Marshal(out)
	c.EraseReplays(v.Locator(), erased)
	return out, err
}

func (v *Version) reasons() []string {
	if v.Decision == nil {
		return nil
	}
	return []string{v.Decision.Text}
}

func (v *Version) saveState(c *core.Call) {
	c.Exec(`UPDATE doc_versions SET state = ?, decision = ? WHERE space = ? AND name = ? AND number = ?`, v.State, store.JSON(v.Decision), c.Space, v.Name, v.Number)
}

func (v *Version) tell(c *core.Call, reason api.Reason, text string) {
	inbox.Tell(c, v.Author, api.InboxItem{Reason: reason, Quote: c.Say(text), ItemDetail: api.ItemDetail{Document: v.Name, Version: v.Number}})
}
