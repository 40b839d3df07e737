package run

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/identity"
	"rota/internal/core/journal"
	"rota/internal/core/session"
	"rota/internal/store"
)

// Silence is how long a runner may go unheard before it is taken for dead.
const Silence = 2 * time.Minute

// Runner is a runner's row.
type Runner struct {
	api.Runner
	place                string
	retryAt, scheduledAt time.Time
	diesAt               time.Time // on the Uptime clock
	// mark tells whether the run under way did anything: for mail it is the oldest
	// item at its start, and for a job the latest event.
	mark int64
}

// Topic is woken when something is due for an agent's runner, or it is told to stop.
func Topic(agent string) string { return "runner/" + agent }

const runnerColumns = `agent, id, place, terms, state, run, mark, failures, retry_at, scheduled_at, due_at, started_at, seen_at, dies_at`

func (r *Runner) columns() []any {
	return []any{
		&r.Agent, &r.ID, &r.place, store.JSON(&r.RunnerTerms), &r.State, &r.Run, &r.mark, &r.Failures,
		&r.retryAt, &r.scheduledAt, &r.DueAt, &r.StartedAt, &r.SeenAt, &r.diesAt,
	}
}

func selectRunners(c *core.Call, where string, args ...any) []*Runner {
	rows := c.Query(`SELECT `+runnerColumns+` FROM runners WHERE space = ? AND `+where, append([]any{c.Space}, args...)...)
	runners := make([]*Runner, len(rows))
	for i, row := range rows {
		runners[i] = &Runner{}
		row.Scan(runners[i].columns()...)
	}
	return runners
}

