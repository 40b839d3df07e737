package task_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

func init() {
	// Seeded and quick unless the command line says otherwise.
	for name, value := range map[string]string{"rapid.seed": "20270102", "rapid.checks": "12", "rapid.steps": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// modelTask is a task as the simplest reading of the rules has it: nothing is
// counted or indexed, and readiness is worked out each time.
type modelTask struct {
	state        api.TaskState
	after        []int64
	priority     int
	revision     int64
	seen         int64
	deferred     bool
	holder, last string
	lapsed       bool
	held         []string
}

type model struct {
	team   *Team
	owner  *Member
	agents []*Member
	tasks  []*modelTask
}

func (m *model) task(n int64) *modelTask { return m.tasks[n-1] }

func (t *modelTask) closed() bool {
	return t.state == api.TaskAccepted || t.state == api.TaskRetired || t.state == api.TaskDeleted
}

func (m *model) unmet(t *modelTask) []int64 {
	return slices.DeleteFunc(slices.Clone(t.after), func(n int64) bool { return m.task(n).closed() })
}

func (m *model) actionable(t *modelTask) bool { return !t.deferred && len(m.unmet(t)) == 0 }
func (m *model) ready(t *modelTask) bool      { return t.state == api.TaskOpen && m.actionable(t) }

func (m *model) numbers(where func(*modelTask) bool) (numbers []int64) {
	for i, t := range m.tasks {
		if where(t) {
			numbers = append(numbers, int64(i+1))
		}
	}
	return numbers
}

func (m *model) leadsTo(from, to int64) bool {
	return from == to || !m.task(from).closed() && slices.ContainsFunc(m.task(from).after, func(n int64) bool { return m.leadsTo(n, to) })
}

func (m *model) gone(n int64) bool {
	return m.task(n).state == api.TaskRetired || m.task(n).state == api.TaskDeleted
}

func (m *model) claim(t *modelTask, handle string) {
	t.state, t.holder, t.last, t.lapsed, t.seen, t.held = api.TaskClaimed, handle, handle, false, t.revision, append(t.held, handle)
}

// pick prefers a task for which the operation is likely to succeed.
func (m *model) pick(t *rapid.T, likely ...api.TaskState) (int64, *modelTask) {
	if len(m.tasks) == 0 {
		t.Skip("no task yet")
	}
	pool := m.numbers(func(task *modelTask) bool { return slices.Contains(likely, task.state) })
	if len(pool) == 0 || rapid.IntRange(0, 5).Draw(t, "any") == 5 {
		pool = m.numbers(func(*modelTask) bool { return true })
	}
	n := rapid.SampledFrom(pool).Draw(t, "task")
	return n, m.task(n)
}

func (m *model) agent(t *rapid.T) *Member { return m.agents[rapid.IntRange(0, 2).Draw(t, "agent")] }

func (m *model) drawAfter(t *rapid.T) (numbers []int64, refs []api.TaskRef) {
	refs = []api.TaskRef{}
	if len(m.tasks) > 0 {
		numbers = rapid.SliceOfNDistinct(rapid.Int64Range(1, int64(len(m.tasks))), 0, 2, rapid.ID).Draw(t, "after")
	}
	for _, n := range numbers {
		refs = append(refs, api.TaskNumber(n))
	}
	return numbers, refs
}

// allowed checks that rota and the model agree on whether a call succeeds.
func allowed[In, Out any](t *rapid.T, who *Member, op api.Op[In, Out], in In, want bool) bool {
	_, err := Try(who, op, in)
	if (err == nil) != want || api.CodeOf(err) == api.Internal {
		t.Fatalf("%s %+v by %s: the model allows it: %v; rota says: %v", op.Name, in, who.Handle, want, err)
	}
	return want
}

func (m *model) planning() map[string]func(*rapid.T) {
	add := func(t *rapid.T) {
		after, refs := m.drawAfter(t)
		priority := rapid.IntRange(1, 2).Draw(t, "priority")
		in := api.NewTask{Title: "Task", After: refs, Priority: &priority, Tags: []string{"all"}}
		if allowed(t, m.owner, api.TaskAdd, in, !slices.ContainsFunc(after, m.gone)) {
			m.tasks = append(m.tasks, &modelTask{state: api.TaskOpen, after: after, priority: priority, revision: 1})
		}
	}
	return map[string]func(*rapid.T){
		"add": add, "add again": add,
		"change": func(t *rapid.T) {
			n, task := m.pick(t, api.TaskOpen, api.TaskClaimed)
			after, refs := m.drawAfter(t)
			ok := (task.state == api.TaskOpen || task.state == api.TaskClaimed) && !slices.ContainsFunc(after, func(p int64) bool { return m.gone(p) || m.leadsTo(p, n) })
			if allowed(t, m.owner, api.TaskChange, api.TaskChangeIn{Task: n, Revision: task.revision, Reason: "Why", After: refs, Title: fmt.Sprint("Task ", task.revision)}, ok) {
				task.after = after
				task.revision++
			}
		},
		"retire": func(t *rapid.T) {
			n, task := m.pick(t)
			in, inherited := api.TaskRetireIn{Task: n, Reason: "Why"}, m.unmet(task)
			succeeded := rapid.Bool().Draw(t, "successor")
			if succeeded {
				in.Replacements = []api.PlanEntry{{NewTask: api.NewTask{Title: "Successor", Tags: []string{"all"}}}}
			}
			if !allowed(t, m.owner, api.TaskRetire, in, !task.closed()) {
				return
			}
			if task.state, task.holder, task.lapsed = api.TaskRetired, "", false; succeeded {
				m.tasks = append(m.tasks, &modelTask{state: api.TaskOpen, priority: 2, revision: 1})
				inherited = append(inherited, int64(len(m.tasks)))
			}
			for _, d := range m.tasks {
				if !d.closed() && slices.Contains(d.after, n) {
					d.after = slices.DeleteFunc(slices.Concat(d.after, inherited), func(p int64) bool { return p == n })
					d.revision++
				}
			}
		},
		"delete": func(t *rapid.T) {
			n, task := m.pick(t)
			waitedOn := slices.ContainsFunc(m.tasks, func(d *modelTask) bool { return !d.closed() && slices.Contains(d.after, n) })
			if allowed(t, m.owner, api.TaskDelete, api.TaskReasonIn{Task: n, Reason: "Why"}, task.state != api.TaskDeleted && task.last == "" && !waitedOn) {
				task.state = api.TaskDeleted
			}
		},
		"defer or resume": func(t *rapid.T) {
			n, task := m.pick(t)
			ok := task.state == api.TaskOpen || task.state == api.TaskClaimed
			if task.deferred {
				task.deferred = !allowed(t, m.owner, api.TaskResume, api.TaskIn{Task: n}, ok)
			} else {
				task.deferred = allowed(t, m.owner, api.TaskDefer, api.TaskDeferIn{Task: n, Reason: "Why"}, ok)
			}
		},
	}
}

func (m *model) working() map[string]func(*rapid.T) {
	heldBy := func(a *Member) []int64 { return m.numbers(func(t *modelTask) bool { return t.holder == a.Handle }) }
	finish := func(t *rapid.T) {
		n, task := m.pick(t, api.TaskClaimed)
		a, in := m.agent(t), api.TaskDoneIn{Task: n, Result: "Done"}
		if i := slices.IndexFunc(m.agents, func(a *Member) bool { return a.Handle == task.last }); i >= 0 && rapid.IntRange(0, 3).Draw(t, "stranger") < 3 {
			a = m.agents[i]
		}
		if rapid.Bool().Draw(t, "name the revision") {
			in.Revision = task.revision
		}
		mine := task.holder == a.Handle || task.lapsed && task.last == a.Handle
		if allowed(t, a, api.TaskDone, in, mine && len(m.unmet(task)) == 0 && (in.Revision != 0 || task.seen == task.revision)) {
			task.state, task.holder, task.lapsed, task.deferred, task.seen = api.TaskIsDone, "", false, false, task.revision
		}
	}
	return map[string]func(*rapid.T){
		"next": func(t *rapid.T) {
			a := m.agent(t)
			held := heldBy(a)
			want := slices.DeleteFunc(slices.Clone(held), func(n int64) bool { return !m.actionable(m.task(n)) })
			if len(want) == 0 && len(held) < 3 {
				want = m.numbers(m.ready)
				if slices.SortStableFunc(want, func(x, y int64) int { return m.task(x).priority - m.task(y).priority }); len(want) > 0 {
					m.claim(m.task(want[0]), a.Handle)
				}
			}
			if job := Do(a, api.Next, api.NextIn{Job: api.JobWork}); (job.Task == nil) != (len(want) == 0) || job.Task != nil && job.Task.Number != want[0] {
				t.Fatalf("next for %s: want the first of %v, got %+v", a.Handle, want, job)
			}
		},
		"take": func(t *rapid.T) {
			n, task := m.pick(t, api.TaskOpen)
			a := m.agent(t)
			if allowed(t, a, api.Next, api.NextIn{Task: n}, task.holder == a.Handle || m.ready(task) && len(heldBy(a)) < 3) && task.holder == "" {
				m.claim(task, a.Handle)
			}
		},
		"done": finish, "done again": finish,
		"confirm": func(t *rapid.T) {
			n, task := m.pick(t, api.TaskIsDone)
			if a := m.agent(t); allowed(t, a, api.TaskConfirm, api.TaskConfirmIn{Task: n}, task.state == api.TaskIsDone && !slices.Contains(task.held, a.Handle)) {
				task.state = api.TaskAccepted
			}
		},
		"reject": func(t *rapid.T) {
			n, task := m.pick(t, api.TaskIsDone)
			if a := m.agent(t); allowed(t, a, api.TaskReject, api.TaskRejectIn{Task: n, Reason: "Why"}, task.state == api.TaskIsDone && !slices.Contains(task.held, a.Handle)) {
				m.claim(task, task.last)
			}
		},
		"release": func(t *rapid.T) {
			n, task := m.pick(t, api.TaskClaimed)
			if a := m.agent(t); allowed(t, a, api.TaskRelease, api.TaskReasonIn{Task: n, Reason: "Why"}, task.holder == a.Handle) {
				task.state, task.holder = api.TaskOpen, ""
			}
		},
		"lapse": func(*rapid.T) {
			m.team.Advance(2 * claimTTL)
			for _, task := range m.tasks {
				if task.holder != "" {
					task.state, task.holder, task.lapsed = api.TaskOpen, "", true
				}
			}
			for _, a := range m.agents {
				Do(a, api.Status, api.None{}) // back again, so that a rejection returns to it
			}
		},
	}
}

// agree compares lists, counts and task.get with the model.
func (m *model) agree(t *rapid.T) {
	describe := func(state api.TaskState, holder string, ready bool, revision int64, waits []int64) string {
		return fmt.Sprint(state, " ", holder, " ", ready, revision, slices.Compact(slices.Sorted(slices.Values(waits))))
	}
	listed := func(in api.TaskListIn, where func(*modelTask) bool) []api.Task {
		in.Limit = 200
		page := Do(m.owner, api.TaskList, in)
		var got []int64
		for _, task := range page.Items {
			got = append(got, task.Number)
		}
		if want := m.numbers(where); !slices.Equal(got, want) || page.Total != int64(len(want)) {
			t.Fatalf("list %+v: want %v, got %v of %d", in, want, got, page.Total)
		}
		return page.Items
	}
	listed(api.TaskListIn{Ready: new(true), Tag: "all"}, m.ready)
	all := listed(api.TaskListIn{}, func(task *modelTask) bool { return task.state != api.TaskDeleted })
	if len(all) > 0 {
		all = append(all, m.owner.Task(all[len(m.tasks)%len(all)].Number))
	}
	for _, got := range all {
		task := m.task(got.Number)
		waits := m.unmet(task)
		if task.closed() {
			waits = nil
		}
		if want, is := describe(task.state, task.holder, m.ready(task), task.revision, waits), describe(got.State, string(got.Holder), got.Ready, got.Revision, got.WaitsFor); want != is {
			t.Fatalf("task %d: want %s, got %s", got.Number, want, is)
		}
	}
}

func TestRandomOperationsAgreeWithASimpleModel(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		agents, spaces := []*Member{team.Agent("a", ""), team.Agent("b", ""), team.Agent("c", "")}, 0
		rapid.Check(t, func(t *rapid.T) {
			spaces++
			name := fmt.Sprint("space", spaces)
			Do(team.Owner, api.SpaceCreate, api.SpaceCreateIn{Name: name})
			for _, c := range []*client.Client{team.Owner.Client, agents[0].Client, agents[1].Client, agents[2].Client} {
				c.Space = name
			}
			for _, a := range agents {
				Do(team.Owner, api.MemberAdd, api.MemberAddIn{Handle: a.Handle})
			}
			m := &model{team: team, owner: team.Owner, agents: agents}
			actions := m.planning()
			for name, action := range m.working() {
				actions[name] = action
			}
			actions[""] = m.agree
			t.Repeat(actions)
		})
	})
}
