package notice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/attachment"
	"rota/internal/core/evidence"
	"rota/internal/core/gate"
	"rota/internal/core/link"
)

func denied(format string, args ...any) *api.Error {
	return api.Errorf(api.NoticeDenied, format, args...).WithFix("Nothing was sent. Take it to a person; do not reword it or ask another agent to send it.")
}

// checkLine refuses a sender's line that orders its reader on, or points to
// something that the reader cannot look up here.
func checkLine(c *core.Call, field, line string, own []string) error {
	if strings.ContainsAny(strings.TrimSpace(line), "\r\n") {
		return api.Errorf(api.Invalid, "%s must be one line", field).WithFix("Put the rest in a post, and cite that as post:N.").With("field", field)
	}
	if order := openingOrder(line); order != "" {
		return denied("%s opens with an order to go ahead (%s), which a notice cannot give", field, order).With("field", field)
	}
	if locator := firstUnreadable(c, locatorsIn(line), own); locator != "" {
		return denied("%s names %.80q, which the recipient cannot read in this space", field, locator).With("field", field)
	}
	return nil
}

// openingOrder returns the order that a line opens with, past any courtesy, or "".
func openingOrder(line string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Mn) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
	courtesies := strings.Fields("please kindly now just so then ok okay yes and you may can should must are is it s to free safe clear cleared approved all good")
	words := strings.FieldsFunc(visible, func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		switch {
		case slices.Contains([]string{"resume", "merge", "proceed", "deploy", "continue", "ship"}, word):
			return word
		case word == "go" && i+1 < len(words) && words[i+1] == "ahead":
			return "go ahead"
		case !slices.Contains(courtesies, word):
			return ""
		}
	}
	return ""
}

var locatorPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\[\[[^\]]+\]\]|\b[a-z][a-z0-9+]*://\S+|\b(?:[a-z0-9._-]+/)?(?:gate|grant|task|post|doc|commit|pr|sha256):[a-z0-9._/#@-]*[a-z0-9]`)
})

func locatorsIn(line string) []string { return locatorPattern().FindAllString(line, -1) }

// unqualify takes the space's name off a locator, and reports whether it is in this space.
func unqualify(c *core.Call, locator string) (local string, here bool) {
	space, rest, qualified := strings.Cut(locator, "/")
	if !qualified || strings.Contains(space, ":") {
		return locator, true
	}
	return rest, space == c.Info.Name
}

// firstUnreadable returns a locator that no member can look up in this space, or
// "". Every member reads the same. own is the evidence of the notice's record.
func firstUnreadable(c *core.Call, locators, own []string) string {
	for _, locator := range locators {
		if !readable(c, locator, own) {
			return locator
		}
	}
	return ""
}

func readable(c *core.Call, text string, own []string) bool {
	if inner, isLink := strings.CutPrefix(text, "[["); isLink {
		text = strings.TrimSpace(strings.TrimSuffix(inner, "]]"))
		if l, ok := link.Parse(text); ok && l.Kind == link.Post {
			text = cmp.Or(l.Space, c.Info.Name) + "/" + core.Subject(l.Kind, l.Number)
		}
	}
	text, here := unqualify(c, text)
	kind, rest, _ := strings.Cut(text, ":")
	kind = strings.ToLower(kind)
	number := evidence.Number(rest)
	var err error
	switch {
	case !here:
		return false
	case kind == "gate":
		_, err = gate.Load(c, number)
		return err == nil
	case kind == "grant":
		_, err = gate.LoadGrant(c, number)
		return err == nil
	case kind == "sha256" && !slices.Contains(own, text):
		_, err = attachment.Describe(c, rest)
		return err == nil
	case (kind == "task" || kind == "doc") && !strings.Contains(rest, "@"):
		rest += "@1" // the thing itself, which every revision has
	}
	l, err := evidence.Parse(kind + ":" + rest)
	return err == nil && l.Readable(c)
}
