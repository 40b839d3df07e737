package export

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core/journal"
	"rota/internal/core/post"
	"rota/internal/core/task"
)

// texts checks rows against the digests in the journal, which finds text that
// was changed in the store before the server signed the file.
type texts struct {
	awaited   map[string]commitment // by the name of the thing, such as task:3@2
	erased    map[string]bool       // subjects whose text the journal says was erased
	summaries map[string]string     // of documents' versions, whose bodies come later
}

// commitment is what an event says of some text.
type commitment struct {
	event        int64
	salt, digest []byte
}

func newTexts() *texts {
	return &texts{awaited: map[string]commitment{}, erased: map[string]bool{}, summaries: map[string]string{}}
}

func (t *texts) noteEvent(e event) {
	var facts struct {
		Revision int64 `json:"revision"`
		Entry    int64 `json:"entry"`
	}
	name := e.Subject
	isTask := strings.HasPrefix(e.Type, "task.") && json.Unmarshal([]byte(e.Facts), &facts) == nil
	if e.Type == "post.hidden" || e.Type == "task.deleted" || e.Type == "doc.erased" {
		t.erased[name] = true
	}
	switch {
	case isTask && facts.Entry > 0:
		name = fmt.Sprintf("%s/%d", name, facts.Entry)
	case e.Type == "task.added", e.Type == "task.revised":
		name = fmt.Sprintf("%s@%d", name, facts.Revision)
	case !slices.Contains([]string{"post.sent", "doc.proposed", "gate.opened", "grant.issued"}, e.Type):
		return
	}
	t.awaited[name] = commitment{e.Seq, e.Salt, e.Digest}
}

// textRow has the columns of all the tables whose text the journal commits to.
type textRow struct {
	Number   int64  `json:"number"`
	Task     int64  `json:"task"`
	Revision int64  `json:"revision"`
	ID       int64  `json:"id"`
	Name     string `json:"name"`
	Title    string `json:"title"`
	Summary  string `json:"summary"`
	Body     string `json:"body"`
	Action   string `json:"action"`
	Verified string `json:"verified"`
	Assumed  string `json:"assumed"`
	Parts    string `json:"parts"`
	Words    string `json:"words"`
	Entry    string `json:"entry"`
	SHA256   string `json:"sha256"`
	Content  []byte `json:"content"`
}

// checkRow says what is wrong with a row's text, or nothing.
func (t *texts) checkRow(r record) (why string) {
	var row textRow
	_ = json.Unmarshal(r.Data, &row) // what is malformed then matches no digest
	version := fmt.Sprintf("doc:%s@%d", row.Name, row.Number)
	switch r.Type {
	case "posts":
		p := api.Post{Title: row.Title, Body: row.Body}
		_ = json.Unmarshal([]byte(row.Verified), &p.Verified)
		_ = json.Unmarshal([]byte(row.Assumed), &p.Assumed)
		_ = json.Unmarshal([]byte(row.Parts), &p.PostParts)
		return t.match(fmt.Sprint("post:", row.Number), post.Texts(&p)...)
	case "task_revisions":
		var words api.TaskWords
		_ = json.Unmarshal([]byte(row.Words), &words)
		words.Body = row.Body
		return t.match(fmt.Sprintf("task:%d@%d", row.Task, row.Revision), task.Texts(words)...)
	case "task_entries":
		var entry api.TaskEntry
		_ = json.Unmarshal([]byte(row.Entry), &entry)
		name := fmt.Sprintf("task:%d/%d", row.Task, row.ID)
		if entry.Text == "" && t.erased[fmt.Sprint("post:", entry.Post)] { // a result is erased with its post
			delete(t.awaited, name)
			return ""
		}
		return t.match(name, entry.Text)
	case tableVersions:
		t.summaries[version] = row.Summary
	case "doc_bodies":
		return t.match(version, t.summaries[version], row.Body)
	case "gates":
		return t.match(fmt.Sprint("gate:", row.Number), row.Title, row.Body)
	case "grants":
		return t.match(fmt.Sprint("grant:", row.Number), row.Action)
	case "attachments":
		if sum := sha256.Sum256(row.Content); hex.EncodeToString(sum[:]) != row.SHA256 {
			return "its content does not have its hash"
		}
	}
	return ""
}

func (t *texts) match(name string, words ...string) (why string) {
	c, found := t.awaited[name]
	delete(t.awaited, name)
	switch {
	case !found:
		return fmt.Sprintf("the journal knows nothing of %.90q", name)
	case t.wasErased(name, c) && strings.Join(words, "") == "", bytes.Equal(journal.Digest(c.salt, words...), c.digest):
		return ""
	}
	return fmt.Sprintf("the text of %.90q is not the one that event %d recorded", name, c.event)
}

func (t *texts) wasErased(name string, c commitment) bool {
	if end := strings.IndexAny(name, "@/"); end >= 0 && strings.HasPrefix(name, "task:") {
		name = name[:end]
	}
	return len(c.salt) == 0 && t.erased[name]
}

// firstAbsent finds the earliest thing that the journal records and no row holds.
func (t *texts) firstAbsent() (name string, event int64) {
	maps.DeleteFunc(t.awaited, t.wasErased)
	if len(t.awaited) == 0 {
		return "", 0
	}
	name = slices.MinFunc(slices.Collect(maps.Keys(t.awaited)), func(a, b string) int { return cmp.Compare(t.awaited[a].event, t.awaited[b].event) })
	return name, t.awaited[name].event
}
