package rotatest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"rota/api"
	"rota/internal/input"
)

// Harmless lists the operations that a random caller can run without ending the
// run, filling the disk or calling out.
func Harmless() []*api.Spec {
	spared := []string{"server.stop", "server.backup", "token.revoke", "browser.signout", "space.transfer", "space.archive", "webhook.verify"}
	return slices.DeleteFunc(api.Operations(), func(op *api.Spec) bool { return slices.Contains(spared, op.Name) })
}

// Pick chooses one at random.
func Pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// maker makes up inputs from their declarations.
type maker struct {
	pick  func(n int) int                  // a number under n
	gives func(f input.Field, of int) bool // whether to fill an optional field, one of so many
	known func(input.Field) any            // a value that fits the space, or nil for any of the field's kind
}

func (m maker) input(t reflect.Type) Args {
	in, fields := Args{}, input.Fields(t)
	for _, f := range fields {
		switch {
		case f.Name == "wait", !f.Required && !m.gives(f, len(fields)):
		case f.List:
			in[f.Name] = []any{m.value(f), m.value(f)}[:1+m.pick(2)]
		default:
			in[f.Name] = m.value(f)
		}
	}
	return in
}

func (m maker) value(f input.Field) any {
	switch known := m.known(f); {
	case known != nil:
		return known
	case f.Enum != nil:
		return f.Enum[m.pick(len(f.Enum))]
	case f.Kind == input.Object:
		return m.input(f.Type)
	case f.Kind == input.Boolean:
		return m.pick(2) == 0
	case f.Kind == input.Duration:
		return "1h"
	case f.Kind == input.Bytes:
		return []byte("word")
	case f.Kind == input.String:
		return fmt.Sprint("word", m.pick(50))
	}
	return f.Min + int64(m.pick(1+m.pick(6)))
}

var (
	oddText = []string{
		"", " ", "#", "-", "0", "-1", "99999999999999999999", "'; DROP TABLE tasks; --", `"*?[{\`, "../..", "%_", "@a @b", "[[1]] [[task:2]] [[x/3]]",
		"é🙂\u202e\x1b[0m\n", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "3650d", strings.Repeat("long ", 390),
	}
	locators = []string{"commit:abcdef1", "post:1", "task:1@1", "doc:main@1", "pr:a/b#1@abcdef1", "gate:1", "task:1"}
	handles  = []string{"a", "b", "p", "c"}
	likely   = map[string][]string{
		"to": handles, "handle": handles, "assignee": handles, "owner": handles, "holder": handles, "participant": handles, "with": handles, "author": handles,
		"evidence": locators, "work": locators, "baseline": locators, "name": {"main", "notes"}, "channel": {"general", "dev"},
		"paths": {"src/**", "src/a.go", "*.md"}, "tags": {"x", "y"}, "tag": {"x"}, "until": {"1h"}, "deadline": {"2d"}, "after": {"1", "2"}, "independent_of": {"1", "2"},
		"commit": {"abcdef1"}, "head": {"abcdef2"}, "repository": {"a/b"}, "branch": {"main"}, "session": {"s1", "s2"}, "scopes": {"read"},
		"content": {`{"id":"i1","title":"T"}`},
	}
)

// Plausible makes up an input of a type: mostly one that could succeed in a space
// with a few of everything and members called a, b and p, and sometimes an odd one.
func Plausible(r *rand.Rand, t reflect.Type) Args {
	return maker{r.IntN, func(_ input.Field, of int) bool { return r.IntN(max(2, of/2)) == 0 }, func(f input.Field) any {
		switch odd := r.IntN(8) == 0; {
		case f.Name == "url":
			return "http://127.0.0.1:1/"
		case f.Enum != nil:
		case f.Kind == input.Bytes:
			return []byte(Pick(r, oddText))
		case f.Kind == input.String && odd:
			return Pick(r, oddText)
		case f.Kind == input.String && likely[f.Name] != nil:
			return Pick(r, likely[f.Name])
		case f.Kind == input.Duration && odd:
			return api.Duration(Pick(r, []int64{f.Min, f.Max}))
		case (f.Kind == input.Integer || f.Kind == input.Number) && odd:
			return Pick(r, []int64{f.Min, f.Max})
		}
		return nil
	}}.input(t)
}

// Plausible makes up what an operation requires, aimed at each of the first things of the space.
func (b Busy) Plausible(op *api.Spec) (inputs []Args) {
	known := Args{"name": "main", "sha256": b.Attachment, "handle": "builder", "to": "builder", "links": "test/1"}
	given := Args{"q": Canary, "history": true, "detail": api.Full}
	for n := 1; n <= 4; n++ {
		inputs = append(inputs, maker{func(int) int { return 0 }, func(f input.Field, _ int) bool { return given[f.Name] != nil }, func(f input.Field) any {
			switch {
			case f.Kind == input.Integer || f.Kind == input.Number:
				return n
			case given[f.Name] != nil:
				return given[f.Name]
			}
			return known[f.Name]
		}}.input(op.In))
	}
	return slices.CompactFunc(inputs, func(a, b Args) bool { return reflect.DeepEqual(a, b) })
}
