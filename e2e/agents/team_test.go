// Package agents_test runs the real agent clients with rota set up in them. What it
// asserts about an agent's context comes from the requests that the scripted model recorded.
package agents_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"rota/api"
	"rota/e2e/clients"
	"rota/e2e/model"
	. "rota/internal/rotatest"
)

func TestMain(m *testing.M) { os.Exit(clients.Main(m, "rota/cmd/rota")) }

// team is a repository after `rota init` and `rota setup`, with one client and a scripted peer.
type team struct {
	*clients.Agent
	t      *testing.T
	handle string // of the client's first session
}

// newRepository has no client yet.
func newRepository(t *testing.T) *team {
	t.Helper()
	// These tests are about what is delivered, so a busy machine must not make a hook give up.
	machine := clients.NewMachine(t).With("ROTA_LISTEN=127.0.0.1:0", "ROTA_HOOK_TIMEOUT=9s")
	t.Cleanup(func() { _ = machine.Command("rota", "stop").Run() })
	machine.Run("rota", "init")
	return &team{Agent: &clients.Agent{Machine: machine}, t: t}
}

func newTeam(t *testing.T, client clients.Client, setupFlags ...string) *team {
	t.Helper()
	tm := newRepository(t)
	tm.Agent, tm.handle = tm.Install(client), client.Name()+"-1"
	tm.Run("rota", append([]string{"setup", client.Name()}, setupFlags...)...)
	return tm
}

func eachClient(t *testing.T, test func(t *testing.T, tm *team)) {
	t.Parallel()
	for _, client := range clients.All() {
		t.Run(client.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, newTeam(t, client))
		})
	}
}

// peer runs rota as another agent.
func (tm *team) peer(args ...string) string {
	tm.t.Helper()
	return tm.With("ROTA_AS=peer").Run("rota", args...)
}

// owner runs rota as the person.
func (tm *team) owner(args ...string) string {
	tm.t.Helper()
	token, err := os.ReadFile(tm.Path("../data/owner.token"))
	Must(tm.t, err)
	return tm.With("ROTA_TOKEN="+string(token)).Run("rota", args...)
}

// sends is the peer's message to the client's agent.
func (tm *team) sends(text string) func() {
	return func() { tm.peer("post", "send", "--to", tm.handle, "--body", text) }
}

func read[Out any](tm *team, args ...string) (out Out) {
	tm.t.Helper()
	Must(tm.t, json.Unmarshal([]byte(tm.owner(append(args, "--json")...)), &out))
	return out
}

func (tm *team) task() api.Task { return read[api.TaskOut](tm, "task", "get", "1").Task }

func (tm *team) sessions() []api.Session {
	return read[api.List[api.Session]](tm, "session", "list").Items
}

func (tm *team) exists(name string) bool {
	_, err := os.Stat(tm.Path(name))
	return err == nil
}

// blocks is a shell command that makes the file NAME.started, and runs until there is a NAME.go.
func (tm *team) blocks(name string) model.Call {
	return tm.Shell("touch " + name + ".started; until [ -e " + name + ".go ]; do sleep 0.1; done")
}

// during runs act while the command of blocks does.
func (tm *team) during(name string, act func()) func() {
	return func() {
		go func() {
			Eventually(tm.t, "the command starts", func() bool { return tm.exists(name + ".started") })
			act()
			tm.WriteFile(name+".go", "")
		}()
	}
}

// firstIn checks that text is first in request n, counting from 1, and from then on exactly once in each.
func firstIn(t *testing.T, requests []model.Request, n int, text string) {
	t.Helper()
	if len(requests) < n {
		t.Fatalf("%s: the model got %d requests, want at least %d", text, len(requests), n)
	}
	var got []int
	for _, r := range requests {
		got = append(got, r.Count(text))
	}
	if want := slices.Concat(make([]int, n-1), slices.Repeat([]int{1}, len(requests)-n+1)); !slices.Equal(got, want) {
		t.Errorf("%s: the requests have it %v times, want %v", text, got, want)
	}
}
