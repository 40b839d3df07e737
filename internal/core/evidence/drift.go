package evidence

import (
	"fmt"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/store"
)

// The kinds of record that cite evidence.
const (
	Task = "task"
	Gate = "gate"
)

// Record is a task or a gate.
type Record struct {
	Kind   string
	Number int64
}

func (r Record) String() string { return core.Subject(r.Kind, r.Number) }

// target is what a locator names, the same for every head of a pull request.
func target(locator string) string {
	if l, _ := Parse(locator); l.Kind == "pr" {
		return pullRequest(l.Name, l.Number)
	}
	return strings.ToLower(locator)
}

func pullRequest(repository string, number int64) string {
	return fmt.Sprintf("pr:%s#%d", strings.ToLower(repository), number)
}

// sameCommit allows for either name being shortened.
func sameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return strings.EqualFold(a[:n], b[:n])
}

// Cite files a record's checked evidence, and returns what has already drifted.
func Cite(c *core.Call, r Record, locators []string) (drift []api.Drift) {
	for _, locator := range slices.Compact(slices.Sorted(slices.Values(locators))) {
		d := api.Drift{Evidence: locator, Head: Superseded(c, locator)}
		if d.Head != "" {
			d.At = c.Now
			drift = append(drift, d)
		}
		c.Exec(`INSERT INTO citations (space, kind, number, locator, target, moved_to, moved_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			c.Space, r.Kind, r.Number, locator, target(locator), d.Head, d.At)
	}
	return drift
}

// Superseded returns the head of a pull request that is known to have moved on
// from the locator's, or "". A head that rota has not heard of may be newer
// than the forge's last report, so it is not taken for an old one.
func Superseded(c *core.Call, locator string) (latest string) {
	l, _ := Parse(locator)
	if l.Kind != "pr" {
		return ""
	}
	var known bool
	for _, row := range c.Query(`SELECT head, latest FROM pull_heads WHERE space = ? AND target = ?`, c.Space, target(locator)) {
		var head string
		var isLatest bool
		if row.Scan(&head, &isLatest); isLatest {
			latest = head
		}
		known = known || sameCommit(head, l.Head)
	}
	if !known || sameCommit(latest, l.Head) {
		return ""
	}
	return latest
}

// Uncite forgets a record's evidence.
func Uncite(c *core.Call, r Record) {
	c.Exec(`DELETE FROM citations WHERE space = ? AND kind = ? AND number = ?`, c.Space, r.Kind, r.Number)
}

// CitedBy lists the records that cite exactly this locator, the newest of each kind first.
func CitedBy(c *core.Call, locator string) (records []Record) {
	for _, row := range c.Query(`SELECT kind, number, locator FROM citations WHERE space = ? AND target = ? ORDER BY kind, number DESC`, c.Space, target(locator)) {
		var r Record
		var cited string
		if row.Scan(&r.Kind, &r.Number, &cited); strings.EqualFold(cited, locator) {
			records = append(records, r)
		}
	}
	return records
}

// DriftOf says which of a record's evidence has drifted. It reads nothing
// unless a pull request is among the locators.
func DriftOf(c *core.Call, r Record, locators []string) []api.Drift {
	if !slices.ContainsFunc(locators, func(l string) bool { return strings.HasPrefix(l, "pr:") }) {
		return nil
	}
	return DriftAmong(c, r.Kind, []int64{r.Number})[r.Number]
}

// DriftAmong finds the drifted evidence of several records of one kind.
func DriftAmong(c *core.Call, kind string, numbers []int64) map[int64][]api.Drift {
	if len(numbers) == 0 {
		return nil
	}
	drift := map[int64][]api.Drift{}
	among, args := store.Among(numbers)
	for _, row := range c.Query(`SELECT number, locator, moved_to, moved_at FROM citations WHERE number IN `+among+` AND space = ? AND kind = ? AND moved_to <> '' ORDER BY number, locator`,
		append(args, c.Space, kind)...) {
		var number int64
		var d api.Drift
		row.Scan(&number, &d.Evidence, &d.Head, &d.At)
		drift[number] = append(drift[number], d)
	}
	return drift
}

// Drifted is a record whose evidence a head has just left behind.
type Drifted struct {
	Record
	api.Drift
}

// MoveHead records a pull request's head, and returns each citation that it
// leaves behind. One to which the head returns is sound again.
func MoveHead(c *core.Call, repository string, number int64, head string) (drifted []Drifted) {
	pr, head := pullRequest(repository, number), strings.ToLower(head)
	c.Exec(`UPDATE pull_heads SET latest = 0 WHERE space = ? AND target = ?`, c.Space, pr)
	c.Exec(`INSERT INTO pull_heads (space, target, head, latest) VALUES (?, ?, ?, 1) ON CONFLICT (space, target, head) DO UPDATE SET latest = 1`, c.Space, pr, head)
	for _, row := range c.Query(`SELECT kind, number, locator, moved_to FROM citations WHERE space = ? AND target = ? ORDER BY kind, number, locator`, c.Space, pr) {
		d := Drifted{Drift: api.Drift{Head: head, At: c.Now}}
		var before string
		row.Scan(&d.Kind, &d.Number, &d.Evidence, &before)
		if l, _ := Parse(d.Evidence); sameCommit(l.Head, head) {
			d.Head = ""
		}
		if d.Head == before {
			continue
		}
		c.Exec(`UPDATE citations SET moved_to = ?, moved_at = ? WHERE space = ? AND kind = ? AND number = ? AND locator = ?`,
			d.Head, d.At, c.Space, d.Kind, d.Number, d.Evidence)
		if d.Head != "" {
			drifted = append(drifted, d)
		}
	}
	return drifted
}

// Moved says what happened, for those who are told.
func Moved(d api.Drift) string {
	return fmt.Sprintf("The head of %s has moved to %s.", d.Evidence, d.Head)
}
