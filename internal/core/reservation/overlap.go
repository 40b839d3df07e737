package reservation

import (
	"slices"
	"strings"
)

// A probe tests for overlap with one list of paths, while the writer is held. So it
// has a bounded number of steps, which only contrived globs use up.
type probe struct{ steps int }

const maxSteps = 50_000_000

func (p *probe) spend(steps int) (left bool) {
	p.steps += steps
	return p.steps < maxSteps
}

// overlap returns a path that both patterns cover, if there is one. With no
// steps left it errs on the safe side, and finds one that it cannot name.
func (p *probe) overlap(a, b pattern) (path string, found bool) {
	for _, x := range a {
		for _, y := range b {
			if path, found := p.meet(x, y); found || !p.spend(1) {
				return path, true
			}
		}
	}
	return "", false
}

func (p *probe) meet(a, b route) (string, bool) {
	// Most pairs part ways in their first plain names.
	for i := 0; i < min(len(a), len(b)) && a[i].plain != "" && b[i].plain != ""; i++ {
		if a[i].plain != b[i].plain {
			p.spend(i / 4)
			return "", false
		}
	}
	if b.under(a) {
		a = append(slices.Clone(a), segment{deep: true})
	} else if a.under(b) {
		b = append(slices.Clone(b), segment{deep: true})
	}
	anyName := segment{tokens: []token{{star: true}}}
	names, found := intersect(p, a, b, func(s segment) bool { return s.deep }, anyName, p.meetSegments)
	if found && len(names) == 0 {
		names = []string{"x"} // both match everything
	}
	return strings.Join(names, "/"), found
}

// under reports whether r spells out the plain path dir as a folder. Only then is dir taken for
// one: otherwise README.md would overlap **/*.go, by way of README.md/a.go.
func (r route) under(dir route) bool {
	return len(r) > len(dir) && slices.EqualFunc(r[:len(dir)], dir, func(a, b segment) bool {
		return a.plain != "" && a.plain == b.plain
	})
}

func (p *probe) meetSegments(a, b segment) (string, bool) {
	if a.plain != "" && b.plain != "" {
		return a.plain, a.plain == b.plain
	}
	if x, y := a.last(), b.last(); x.set != nil && y.set != nil {
		if _, alike := p.meetTokens(x, y); !alike {
			return "", false // as *.go and a.md do, most part ways at their ends
		}
	}
	runes, found := intersect(p, a.tokens, b.tokens, func(t token) bool { return t.star }, token{set: anyRune}, p.meetTokens)
	if found && len(runes) == 0 {
		return "x", true // both match any name
	}
	return string(runes), found
}

func (p *probe) meetTokens(a, b token) (rune, bool) {
	p.spend(len(a.set) * len(b.set) / 8)
	var first rune
	for _, x := range a.set {
		for _, y := range b.set {
			low, high := max(x.low, y.low), min(x.high, y.high)
			if low <= 'x' && 'x' <= high {
				return 'x', true // reads better than the lowest one
			}
			if low <= high && first == 0 {
				first = low
			}
		}
	}
	return first, first != 0
}

// intersect finds a sequence that matches both a and b. An element that repeats stands for any
// number of wild ones; both returns something that two single elements match. It serves for the
// characters of a name and for the names of a path, in len(a) × len(b) steps.
func intersect[E, V any](p *probe, a, b []E, repeats func(E) bool, wild E, both func(E, E) (V, bool)) ([]V, bool) {
	visited := make([]bool, (len(a)+1)*(len(b)+1))
	p.spend(len(visited) / 64)
	var reversed []V
	var from func(i, j int) bool
	from = func(i, j int) bool {
		if i == len(a) && j == len(b) {
			return true
		}
		if visited[i*(len(b)+1)+j] || !p.spend(1) {
			return false
		}
		visited[i*(len(b)+1)+j] = true
		aRepeats, bRepeats := i < len(a) && repeats(a[i]), j < len(b) && repeats(b[j])
		if aRepeats && from(i+1, j) || bRepeats && from(i, j+1) {
			return true
		}
		if i == len(a) || j == len(b) || aRepeats && bRepeats {
			return false
		}
		x, y, nextI, nextJ := a[i], b[j], i+1, j+1
		if aRepeats {
			x, nextI = wild, i
		}
		if bRepeats {
			y, nextJ = wild, j
		}
		value, ok := both(x, y)
		if !ok || !from(nextI, nextJ) {
			return false
		}
		reversed = append(reversed, value)
		return true
	}
	found := from(0, 0)
	slices.Reverse(reversed)
	return reversed, found
}
