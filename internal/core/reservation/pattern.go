package reservation

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxPatternBytes = 512
	maxRoutes       = 64
)

// A pattern is a path or glob with its alternatives spelled out.
type pattern []route

// A route is a glob without alternatives: one segment for each name in a path.
type route []segment

type segment struct {
	deep   bool   // **, any number of names
	plain  string // the name, if it has no wildcard
	tokens []token
}

func (s segment) last() (t token) {
	if len(s.tokens) > 0 {
		t = s.tokens[len(s.tokens)-1]
	}
	return t
}

// A token is * or one character out of a set.
type token struct {
	star bool
	set  []span
}

type span struct{ low, high rune }

// normalize returns a path or glob in the one spelling that is stored: src/ becomes src/**.
func normalize(text string) (string, error) {
	clean := path.Clean(text)
	switch {
	case text == "":
		return "", errors.New("it is empty")
	case len(text) > maxPatternBytes:
		return "", fmt.Errorf("it is longer than %d bytes", maxPatternBytes)
	case path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../"):
		return "", errors.New("it must be relative to the repository's root, and inside it")
	case clean == ".":
		return "**", nil
	case strings.HasSuffix(text, "/") && path.Base(clean) != "**":
		return clean + "/**", nil
	}
	return clean, nil
}

// parse reads doublestar's syntax: *, **, ?, [a-z], [^a-z], {a,b} and \ to escape.
func parse(glob string) (pattern, error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, errors.New("it has an unmatched bracket or brace, or ends in a backslash")
	}
	var p pattern
	for pending := []string{glob}; len(pending) > 0; {
		if len(p)+len(pending) > maxRoutes {
			return nil, fmt.Errorf("it has more than %d alternatives", maxRoutes)
		}
		text := pending[0]
		pending = pending[1:]
		if choices := expandBraces(text); choices != nil {
			pending = append(pending, choices...)
			continue
		}
		names := strings.Split(path.Clean(text), "/")
		p = append(p, routeOf(names, parseSegment))
		if strings.Contains(text, "[") {
			// Web frameworks name files so: app/[id]/page.tsx also means itself.
			p = append(p, routeOf(names, func(name string) segment {
				if strings.ContainsAny(name, `*?\`) {
					return parseSegment(name)
				}
				return plainSegment(name)
			}))
		}
	}
	return p, nil
}

// exactly is the pattern of one file, whatever characters its name has.
func exactly(file string) pattern {
	return pattern{routeOf(strings.Split(file, "/"), plainSegment)}
}

func routeOf(names []string, read func(string) segment) route {
	r := make(route, len(names))
	for i, name := range names {
		r[i] = read(name)
	}
	return r
}

// expandBraces spells out the first {a,b} of a valid glob, or returns nil if it has none.
func expandBraces(glob string) []string {
	var cuts []int
	depth := 0
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '[':
			for i++; i < len(glob) && glob[i] != ']'; i++ {
				if glob[i] == '\\' {
					i++
				}
			}
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			cuts = append(cuts, i)
			choices := make([]string, len(cuts)-1)
			for n := range choices {
				choices[n] = glob[:cuts[0]] + glob[cuts[n]+1:cuts[n+1]] + glob[i+1:]
			}
			return choices
		}
	}
	return nil
}

func plainSegment(name string) segment {
	s := segment{plain: name}
	for _, r := range name {
		s.tokens = append(s.tokens, token{set: []span{{r, r}}})
	}
	return s
}

func parseSegment(name string) segment {
	if name == "**" {
		return segment{deep: true}
	}
	var s segment
	var plain []rune
	for rest := []rune(name); len(rest) > 0; {
		var t token
		switch rest[0] {
		case '*':
			t.star, rest = true, rest[1:]
		case '?':
			t.set, rest = anyRune, rest[1:]
		case '[':
			t.set, rest = parseClass(rest[1:])
		default:
			var r rune
			r, rest = unescape(rest)
			t.set, plain = []span{{r, r}}, append(plain, r)
		}
		s.tokens = append(s.tokens, t)
	}
	if len(plain) == len(s.tokens) {
		s.plain = string(plain)
	}
	return s
}

// parseClass reads what follows a [ and returns what follows the ].
func parseClass(text []rune) (set []span, rest []rune) {
	negated := len(text) > 0 && (text[0] == '^' || text[0] == '!')
	if negated {
		text = text[1:]
	}
	for len(text) > 0 && text[0] != ']' {
		var s span
		s.low, text = unescape(text)
		s.high = s.low
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			s.high, text = unescape(text[1:])
		}
		set = append(set, span{s.low, max(s.low, s.high)})
	}
	if !negated {
		set = complement(set)
	}
	return complement(append(set, span{'/', '/'})), text[min(1, len(text)):]
}

func unescape(text []rune) (r rune, rest []rune) {
	if text[0] == '\\' && len(text) > 1 {
		return text[1], text[2:]
	}
	return text[0], text[1:]
}

var anyRune = []span{{1, '/' - 1}, {'/' + 1, unicode.MaxRune}}

func complement(set []span) []span {
	slices.SortFunc(set, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	var rest []span
	next := rune(1)
	for _, s := range append(set, span{unicode.MaxRune + 1, unicode.MaxRune + 1}) {
		if next < s.low {
			rest = append(rest, span{next, s.low - 1})
		}
		next = max(next, s.high+1)
	}
	return rest
}
