package dispatch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"rota/api"
	"rota/internal/input"
	"rota/internal/render"
	. "rota/internal/rotatest"
)

// monkey calls any operation, as anyone, with input that is mostly plausible.
type monkey struct {
	team      *Team
	callers   []*Member
	ops       []*api.Spec
	random    *rand.Rand
	succeeded map[string]int
}

func newMonkey(team *Team) *monkey {
	m := &monkey{team: team, succeeded: map[string]int{}}
	m.callers = []*Member{team.Owner, team.Owner, team.Agent("a", api.Writer), team.Agent("b", api.Coordinator), team.Person("p", api.Writer), team.WithToken("")}
	// These would end the run, or call out.
	spared := []string{"server.stop", "server.backup", "token.revoke", "space.transfer", "space.archive", "webhook.verify"}
	m.ops = slices.DeleteFunc(api.Operations(), func(op *api.Spec) bool { return slices.Contains(spared, op.Name) })
	return m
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

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (m *monkey) object(t reflect.Type) map[string]any {
	values, fields := map[string]any{}, input.Fields(t)
	for _, f := range fields {
		switch {
		case f.Name == "wait", !f.Required && m.random.IntN(max(2, len(fields)/2)) > 0:
		case f.List:
			values[f.Name] = []any{m.value(f), m.value(f)}[:1+m.random.IntN(2)]
		default:
			values[f.Name] = m.value(f)
		}
	}
	return values
}

func (m *monkey) value(f input.Field) any {
	r := m.random
	odd := r.IntN(8) == 0
	switch {
	case f.Name == "url":
		return "http://127.0.0.1:1/"
	case f.Enum != nil:
		return pick(r, f.Enum)
	case f.Kind == input.Object:
		return m.object(f.Type)
	case f.Kind == input.Boolean:
		return r.IntN(2) == 0
	case f.Kind == input.Bytes:
		return []byte(pick(r, oddText))
	case f.Kind == input.Duration && odd:
		return api.Duration(pick(r, []int64{f.Min, f.Max}))
	case f.Kind == input.Duration:
		return "1h"
	case f.Kind != input.String && odd:
		return pick(r, []int64{f.Min, f.Max})
	case f.Kind != input.String:
		return f.Min + r.Int64N(1+r.Int64N(6))
	case odd:
		return pick(r, oddText)
	case likely[f.Name] != nil:
		return pick(r, likely[f.Name])
	}
	return fmt.Sprint("word", r.IntN(50))
}

// call fails the test on a fault in rota, or on an answer that cannot be shown.
func (m *monkey) call(t *testing.T, caller *Member, op *api.Spec, in []byte) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if strings.Contains(string(in), `"wait"`) {
		defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	}
	reply, err := m.team.Server.Dispatcher.Do(ctx, api.Request{Credentials: caller.Credentials, Operation: op.Name, Input: in, Space: SpaceName, CountMail: true})
	if refusal, refused := errors.AsType[*api.Error](err); refused && refusal.Code != api.Internal && refusal.Fix != "" {
		return
	}
	if err == nil {
		m.succeeded[op.Name]++
		err = (&render.Text{}).Answer(op, reply.Output)
	}
	if err != nil {
		t.Errorf("%s %.600s by %s: %v", op.Name, in, caller.Handle, err)
	}
}

func (m *monkey) play(t *testing.T, seed uint64, calls int) {
	m.random = rand.New(rand.NewPCG(seed, 0))
	for i := range calls {
		if i%200 == 199 {
			m.team.Advance(time.Duration(m.random.Int64N(int64(6 * time.Hour))))
			for handle, role := range map[string]api.Role{"a": api.Writer, "b": api.Coordinator, "p": api.Writer} {
				m.call(t, m.team.Owner, api.Find("member.unblock"), fmt.Appendf(nil, `{"handle":%q}`, handle))
				m.call(t, m.team.Owner, api.MemberAdd.Spec, fmt.Appendf(nil, `{"handle":%q,"role":%q}`, handle, role))
			}
			m.team.Set(api.Settings{TaskLimit: new(1000), DirectMessages: new("on")})
		}
		op := pick(m.random, m.ops)
		in, err := json.Marshal(m.object(op.In))
		Must(t, err)
		m.call(t, pick(m.random, m.callers), op, in)
	}
}

func TestNoPlausibleCallIsAFault(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		m := newMonkey(team)
		m.play(t, 1, 40*len(m.ops))
		// Otherwise the run would show only that refusals work.
		if len(m.succeeded) < len(m.ops)*2/3 {
			t.Errorf("only %d of %d operations ever succeeded", len(m.succeeded), len(m.ops))
		}
	})
}

// FuzzOperations gives every operation any bytes at all, in a space with some history.
func FuzzOperations(f *testing.F) {
	seeds := &monkey{random: rand.New(rand.NewPCG(2, 0))}
	for _, op := range api.Operations() {
		in, err := json.Marshal(seeds.object(op.In))
		Must(f, err)
		f.Add(op.Name, uint8(0), in)
	}
	m := newMonkey(NewTeam(f, "sqlite"))
	m.callers[2].Finish(m.team.Owner.Add("First"))
	m.callers[2].Take(m.team.Owner.Add("Second"))
	f.Fuzz(func(t *testing.T, name string, caller uint8, in []byte) {
		if op := api.Find(name); slices.Contains(m.ops, op) {
			m.call(t, m.callers[int(caller)%len(m.callers)], op, in)
		}
	})
}
