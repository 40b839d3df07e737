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

// FuzzOperations gives every operation any bytes at all, in a space with some history.
func FuzzOperations(f *testing.F) {
	seeds := rand.New(rand.NewPCG(2, 0))
	for _, op := range api.Operations() {
		in, err := json.Marshal(Plausible(seeds, op.In))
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
