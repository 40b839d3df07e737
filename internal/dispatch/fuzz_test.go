package dispatch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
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
	m := &monkey{team: team, ops: Harmless(), succeeded: map[string]int{}}
	m.callers = []*Member{team.Owner, team.Owner, team.Agent("a", api.Writer), team.Agent("b", api.Coordinator), team.Person("p", api.Writer), team.WithToken("")}
	return m
}

// call fails the test on a fault in rota, or on an answer that cannot be shown.
func (m *monkey) call(t testing.TB, caller *Member, op *api.Spec, in []byte) {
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

// passTime now and then moves the clock, and undoes what would refuse every later call.
func (m *monkey) passTime(t testing.TB, calls int) {
	if calls%200 != 199 {
		return
	}
	m.team.Advance(time.Duration(m.random.Int64N(int64(6 * time.Hour))))
	for handle, role := range map[string]api.Role{"a": api.Writer, "b": api.Coordinator, "p": api.Writer} {
		m.call(t, m.team.Owner, api.Find("member.unblock"), fmt.Appendf(nil, `{"handle":%q}`, handle))
		m.call(t, m.team.Owner, api.MemberAdd.Spec, fmt.Appendf(nil, `{"handle":%q,"role":%q}`, handle, role))
	}
	m.call(t, m.team.Owner, api.SpaceSet.Spec, []byte(`{"task_limit":100000,"direct_messages":"on"}`))
}

func (m *monkey) play(t testing.TB, seed uint64, calls int) {
	m.random = rand.New(rand.NewPCG(seed, 0))
	for i := range calls {
		m.passTime(t, i)
		op := Pick(m.random, m.ops)
		in, err := json.Marshal(Plausible(m.random, op.In))
		Must(t, err)
		m.call(t, Pick(m.random, m.callers), op, in)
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

// onBoth returns what makes a call on both databases, in spaces with some history.
func onBoth(f *testing.F) func(t *testing.T, name string, caller uint8, in []byte) {
	monkeys := []*monkey{newMonkey(NewTeam(f, "sqlite")), newMonkey(NewTeam(f, Postgres(f)))}
	for _, m := range monkeys {
		m.team.Fill()
		m.random = rand.New(rand.NewPCG(3, 0))
	}
	calls := 0
	return func(t *testing.T, name string, caller uint8, in []byte) {
		if op := api.Find(name); slices.Contains(monkeys[0].ops, op) {
			calls++
			for _, m := range monkeys {
				m.passTime(t, calls)
				m.call(t, m.callers[int(caller)%len(m.callers)], op, in)
			}
		}
	}
}

// FuzzOperations gives every operation any bytes at all.
func FuzzOperations(f *testing.F) {
	seeds := rand.New(rand.NewPCG(2, 0))
	for _, op := range api.Operations() {
		in, err := json.Marshal(Plausible(seeds, op.In))
		Must(f, err)
		f.Add(op.Name, uint8(0), in)
	}
	f.Fuzz(onBoth(f))
}

// FuzzFields puts any text in one field of a plausible input, which gets past
// the JSON to what rules parse: cursors, times, names, queries and mentions.
func FuzzFields(f *testing.F) {
	type place struct {
		op string
		input.Field
	}
	var places []place
	for _, op := range Harmless() {
		for _, field := range input.Fields(op.In) {
			if field.Kind == input.String && field.Enum == nil {
				places = append(places, place{op.Name, field})
			}
		}
	}
	for i, text := range []string{"1", "1.2", "2030-01-08T09:00:00Z", "@a [[task:1]] `b`", "task:1@1", "src/**"} {
		f.Add(uint64(i), text)
	}
	call := onBoth(f)
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		r := rand.New(rand.NewPCG(seed, uint64(len(text))))
		at := Pick(r, places)
		values := Plausible(r, api.Find(at.op).In)
		if values[at.Name] = text; at.List {
			values[at.Name] = []string{text}
		}
		in, err := json.Marshal(values)
		Must(t, err)
		call(t, at.op, uint8(r.IntN(5)), in)
	})
}
