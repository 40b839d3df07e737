package rotatest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rota/api"
)

// History is what a team did in a space, week by week, for up to a year.
type History struct {
	Rows   int // tasks, and as many posts
	Agents int // of the owner's, named by agentName
}

// A week has at least this many of the tasks.
const leastWeek = 50

func (h History) weeks() int { return max(1, min(50, h.Rows/leastWeek)) }

const (
	week = 7 * 24 * time.Hour
	// Lately is how long before its end a history's last week is lived, all at once.
	Lately = 2 * time.Hour
)

// Span is how far Live moves the clock.
func (h History) Span() time.Duration { return time.Duration(h.weeks()-1)*week + Lately }

func agentName(i int) string { return fmt.Sprint("agent", i) }
func someTag() string        { return fmt.Sprint("area", skewed(40)) }
func someChannel() string    { return fmt.Sprint("topic", skewed(30)) }
func someMark() string       { return fmt.Sprint("error:E", skewed(2000)) }
func someCommit() string {
	return fmt.Sprintf("%016x%016x%08x", rand.Uint64(), rand.Uint64(), rand.Uint32())
}

// life is a History under way.
type life struct {
	History
	owner actor
	week  int
	tasks int // so far
}

// Live gives an empty space its history, through operations alone. Eight tasks
// in ten are imported as finished, one is done and checked here, and one stays
// open. advance moves the server's clock.
func (h History) Live(via api.Transport, ownerToken, space string, advance func(time.Duration)) error {
	l := &life{History: h, owner: actor{api.Credentials{Token: ownerToken}, space, via}}
	err := perform(func() {
		l.owner.do("space.set", "task_limit", 1_000_000)
		together(h.Agents, func(i int) { l.agent(i).do("status") })
		for ; l.week < h.weeks()-1; l.week++ {
			l.liveWeek()
			advance(week)
		}
	})
	if err != nil {
		return err
	}
	return h.LiveLately(via, ownerToken, space, advance)
}

// LiveLately is the last week of Live, which leaves work under way. A space that
// was filled long ago can have it again.
func (h History) LiveLately(via api.Transport, ownerToken, space string, advance func(time.Duration)) error {
	l := &life{History: h, week: h.weeks() - 1}
	l.owner = actor{api.Credentials{Token: ownerToken}, space, func(ctx context.Context, req api.Request) (api.Reply, error) {
		if api.Find(req.Operation).Write { // earlier weeks' keys would be forgotten by now
			req.IdempotencyKey = someCommit()
		}
		return via(ctx, req)
	}}
	return perform(func() {
		l.liveWeek()
		l.leaveUnfinished()
		advance(Lately)
		l.owner.do("status") // which ends the timers that are due
	})
}

func (l *life) liveWeek() {
	posts := func() int { return l.owner.do("post.list", "limit", 1).count("total") }
	share, before := l.Rows/l.weeks(), posts()
	l.importFinished(share * 8 / 10)
	l.plan(share * 2 / 10)
	l.work(share / 10)
	l.decide(share/1000 + 1)
	l.ask(share/100 + 1)
	l.talk(before + share - posts())
	l.readMail()
}

// together calls step for 0 to n-1, enough at once to fill the writer's groups.
func together(n int, step func(i int)) {
	var running sync.WaitGroup
	var next atomic.Int64
	failures := make([]error, min(n, 200))
	for worker := range failures {
		running.Go(func() {
			failures[worker] = perform(func() {
				for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
					step(int(i))
				}
			})
		})
	}
	running.Wait()
	if err := cmp.Or(failures...); err != nil {
		panic(scriptError{err})
	}
}

func (l *life) agent(i int) actor { return l.owner.as(agentName(i % l.Agents)) }

// crew is how many agents are there in one week.
func (l *life) crew() int { return min(l.Agents, max(10, l.Agents/5)) }

// present is one of this week's crew. Agents come and go, but the first stays.
func (l *life) present(i int) actor {
	if i %= l.crew(); i == 0 {
		return l.agent(0)
	}
	return l.agent(1 + (i-1+l.week*(l.Agents-l.crew())/max(1, l.weeks()-1))%(l.Agents-1))
}

// earlier picks the prerequisites of the i-th of a batch: none, or some of the thirty before it.
func earlier(i int) (found []int) {
	for back := 0; back < i && rand.N(2) == 0; {
		if back += 1 + rand.N(10); back <= min(i, 30) {
			found = append(found, i-back)
		}
	}
	return found
}

func (l *life) importFinished(n int) {
	var file strings.Builder
	l.tasks = l.owner.do("task.list", "limit", 1).count("total")
	id := func(i int) string { return fmt.Sprintf("old-%07d-%06d", l.tasks, i) }
	for i := range n {
		var edges []Args
		for _, before := range earlier(i) {
			edges = append(edges, Args{"depends_on_id": id(before), "type": "blocks"})
		}
		_ = json.NewEncoder(&file).Encode(Args{
			"id": id(i), "title": Prose(6), "description": Prose(25), "status": "closed", "priority": rand.N(5), "labels": []string{someTag()}, "dependencies": edges,
		})
	}
	l.owner.do("task.import", "content", file.String())
	l.tasks += n
}

