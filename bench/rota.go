package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"rota/api"
	"rota/client"
	"rota/internal/local"
)

// site is a repository with a space, on a server that the built binary started.
type site struct {
	dir   string
	env   []string
	pid   int
	url   string
	owner *client.Client
	http  *http.Client
}

func newSite(db string) *site {
	home := local.Home(folder("home"))
	s := &site{dir: folder("repo"), http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1 << 16}}}
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + string(home), "ROTA_HOME=" + string(home),
		"ROTA_DB=" + db, "ROTA_LISTEN=127.0.0.1:0", "ROTA_RATE_LIMIT=0",
	}
	s.run("git", "init", "-q")
	s.run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-q", "--allow-empty", "-m", "Start")
	s.rota("init", "bench")
	record, _ := home.Record()
	s.pid, s.url = record.PID, record.URL
	s.owner = s.client(home.Read(local.OwnerTokenFile))
	call(s.owner, api.SpaceSet, api.Settings{TaskLimit: new(1_000_000)})
	return s
}

func (s *site) close() { s.rota("stop") }

func (s *site) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, os.Stderr
	return cmd
}

func (s *site) run(name string, args ...string) string {
	return string(must(s.command(name, args...).Output()))
}
func (s *site) rota(args ...string) string { return s.run(binary("rota"), args...) }

func (s *site) client(token string) *client.Client {
	c := client.New(s.url, token)
	c.Space, c.Transport = "bench", client.HTTP(s.url, s.http)
	return c
}

func (s *site) agent(handle string) *client.Client {
	c := s.client(call(s.owner, api.AgentCreate, api.IdentityIn{Handle: handle}).Token)
	call(s.owner, api.MemberAdd, api.MemberAddIn{Handle: handle})
	return c
}

func agentName(i int) string { return fmt.Sprint("agent", i) }

func (s *site) agents(n int) []*client.Client {
	all := make([]*client.Client, n)
	each(n, func(i int) { all[i] = s.agent(agentName(i)) })
	return all
}

func call[In, Out any](c *client.Client, op api.Op[In, Out], in In) Out {
	return must(client.Call(ctx, c, op, in))
}

// plan adds n tasks. With a graph, two in three wait on earlier ones.
func (s *site) plan(n int, graph bool, assignee string) {
	for ; n > 0; n -= 10_000 {
		entries := make([]api.PlanEntry, min(n, 10_000))
		for i := range entries {
			e := api.PlanEntry{Key: "k" + strconv.Itoa(i), NewTask: api.NewTask{Title: prose(6), Body: message(), Priority: new(rand.N(5)), Assignee: assignee}}
			for range min(i, i%3) {
				if graph {
					e.After, e.Tags = append(e.After, api.TaskRef(entries[i-1-rand.N(min(i, 30))].Key)), []string{fmt.Sprint("area", rand.N(8))}
				}
			}
			entries[i] = e
		}
		call(s.owner, api.TaskPlan, api.TaskPlanIn{Tasks: entries})
	}
}

// megabytes reads a line of the server's /proc status, such as VmRSS.
func (s *site) megabytes(field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid)))), field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// cpuMillis is the processor time that the server has used.
func (s *site) cpuMillis() float64 {
	stat := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.pid)))))
	return 10 * (must(strconv.ParseFloat(stat[13], 64)) + must(strconv.ParseFloat(stat[14], 64)))
}
