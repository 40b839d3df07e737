package demo

import (
	"fmt"
	"strings"

	"rota/api"
)

// The plan's tasks, by number.
const (
	schema int64 = iota + 1
	hashing
	endpoint
	guide
)

func (s *stage) play() {
	s.print("Three scripted agents build a sign-in feature on a throwaway server. No model runs.")
	call(s.person, api.SpaceCreate, api.SpaceCreateIn{Name: spaceName, Title: "Sign-in for the shop"})
	call(s.person, api.SpaceSet, api.Settings{Upkeep: new(false)}) // the shop shows chores
	s.plan()
	builder, tester, planner := s.agent(s.person, "builder", "36", api.Writer), s.agent(s.person, "tester", "35", api.Writer), s.agent(s.person, "planner", "33", api.Coordinator)

	s.scene("Each agent asks next, and is told what the plan needs")
	builder.next(api.JobWork, schema)
	tester.next(api.JobWork, hashing)
	planner.next(api.JobStop, 0)

	s.scene("Work counts only when someone else has checked it")
	builder.done(schema, "Added the users table", 0)
	builder.says("tries to confirm its own work")
	refused(builder, api.TaskConfirm, api.TaskConfirmIn{Task: schema}, api.TaskSelfCheck)
	planner.next(api.JobCheck, schema)
	planner.confirm(schema, "The migration runs up and down")

	s.scene("A rejection goes back to the doer, with the reason")
	tester.done(hashing, "Passwords are hashed with SHA-256", 0)
	builder.next(api.JobCheck, hashing)
	builder.reject(hashing, "SHA-256 is fast and unsalted; the task asks for a slow hash")
	tester.next(api.JobWork, hashing)
	tester.done(hashing, "Passwords are hashed with Argon2id", 0)
	builder.next(api.JobCheck, hashing)
	builder.confirm(hashing, "Equal passwords now give different hashes")

	s.scene("The plan changes under a working agent, which cannot miss it")
	builder.next(api.JobWork, endpoint)
	changed := call(planner, api.TaskChange, api.TaskChangeIn{
		Task: endpoint, Revision: 1, Reason: "Guessing passwords must be slow",
		Criteria: []string{"A wrong password answers 401", "Five failures lock the account for a minute"},
	}).Task
	planner.says("changes #%d to revision %d: five failures lock the account", endpoint, changed.Revision)
	builder.says("tries to finish the old revision")
	refused(builder, api.TaskDone, api.TaskDoneIn{Task: endpoint, Result: "Added POST /sign-in"}, api.TaskChanged)
	builder.done(endpoint, "Added POST /sign-in, with the lock", changed.Revision)
	tester.next(api.JobCheck, endpoint)
	tester.confirm(endpoint, "The sixth attempt is refused")

	s.scene("The plan drains, and every agent is told to stop")
	planner.next(api.JobWork, guide)
	planner.done(guide, "Wrote docs/sign-in.md", 0)
	tester.next(api.JobCheck, guide)
	tester.confirm(guide, "Its commands work as written")
	for _, a := range []*actor{builder, tester, planner} {
		a.readMail()
		a.next(api.JobStop, 0)
	}
	s.print("\nTo start in a repository of your own: rota init")
}

func (s *stage) plan() {
	entry := func(key, title, criterion string, after ...api.TaskRef) api.PlanEntry {
		return api.PlanEntry{Key: key, NewTask: api.NewTask{Title: title, Criteria: []string{criterion}, After: after}}
	}
	call(s.person, api.TaskPlan, api.TaskPlanIn{Tasks: []api.PlanEntry{
		entry("schema", "Add the users table", "The migration runs up and down"),
		entry("hashing", "Hash passwords", "The hash is slow and salted"),
		entry("endpoint", "Add the sign-in endpoint", "A wrong password answers 401", "schema", "hashing"),
		entry("guide", "Document signing in", "Its commands work as written", "endpoint"),
	}})
	s.scene("A person writes the plan")
	for _, t := range call(s.person, api.TaskList, api.TaskListIn{}).Items {
		waits := ""
		for _, n := range t.WaitsFor {
			waits += fmt.Sprintf(" #%d", n)
		}
		if waits != "" {
			waits = ", after" + waits
		}
		s.person.says("#%d %s%s", t.Number, t.Title, waits)
	}
}

// next asks for a job, which must be the one that the script goes on with.
func (a *actor) next(want api.Job, task int64) {
	job := call(a, api.Next, api.NextIn{})
	switch s := a.stage; {
	case s.err != nil:
	case job.Job != want || job.Task != nil && job.Task.Number != task:
		s.err = fmt.Errorf("the demo expected %s for %s, and next said %s (%s)", want, a.name, job.Job, job.Why)
	case job.Task == nil:
		a.says("next → stop (%s)", job.Why)
	default:
		a.says("next → %s #%d %s", job.Job, task, job.Task.Title)
	}
}

func (a *actor) done(task int64, result string, revision int64) {
	call(a, api.TaskDone, api.TaskDoneIn{Task: task, Result: result, Revision: revision, Verified: []string{"go test ./..."}})
	a.says("done #%d: %s", task, result)
}

func (a *actor) confirm(task int64, note string) {
	t := call(a, api.TaskConfirm, api.TaskConfirmIn{Task: task, Note: note, Check: api.Check{Method: "ran"}}).Task
	a.says("confirms #%d: %s → %s (%s)", task, note, t.State, strings.ReplaceAll(string(t.Review), "_", " "))
}

func (a *actor) reject(task int64, reason string) {
	t := call(a, api.TaskReject, api.TaskRejectIn{Task: task, Reason: reason}).Task
	a.says("rejects #%d: %s → back with %s", task, reason, t.Holder)
}