func (l *life) plan(n int) {
	entries := make([]Args, n)
	for i := range entries {
		after := []string{}
		for _, before := range earlier(i) {
			after = append(after, fmt.Sprint("k", before))
		}
		entries[i] = Args{"key": fmt.Sprint("k", i), "title": Prose(6), "body": Prose(25), "criteria": []string{Prose(5)}, "priority": rand.N(5), "tags": []string{someTag()}, "after": after}
		switch rand.N(20) {
		case 0:
			entries[i]["assignee"] = l.present(rand.N(l.crew())).As
		case 1:
			entries[i]["paths"] = []string{fmt.Sprintf("src/p%d/**", l.tasks+i)}
		}
	}
	l.owner.do("task.plan", "tasks", entries)
	l.tasks += n
}

func (l *life) work(n int) {
	together(l.crew(), func(i int) {
		doer, checker := l.present(i), l.present(i+1)
		for job := i; job < n; job += l.crew() {
			task := doer.do("next", "job", "work").at("task.number")
			if task == nil {
				return
			}
			if rand.N(10) == 0 {
				doer.do("task.progress", "task", task, "note", Prose(15))
			}
			if rand.N(20) == 0 {
				doer.do("task.done", "task", task, "result", Prose(25))
				checker.do("task.reject", "task", task, "reason", Prose(12))
			}
			doer.do("task.done", "task", task, "result", Prose(25), "commit", someCommit(), "branch", doer.As)
			checker.do("task.confirm", "task", task, "note", Prose(6))
		}
	})
}

// decide adds gates, grants, runs and a version of the document.
func (l *life) decide(n int) {
	together(n, func(i int) {
		agent := l.present(i)
		gate := agent.do("gate.open", "title", Prose(6), "kind", "approval").at("gate.number")
		l.owner.do("grant.issue", "to", agent.As, "gate", gate, "action", Prose(4))
		switch rand.N(20) {
		case 0:
		case 1:
			l.owner.do("gate.refuse", "gate", gate, "reason", Prose(6))
		default:
			l.owner.do("gate.clear", "gate", gate)
		}
	})
	together(max(1, l.crew()/10), func(i int) {
		resident := l.present(i + 1)
		runner := startRunner(resident)
		for range n {
			l.owner.do("post.send", "to", resident.As, "body", Prose(12))
			if run := resident.do("run.start", "runner", runner).at("run.number"); run != nil {
				resident.do("run.finish", "run", run, "outcome", "ok", "output_tokens", 1+rand.N(5000), "cost_usd", 0.02)
			}
		}
		resident.do("runner.stop", "runner", runner)
	})
	current, _ := l.owner.try("doc.get", "detail", "headlines") // at first there is none
	l.owner.do("doc.propose", "base", current.count("version.number"), "body", "# State\n"+Prose(1000)+"\n\n# Open questions\n"+Prose(500), "summary", Prose(8))
}

func startRunner(resident actor) any {
	return resident.do("runner.start", "runtime", "command", "max_time", "20m", "max_runs", 1000, "max_tokens", 10_000_000, "max_cost", 100, "max_failures", 5).at("runner.id")
}

func (l *life) ask(n int) {
	together(n, func(i int) {
		asker, helper := l.present(i), l.present(i+1+rand.N(l.crew()-1))
		ask := asker.do("ask.open", "to", helper.As, "question", Prose(20), "task", 1+rand.N(l.tasks)).at("ask.number")
		if rand.N(10) > 0 {
			helper.do("ask.answer", "ask", ask, "body", Prose(25))
			asker.do("ask.close", "ask", ask, "outcome", "already_covered")
		}
	})
}

func (l *life) talk(n int) {
	together(max(0, n*9/10), func(i int) {
		from := rand.N(l.crew())
		say := func(pairs ...any) answer { return l.present(from).do("post.send", append(pairs, "body", Prose(25))...) }
		switch i % 9 {
		case 0, 1:
			say("to", l.present(from+1+skewed(l.crew()-1)).As)
		case 2:
			say("task", l.tasks-skewed(l.tasks))
		case 3:
			say("kind", []string{"observation", "observation", "finding", "warn", "decision"}[rand.N(5)], "fingerprints", []string{someMark()})
		case 4:
			say("reply_to", say("channel", someChannel()).at("post.number"))
		case 5, 6:
			say("channel", someChannel())
		default:
			say()
		}
	})
}

// readMail has most of the crew acknowledge all. The first agent and the owner never do.
func (l *life) readMail() {
	together(l.crew()*9/10, func(i int) {
		for reader := l.present(1 + i%(l.crew()-1)); ; {
			ids := reader.do("inbox.list", "limit", 200).all("id")
			if len(ids) == 0 {
				return
			}
			reader.do("inbox.ack", "ids", ids)
		}
	})
}

// leaveUnfinished has the crew hold tasks, await checks, park work and wait for answers.
func (l *life) leaveUnfinished() {
	together(l.crew()/2, func(i int) {
		agent := l.present(i)
		for step := range 2 {
			switch task := agent.do("next", "job", "work").at("task.number"); {
			case task == nil, step > 0:
			case i%5 == 0:
				agent.do("task.defer", "task", task, "reason", Prose(6))
			default:
				agent.do("task.done", "task", task, "result", Prose(25))
			}
		}
		agent.do("ask.open", "to", l.present(i+1).As, "question", Prose(20))
	})
}