// Of returns an agent's latest runner, live or not, or nil.
func Of(c *core.Call, agent string) *Runner {
	if found := selectRunners(c, `agent = ?`, agent); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (r *Runner) save(c *core.Call) {
	c.Exec(`DELETE FROM runners WHERE space = ? AND agent = ?`, c.Space, r.Agent)
	c.Exec(`INSERT INTO runners (space, `+runnerColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, append([]any{c.Space}, r.columns()...)...)
	r.setTimers(c)
}

func (r *Runner) setTimers(c *core.Call) {
	if r.State.Live() || r.Run != 0 {
		c.DueBy(c.WallTime(r.diesAt))
	}
	if r.DueAt.After(c.Now) {
		c.DueBy(r.DueAt)
	}
}

func (r *Runner) seen(c *core.Call) { r.SeenAt, r.diesAt = c.Now, c.Uptime().Add(Silence) }

func (r *Runner) record(c *core.Call, event string) {
	journal.Append(c, "runner."+event, "member:"+r.Agent, journal.Facts{"runner": r.ID})
}

// Register makes the caller its agent's one runner.
func Register(c *core.Call, in *api.RunnerStartIn) (api.RunnerOut, error) {
	switch {
	case c.Caller.Kind != api.Agent:
		return api.RunnerOut{}, errNotAnAgent()
	case in.MaxCost <= 0 || in.Every > 0 && in.Every.Std() < time.Second:
		return api.RunnerOut{}, api.Errorf(api.Invalid, "max_cost must be above 0, and every at least 1s").WithFix("Raise it.")
	}
	r := &Runner{place: in.Place, Runner: api.Runner{Agent: c.Me(), State: api.RunnerWaiting, RunnerTerms: in.RunnerTerms, StartedAt: c.Now}}
	if in.Every > 0 {
		r.scheduledAt = c.Now.Add(in.Every.Std())
	}
	if last := Of(c, c.Me()); last != nil {
		if (last.State.Live() || last.Run != 0) && (in.Place == "" || in.Place != last.place) {
			return api.RunnerOut{}, api.Errorf(api.RunnerActive, "%s already has the runner %d", c.Me(), last.ID).With("runner", last.ID).
				WithFix("Stop it with `runner.stop`. One that was killed is given up after %s.", api.Duration(Silence))
		}
		last.abandonRun(c, api.RunLost)
		// Restarts must not put a schedule off for ever.
		if !last.scheduledAt.IsZero() && last.scheduledAt.Before(r.scheduledAt) {
			r.scheduledAt = last.scheduledAt
		}
	}
	r.ID = c.NextNumber("runner_ids")
	if session.Live(c.Tx, r.Agent) != nil {
		r.State = api.RunnerOccupied
	}
	r.seen(c)
	r.attend(c)
	r.changed(c)
	r.save(c)
	r.record(c, "started")
	c.Wake(Topic(r.Agent))
	return api.RunnerOut{Runner: r.Runner}, nil
}

// own returns the caller's runner, which has just been heard from. One that was
// given up for dead, as on a machine that slept, comes back.
func own(c *core.Call, id int64) (*Runner, error) {
	r := Of(c, c.Me())
	if r == nil || r.ID != id {
		return nil, api.Errorf(api.RunnerEnded, "runner %d is not %s's runner; another may have replaced it", id, c.Me()).WithFix("See `runner.list`.")
	}
	if r.seen(c); r.State == api.RunnerDied {
		r.State = api.RunnerWaiting
		r.record(c, "revived")
		r.changed(c)
	}
	return r, nil
}

// Stop ends a runner. Unless the runner itself asks, its run is left for it to
// end and report, so that the next cannot start beside it.
func Stop(c *core.Call, in *api.RunnerIn) (api.RunnerOut, error) {
	found := selectRunners(c, `id = ?`, in.Runner)
	if len(found) == 0 {
		return api.RunnerOut{}, api.Errorf(api.NotFound, "there is no runner %d", in.Runner).WithFix("See them with `runner.list`.")
	}
	r := found[0]
	if agent, _ := identity.Find(c.Tx, r.Agent); c.Me() != r.Agent && c.Me() != agent.Operator && !c.Caller.Role.AtLeast(api.Admin) {
		return api.RunnerOut{}, api.Errorf(api.Denied, "only %s's operator or an admin can stop its runner", r.Agent).WithFix("Ask %s.", agent.Operator)
	}
	if c.Me() == r.Agent {
		r.abandonRun(c, api.RunStopped)
	}
	if r.State.Live() {
		r.end(c, api.RunnerStopped)
	}
	if c.Me() != r.Agent {
		r.State = api.RunnerStopped // someone has seen to one that failed or died
	}
	r.save(c)
	return api.RunnerOut{Runner: r.Runner}, nil
}

// Vacate stops the runner of a member that has been removed.
func Vacate(c *core.Call, handle string) {
	if r := Of(c, handle); r != nil {
		r.abandonRun(c, api.RunStopped)
		r.State, r.DueAt = api.RunnerStopped, time.Time{}
		r.save(c)
	}
}

func (r *Runner) end(c *core.Call, state api.RunnerState) {
	r.State, r.DueAt = state, time.Time{}
	r.record(c, string(state))
	r.attend(c)
	r.changed(c)
	c.Wake(Topic(r.Agent))
}

// Sweep gives up on silent runners, and wakes those that have something due.
func Sweep(c *core.Call) {
	for _, r := range selectRunners(c, `(run <> 0 OR state NOT IN ('stopped', 'failed', 'died'))`) {
		if !r.diesAt.After(c.Uptime()) {
			if r.abandonRun(c, api.RunLost); r.State.Live() {
				r.end(c, api.RunnerDied)
			}
			r.save(c)
			continue
		}
		if !r.DueAt.IsZero() && !r.DueAt.After(c.Now) {
			c.Wake(Topic(r.Agent))
		}
		r.setTimers(c)
	}
}

// ListRunners lists each agent's latest runner.
func ListRunners(c *core.Call, in *api.Page) (api.List[api.Runner], error) {
	var runners []api.Runner
	for _, r := range selectRunners(c, `agent > ? ORDER BY agent LIMIT ?`, in.After, in.Size()+1) {
		runners = append(runners, r.Runner)
	}
	var total int64
	c.Get(`SELECT COUNT(*) FROM runners WHERE space = ?`, c.Space).Scan(&total)
	return core.PageOf(*in, runners, total, func(r api.Runner) string { return r.Agent }), nil
}
