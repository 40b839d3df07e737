package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

// scriptedAgent drives the work loop through one interface.
type scriptedAgent struct {
	next          func() (job api.Job, task int64, finished bool, err error)
	done, confirm func(task int64) error
}

const pollWait = "200ms"

func cliAgent(s *Shell) scriptedAgent {
	run := func(args ...string) (string, error) {
		o := s.Try(args...)
		if o.Exit != 0 {
			return "", errors.New(o.Stderr)
		}
		return o.Stdout, nil
	}
	act := func(verb string) func(int64) error {
		return func(task int64) error { _, err := run(verb, fmt.Sprint(task), "By the CLI"); return err }
	}
	return scriptedAgent{func() (api.Job, int64, bool, error) { return readJob(run("next", "--wait", pollWait)) }, act("done"), act("confirm")}
}

func mcpAgent(m *MCP) scriptedAgent {
	call := func(tool string, args Args) (string, error) {
		text, refused := m.Try(tool, args)
		if refused {
			return "", errors.New(text)
		}
		return text, nil
	}
	return scriptedAgent{
		func() (api.Job, int64, bool, error) { return readJob(call("next", Args{"wait": pollWait})) },
		func(task int64) error { _, err := call("done", Args{"task": task, "result": "By MCP"}); return err },
		func(task int64) error { _, err := call("check", Args{"task": task, "verdict": "confirm"}); return err },
	}
}

var jobLine = regexp.MustCompile(`(?m)^(work|check|stop)(?:: task (\d+)| \((finished)?)`)

// readJob reads next's answer as a model would: from the text.
func readJob(text string, err error) (api.Job, int64, bool, error) {
	match := jobLine.FindStringSubmatch(text)
	if match == nil {
		return "", 0, false, errors.Join(err, errors.New("no job in: "+text))
	}
	task, _ := strconv.ParseInt(match[2], 10, 64)
	return api.Job(match[1]), task, match[3] != "", nil
}

func goAgent(ctx context.Context, c *client.Client) scriptedAgent {
	return scriptedAgent{
		func() (api.Job, int64, bool, error) {
			job, err := client.Call(ctx, c, api.Next, api.NextIn{Wait: api.Duration(200 * time.Millisecond)})
			if job.Task == nil {
				return job.Job, 0, job.Finished, err
			}
			return job.Job, job.Task.Number, false, err
		},
		func(task int64) error {
			_, err := client.Call(ctx, c, api.TaskDone, api.TaskDoneIn{Task: task, Result: "By the Go client"})
			return err
		},
		func(task int64) error {
			_, err := client.Call(ctx, c, api.TaskConfirm, api.TaskConfirmIn{Task: task})
			return err
		},
	}
}

