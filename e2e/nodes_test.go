//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

// fleet is three nodes, each with a home of its own, on a PostgreSQL of their own.
type fleet struct {
	*testing.T
	cluster *Cluster
	nodes   []*node
	owner   *client.Client
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	cluster, err := StartCluster("")
	SkipWithoutPostgres(t, err)
	t.Cleanup(cluster.Stop)
	f, db := &fleet{T: t, cluster: cluster}, cluster.URL("postgres")
	for range 3 {
		f.nodes = append(f.nodes, startNode(NewShell(t, db), db))
	}
	f.owner = patient(founded(f.nodes[0]).Token, f.nodes...)
	return f
}

// waitOn starts a call on one node and returns once that node holds it waiting.
func (f *fleet) waitOn(n *node, token string, call func(*client.Client) error) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- call(patient(token, n)) }()
	Eventually(f, "the call waits", func() bool {
		return strings.Contains(must(f, patient(f.owner.Token, n), api.ServerMetrics, api.None{}).Text, "rota_waiting_calls 1\n")
	})
	return ended
}

func awaitMail(ctx context.Context, body string) func(*client.Client) error {
	return func(c *client.Client) error {
		mail, err := client.Call(ctx, c, api.InboxRead, api.InboxReadIn{Wait: api.Duration(time.Hour)})
		if err == nil && (len(mail.Items) == 0 || mail.Items[0].Text != body) {
			return fmt.Errorf("want %q, got %+v", body, mail.Items)
		}
		return err
	}
}

func TestThreeNodesActAsOne(t *testing.T) {
	f := newFleet(t)
	on := func(i int, token string) *client.Client { return patient(token, f.nodes[i]) }
	send := func(body string) {
		must(t, on(0, f.owner.Token), api.PostSend, api.PostSendIn{To: "a", PostWords: api.PostWords{Body: body}})
	}
	a, b := admitted(t, f.owner, "a"), admitted(t, f.owner, "b")

	// A write on one node wakes a waiter on another, also once LISTEN has dropped.
	woken := f.waitOn(f.nodes[1], a, awaitMail(t.Context(), "First"))
	send("First")
	Must(t, <-woken)
	woken = f.waitOn(f.nodes[2], a, awaitMail(t.Context(), "Unannounced"))
	Must(t, f.cluster.Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'`))
	send("Unannounced")
	Must(t, <-woken)

	// Presence is seen everywhere, and a revocation ends a wait anywhere.
	second := must(t, f.owner, api.TokenCreate, api.TokenCreateIn{Handle: "b"})
	woken = f.waitOn(f.nodes[1], second.Token, func(c *client.Client) error {
		_, err := client.Call(t.Context(), c, api.InboxWait, api.InboxWaitIn{Wait: api.Duration(time.Hour)})
		return err
	})
	Equal(t, must(t, on(2, f.owner.Token), api.PostSend, api.PostSendIn{PostWords: api.PostWords{Body: "Hello"}, To: "b"}).Recipients[0].Presence, api.Waiting)
	Must(t, <-woken)
	woken = f.waitOn(f.nodes[1], second.Token, func(c *client.Client) error {
		_, err := client.Call(t.Context(), c, api.Next, api.NextIn{Wait: api.Duration(time.Hour)})
		return err
	})
	must(t, on(0, f.owner.Token), api.TokenRevoke, api.TokenIn{ID: second.TokenID})
	IsRefusal(t, <-woken, api.Unauthenticated)

	// Three nodes run timers, and a claim lapses once.
	must(t, f.owner, api.TaskAdd, api.NewTask{Title: "Dropped"})
	must(t, on(0, a), api.Next, api.NextIn{})
	must(t, f.owner, api.SpaceSet, api.Settings{ClaimTTL: new(api.Duration(time.Second))})
	Eventually(t, "the claim lapses", func() bool { return must(t, on(2, b), api.TaskGet, api.TaskGetIn{Task: 1}).Task.Lapses > 0 })
	must(t, f.owner, api.SpaceSet, api.Settings{ClaimTTL: new(api.Day), Upkeep: new(true), UpkeepDocumentAfter: new(1)})
	lapses := 0
	for _, e := range everyPage(t, f.owner, api.EventList, func(p api.Page) api.EventListIn { return api.EventListIn{Page: p} }) {
		if e.Type == "task.lapsed" {
			lapses++
		}
	}
	Equal(t, lapses, 1)

	// A chore that is due goes to one of those who ask at once.
	must(t, on(0, a), api.TaskDone, api.TaskDoneIn{Task: 1, Result: "Late"})
	jobs := make([]api.Job, 6)
	var asking sync.WaitGroup
	for i := range jobs {
		c := on(i%3, admitted(t, f.owner, fmt.Sprint("asker", i)))
		asking.Go(func() {
			job, _ := client.Call(t.Context(), c, api.Next, api.NextIn{Job: api.JobUpkeep})
			jobs[i] = job.Job
		})
	}
	asking.Wait()
	Equal(t, []int{strings.Count(fmt.Sprint(jobs), "upkeep"), strings.Count(fmt.Sprint(jobs), "stop")}, []int{1, 5})
}

func TestClientsCarryOnWhenANodeIsKilledAndPostgreSQLCrashes(t *testing.T) {
	f := newFleet(t)
	follower, followed := patient(f.owner.Token, f.nodes[2], f.nodes[1]), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var seq int64
	go func() {
		for in := (api.EventListIn{Wait: api.Duration(time.Hour)}); ; {
			page, err := client.Call(ctx, follower, api.EventList, in)
			for _, e := range page.Items {
				if seq++; e.Seq != seq {
					err = fmt.Errorf("event %d came in place of %d", e.Seq, seq)
				}
			}
			if in.After = api.Cursor(page.Cursor); err != nil || page.Items[len(page.Items)-1].Type == "space.paused" {
				followed <- err
				return
			}
		}
	}()

	w := startWriters(t, f.owner, 12, f.nodes...)
	w.progress(t, 100)
	f.nodes[2].kill()
	w.progress(t, 100)
	Must(t, f.cluster.Crash())
	Eventually(t, "the outage is noticed", func() bool { return f.nodes[0].status("/readyz") == http.StatusServiceUnavailable })
	w.progress(t, 100)
	w.audit(t, f.owner)
	Eventually(t, "the node is ready again", func() bool { return f.nodes[0].status("/readyz") == http.StatusOK })

	_, err := f.owner.Do(t.Context(), api.Request{Operation: "space.pause"})
	Must(t, err)
	Must(t, <-followed)
	verifyJournal(f.nodes[0], f.owner)
}
