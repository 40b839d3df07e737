package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rota/api"
	"rota/client"
	"rota/internal/rotatest"
)

// observation is what one operation or page costs, in the small and the large space.
type observation struct {
	name     string
	http     [2]samples
	cli, mcp samples // in the large space
	bytes    int
}

func (o *observation) growth() float64 {
	return float64(o.http[1].median()) / float64(o.http[0].median())
}

// livedIn returns a space with n tasks in a graph, n posts of every sort, and
// some finished work.
func livedIn(db string, n, members int) *site {
	s := newSite(db)
	agents := append(s.agents(members), s.agent("a"), s.agent("b"))
	call(s.owner, api.PersonCreate, api.IdentityIn{Handle: "p"})
	call(s.owner, api.MemberAdd, api.MemberAddIn{Handle: "p"})
	s.plan(n, true, "")
	each(min(n/5, 10_000), func(i int) {
		// Two clients may draw one agent at once, and one of them is then refused.
		doer, checker := agents[i%len(agents)], agents[(i+1)%len(agents)]
		if job := call(doer, api.Next, api.NextIn{Job: api.JobWork}); job.Task != nil {
			_, _ = client.Call(ctx, doer, api.TaskDone, api.TaskDoneIn{Task: job.Task.Number, Result: message()})
			if i%10 > 0 {
				_, _ = client.Call(ctx, checker, api.TaskConfirm, api.TaskConfirmIn{Task: job.Task.Number})
			}
		}
	})
	each(n, func(i int) {
		in := map[string]any{"body": message()}
		switch from := i % members; i % 10 {
		case 0:
			in["to"] = agentName((from + 1 + rand.N(min(members-1, 20))) % members)
		case 1:
			in["task"] = 1 + rand.N(n)
		case 2:
			in["channel"], in["kind"] = "dev", "observation"
		}
		send(agents[i%members], "post.send", in)
	})
	send(s.owner, "doc.propose", map[string]any{"name": "main", "base": 0, "body": prose(2000)})
	call(s.owner, api.TaskRetire, api.TaskRetireIn{Task: int64(n), Reason: "Room for more"})
	return s
}

// survey times every operation on made-up input, through each interface, and
// every page. It counts only calls that succeed, and names those that never did.
func survey(db string) {
	small, large := db, db
	if db == "postgres" {
		cluster := must(rotatest.StartCluster(""))
		defer cluster.Stop()
		small, large = database(cluster, "small"), database(cluster, "large")
	}
	sites := [2]*site{livedIn(small, 100, 10), livedIn(large, *rows, 1000)}
	defer sites[0].close()
	defer sites[1].close()
	all := surveyPages(sites)

	sites[1].env = append(sites[1].env, "ROTA_TOKEN="+sites[1].owner.Token)
	session := sites[1].mcp()
	defer func() { _ = session.Close() }()
	// These would change what the others measure.
	ops := slices.DeleteFunc(rotatest.Harmless(), func(op *api.Spec) bool { return op == api.SpaceSet.Spec })
	byOp, random := map[*api.Spec]*observation{}, rand.New(rand.NewPCG(rand.Uint64(), 0))
	for _, op := range ops {
		byOp[op] = &observation{name: op.Name}
	}
	for range 30 {
		for _, op := range ops {
			byOp[op].call(sites, session, op, random)
		}
	}
	var never []string
	for _, op := range ops {
		if o := byOp[op]; len(o.http[0]) > 0 && len(o.http[1]) > 0 {
			all = append(all, o)
		} else {
			never = append(never, op.Name)
		}
	}
	worst(all, "time", func(o *observation) float64 { return float64(o.http[1].median()) })
	worst(all, "growth", (*observation).growth)
	worst(all, "bytes", func(o *observation) float64 { return float64(o.bytes) })
	fmt.Printf("%d were timed. No made-up input succeeded for: %s\n", len(all), strings.Join(never, ", "))
}

func (o *observation) call(sites [2]*site, session *mcp.ClientSession, op *api.Spec, random *rand.Rand) {
	values := rotatest.Plausible(random, op.In)
	in, as := must(json.Marshal(values)), rotatest.Pick(random, []string{"", "a", "b"})
	keep := func(into *samples, try func() bool) {
		var ok bool
		if into.time(func() { ok = try() }); !ok {
			*into = (*into)[:len(*into)-1]
		}
	}
	for i, s := range sites {
		c := *s.owner
		c.As, c.Patience = as, 0
		keep(&o.http[i], func() bool {
			reply, err := c.Do(ctx, api.Request{Operation: op.Name, Input: in})
			o.bytes = max(o.bytes, len(reply.Output))
			return err == nil
		})
	}
	if len(o.cli) < 5 {
		keep(&o.cli, func() bool {
			cmd := sites[1].command(binary("rota"), "call", op.Name)
			cmd.Stdin, cmd.Stderr = bytes.NewReader(in), nil
			return cmd.Run() == nil
		})
	}
	if len(o.mcp) < 5 {
		keep(&o.mcp, func() bool {
			_, refused := tool(session, "call", map[string]any{"operation": op.Name, "input": values})
			return !refused
		})
	}
}

func surveyPages(sites [2]*site) (all []*observation) {
	get := func(s *site, url string) int {
		r := must(http.NewRequest(http.MethodGet, url, nil))
		r.Header.Set("Authorization", "Bearer "+s.owner.Token)
		response, err := s.http.Do(r)
		check(err)
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode != http.StatusOK {
			check(fmt.Errorf("%s answers %s", url, response.Status))
		}
		return int(must(io.Copy(io.Discard, response.Body)))
	}
	for _, page := range pages {
		o := &observation{name: "page /spaces/NAME" + page}
		for range 7 {
			for i, s := range sites {
				o.http[i].time(func() { o.bytes = max(o.bytes, get(s, s.url+"/spaces/bench"+page)) })
			}
		}
		all = append(all, o)
	}
	return all
}

func worst(all []*observation, by string, cost func(*observation) float64) {
	slices.SortFunc(all, func(a, b *observation) int { return cmp.Compare(cost(b), cost(a)) })
	cell := func(s samples) string {
		if len(s) == 0 {
			return ""
		}
		return millis(s.median())
	}
	fmt.Printf("| Worst by %s | HTTP, 100 rows | HTTP, %d rows | Growth | CLI | MCP | Most bytes |\n|---|---|---|---|---|---|---|\n", by, *rows)
	for _, o := range all[:10] {
		fmt.Printf("| `%s` | %s | %s | %.1f | %s | %s | %d |\n", o.name, cell(o.http[0]), cell(o.http[1]), o.growth(), cell(o.cli), cell(o.mcp), o.bytes)
	}
	fmt.Println()
}

var pages = []string{
	"", "/tasks", "/tasks/list", "/tasks/graph", "/tasks/7", "/messages", "/conversations", "/conversations/1", "/channels", "/channels/general",
	"/posts/7", "/documents", "/documents/main", "/documents/main/history", "/findings", "/gates", "/members", "/settings", "/subscriptions",
	"/insights", "/journal", "/search?q=kalo",
}