func (a scriptedAgent) drain(ctx context.Context) error {
	for ctx.Err() == nil {
		job, task, finished, err := a.next()
		switch {
		case finished:
			return nil
		case job == api.JobWork:
			err = a.done(task)
		case job == api.JobCheck:
			err = a.confirm(task)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// goClient admits a new agent to the shell's space and returns its client.
func goClient(s *Shell, handle string) *client.Client {
	s.Helper()
	owner := s.AsOwner()
	c := client.New(JSON[api.ServerOut](owner, "server", "get").URL, JSON[api.NewTokenOut](owner, "agent", "create", handle).Token)
	owner.Run("member", "add", handle)
	c.Space = "shop"
	return c
}

func everyPage[In, Item any](t *testing.T, c *client.Client, op api.Op[In, api.List[Item]], in func(api.Page) In) (all []Item) {
	t.Helper()
	for page, more := (api.Page{Limit: 200}), true; more; {
		list, err := client.Call(t.Context(), c, op, in(page))
		Must(t, err)
		all, page.After, more = append(all, list.Items...), api.Cursor(list.Cursor), list.More
	}
	return all
}

// drainAndAudit has three agents empty the shell's space, then checks the journal.
func drainAndAudit(t *testing.T, s *Shell, open int) {
	s.AsOwner().Run("space", "set", "--upkeep=false")
	c := goClient(s, "by-go")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var running sync.WaitGroup
	for _, agent := range []scriptedAgent{cliAgent(s.As("by-cli")), mcpAgent(s.As("by-mcp").MCP()), goAgent(ctx, c)} {
		running.Go(func() {
			if err := agent.drain(ctx); err != nil {
				t.Error(err)
				cancel()
			}
		})
	}
	running.Wait()

	type step struct {
		actor string
		seq   int64
	}
	steps, workers := map[string][]step{}, map[string]bool{}
	for _, e := range everyPage(t, c, api.EventList, func(p api.Page) api.EventListIn { return api.EventListIn{Page: p} }) {
		steps[e.Type+" "+e.Subject] = append(steps[e.Type+" "+e.Subject], step{e.Actor, e.Seq})
	}
	of := func(event string, task int64) []step { return steps[fmt.Sprint("task.", event, " task:", task)] }
	for _, task := range everyPage(t, c, api.TaskList, func(p api.Page) api.TaskListIn { return api.TaskListIn{Page: p} }) {
		Equal(t, task.State, api.TaskAccepted)
		if task.Review == api.ReviewImported {
			continue
		}
		open--
		claimed, done, confirmed := of("claimed", task.Number), of("result", task.Number), of("confirmed", task.Number)
		Equal(t, []int{len(claimed), len(done), len(confirmed)}, []int{1, 1, 1})
		if workers[done[0].actor] = true; confirmed[0].actor == done[0].actor {
			t.Errorf("task %d was checked by its doer", task.Number)
		}
		for _, prerequisite := range task.After {
			for _, accepted := range of("accepted", prerequisite) {
				if accepted.seq > claimed[0].seq {
					t.Errorf("task %d was taken before %d was accepted", task.Number, prerequisite)
				}
			}
		}
	}
	Equal(t, open, 0)
	if len(workers) < 2 {
		t.Errorf("only %v did any work", workers)
	}
}

func TestThreeAgentsDrainTheBeadsProject(t *testing.T) {
	t.Parallel()
	export := SharedData(t, "beads-project.jsonl")
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		s.Run("init")
		report := JSON[api.ImportOut](s, "import", export)
		Equal(t, []int{report.Tasks, report.Open, len(report.Dropped)}, []int{704, 301, 30})
		drainAndAudit(t, s, 301)
	})
}

func TestThreeAgentsDrainAPlan(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		s.Run("init")
		var plan []api.PlanEntry
		for i := range 60 {
			entry := api.PlanEntry{Key: fmt.Sprint("k", i), NewTask: api.NewTask{Title: fmt.Sprint("Task ", i)}}
			if i > 3 {
				entry.After = []api.TaskRef{api.TaskRef(fmt.Sprint("k", i/2)), api.TaskRef(fmt.Sprint("k", i-4))}
			}
			plan = append(plan, entry)
		}
		encoded, err := json.Marshal(plan)
		Must(t, err)
		Contains(t, s.Run("task", "plan", "--file", s.Write("../plan.json", "\ufeff"+string(encoded)+"\r\n\r\n")), "tasks 1 to 60")
		drainAndAudit(t, s, 60)
	})
}

func TestFiftyClientsTakeOneTask(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		s.Run("init")
		s.Run("add", "Wanted by all")
		var takers []func() (refusal string)
		for i := range 50 {
			switch name := fmt.Sprint("agent", i); i % 4 {
			case 0:
				takers = append(takers, func() string { return s.As(name).Try("next", "1").Stderr })
			case 1:
				m := s.As(name).MCP()
				takers = append(takers, func() string {
					if text, refused := m.Try("next", Args{"task": "#1"}); refused {
						return text
					}
					return ""
				})
			case 2:
				endpoint := withToken(t, goClient(s, name), JSON[api.ServerOut](s.AsOwner(), "server", "get").URL)
				session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: endpoint}, nil)
				Must(t, err)
				takers = append(takers, func() string {
					defer func() { _ = session.Close() }()
					switch result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "next", Arguments: Args{"task": 1}}); {
					case err != nil:
						return err.Error()
					case result.IsError:
						return result.Content[0].(*mcp.TextContent).Text
					}
					return ""
				})
			default:
				c := goClient(s, name)
				takers = append(takers, func() string {
					if _, err := client.Call(t.Context(), c, api.Next, api.NextIn{Task: 1}); err != nil {
						return err.Error()
					}
					return ""
				})
			}
		}
		refusals := make([]string, len(takers))
		var running sync.WaitGroup
		for i, take := range takers {
			running.Go(func() { refusals[i] = take() })
		}
		running.Wait()

		holder := string(JSON[api.TaskOut](s, "task", "get", "1").Task.Holder)
		for i, refusal := range refusals {
			if fmt.Sprint("agent", i) == holder {
				Equal(t, refusal, "")
			} else {
				Contains(t, refusal, "TASK_NOT_OPEN", "held by "+holder)
			}
		}
	})
}
