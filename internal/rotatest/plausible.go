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

// Pick chooses one at random.
func Pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// Plausible makes up an input of a type: mostly one that could succeed in a space
// with a few of everything and members called a, b and p, and sometimes an odd one.
func Plausible(r *rand.Rand, t reflect.Type) map[string]any {
	values, fields := map[string]any{}, input.Fields(t)
	for _, f := range fields {
		switch {
		case f.Name == "wait", !f.Required && r.IntN(max(2, len(fields)/2)) > 0:
		case f.List:
			values[f.Name] = []any{plausibleValue(r, f), plausibleValue(r, f)}[:1+r.IntN(2)]
		default:
			values[f.Name] = plausibleValue(r, f)
		}
	}
	return values
}

func plausibleValue(r *rand.Rand, f input.Field) any {
	odd := r.IntN(8) == 0
	switch {
	case f.Name == "url":
		return "http://127.0.0.1:1/"
	case f.Enum != nil:
		return Pick(r, f.Enum)
	case f.Kind == input.Object:
		return Plausible(r, f.Type)
	case f.Kind == input.Boolean:
		return r.IntN(2) == 0
	case f.Kind == input.Bytes:
		return []byte(Pick(r, oddText))
	case f.Kind == input.Duration && odd:
		return api.Duration(Pick(r, []int64{f.Min, f.Max}))
	case f.Kind == input.Duration:
		return "1h"
	case f.Kind != input.String && odd:
		return Pick(r, []int64{f.Min, f.Max})
	case f.Kind != input.String:
		return f.Min + r.Int64N(1+r.Int64N(6))
	case odd:
		return Pick(r, oddText)
	case likely[f.Name] != nil:
		return Pick(r, likely[f.Name])
	}
	return fmt.Sprint("word", r.IntN(50))
}
