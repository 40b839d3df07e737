// Package evidence reads locators, which name things that cannot change, and
// knows when a pull request has moved on from one.
package evidence

import (
	"strconv"
	"strings"

	"rota/api"
	"rota/internal/core"
)

// Locator is a parsed piece of evidence. It holds nothing that needs a fence.
type Locator struct {
	Kind    string // commit, pr, post, task, doc or sha256
	Name    string // a hash, a repository or a document's name
	Number  int64  // of the pull request, post or task
	Version int64  // of the task or document
	Head    string // of the pull request
}

const forms = "commit:SHA, pr:OWNER/REPO#N@SHA, post:N, task:N@REVISION, doc:NAME@VERSION or sha256:HEX"

// Parse reads a locator, and refuses one that names something that can move.
func Parse(text string) (Locator, error) {
	kind, rest, _ := strings.Cut(text, ":")
	target, pin, _ := strings.Cut(rest, "@")
	l := Locator{Kind: kind}
	var wellFormed, pinned bool
	switch kind {
	case "commit":
		l.Name, wellFormed, pinned = rest, rest != "", IsCommit(rest)
	case "sha256":
		l.Name, wellFormed, pinned = rest, len(rest) == 64 && isHex(rest), true
	case "post":
		l.Number = Number(rest)
		wellFormed, pinned = l.Number > 0, true
	case "task":
		l.Number, l.Version = Number(target), Number(pin)
		wellFormed, pinned = l.Number > 0, l.Version > 0
	case "doc":
		l.Name, l.Version = target, Number(pin)
		wellFormed, pinned = core.CheckName("", target) == nil, l.Version > 0
	case "pr":
		repo, n, _ := strings.Cut(target, "#")
		l.Name, l.Number, l.Head = repo, Number(n), pin
		wellFormed, pinned = isRepository(repo) && l.Number > 0, IsCommit(pin)
	case "branch", "tag", "http", "https":
		wellFormed = true
	}
	switch {
	case !wellFormed:
		return l, api.Errorf(api.Invalid, "the evidence %.80q is not a locator", text).
			WithFix("Use %s. Say in words what you ran under verified, or in the note.", forms).With("field", "evidence")
	case !pinned:
		return l, api.Errorf(api.EvidenceUnpinned, "the evidence %.80q names something that can move", text).
			WithFix("Pin it: %s.", forms).With("field", "evidence")
	}
	return l, nil
}

// IsCommit reports whether s is a git object name, in full or shortened.
func IsCommit(s string) bool { return len(s) >= 4 && len(s) <= 64 && isHex(s) }

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdefABCDEF") == "" }

func isRepository(s string) bool {
	owner, name, _ := strings.Cut(strings.ToLower(s), "/")
	return core.CheckName("", owner) == nil && core.CheckName("", strings.TrimLeft(name, "._")) == nil
}

// Number reads the number in a locator or a link; 0 if it is none.
func Number(s string) int64 {
	n, err := strconv.ParseUint(s, 10, 53)
	if err != nil {
		return 0
	}
	return int64(n)
}
