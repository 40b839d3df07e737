//go:build unix

package e2e

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/core"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

var soak = flag.Duration("soak", 2*time.Second, "how long the soak test runs")

// subscribe has every event of the space delivered to a receiver on loopback.
func subscribe(t *testing.T, owner *client.Client) {
	receiver := httptest.NewUnstartedServer(nil)
	hook := must(t, owner, api.WebhookCreate, api.WebhookCreateIn{URL: "http://" + receiver.Listener.Addr().String()})
	receiver.Config.Handler = client.WebhookHandler(hook.Secret, func(api.Wake) {})
	receiver.Start()
	t.Cleanup(receiver.Close)
	in := api.SubscriptionCreateIn{WebhookIn: api.WebhookIn{Webhook: hook.Webhook.Number}, Scope: api.ScopeSpace, Debounce: new(api.Duration(0))}
	must(t, owner, api.WebhookVerify, in.WebhookIn)
	must(t, owner, api.SubscriptionActivate, api.SubscriptionIn{Subscription: must(t, owner, api.SubscriptionCreate, in).Subscription.Number})
}

// workOnce adds a task, does one job, and opens and ends a session that does nothing.
func workOnce(t *testing.T, agent, owner *client.Client, session string) error {
	ctx := t.Context()
	_, err := client.Call(ctx, agent, api.TaskAdd, api.NewTask{Title: "More"})
	for _, job := range []api.Job{api.JobWork, api.JobCheck} {
		next, failure := client.Call(ctx, agent, api.Next, api.NextIn{Job: job})
		switch next.Job {
		case api.JobWork:
			_, failure = client.Call(ctx, agent, api.TaskDone, api.TaskDoneIn{Task: next.Task.Number, Result: "Done"})
		case api.JobCheck:
			_, failure = client.Call(ctx, agent, api.TaskConfirm, api.TaskConfirmIn{Task: next.Task.Number})
		}
		err = errors.Join(err, failure)
	}
	if session == "" {
		return err
	}
	passing := *owner
	passing.Session = api.SessionRef{Harness: "claude", ID: session, Use: api.SessionOpen}.String()
	for _, moment := range []api.Moment{api.MomentStart, api.MomentEnd} {
		_, failure := client.Call(ctx, &passing, api.SessionReport, api.SessionEvent{Moment: moment})
		err = errors.Join(err, failure)
	}
	return err
}

func TestBookkeepingStaysBounded(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		// The pace keeps a long run's load the same on any machine that can follow.
		const agents, pace, writesAPace = 6, 100 * time.Millisecond, 6
		n := startNode(NewShell(t, db), db, "--webhook-allow", "127.0.0.0/8")
		owner := founded(n)
		must(t, owner, api.SpaceSet, api.Settings{ClaimGrace: new(api.Duration(time.Second))})
		subscribe(t, owner)
		end := time.Now().Add(*soak)
		var running sync.WaitGroup
		for i := range agents {
			agent := patient(admitted(t, owner, fmt.Sprint("agent", i)), n)
			running.Go(func() {
				for round, tick := 0, time.Tick(pace); round < 3 || time.Now().Before(end); round++ {
					session := ""
					if <-tick; round%10 == 0 {
						session = fmt.Sprint(i, "-", round)
					}
					if err := workOnce(t, agent, owner, session); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		running.Wait()

		driver, source := "pgx", db
		if db == "sqlite" {
			driver, source = db, n.shell.Home.Path(local.DatabaseFile)
			log, err := os.Stat(source + "-wal")
			Must(t, err)
			t.Logf("log: %d bytes", log.Size())
			Equal(t, log.Size() < 64<<20, true)
		}
		tables, err := sql.Open(driver, source)
		Must(t, err)
		defer func() { _ = tables.Close() }()
		rows := func(table string) (count int) {
			Must(t, tables.QueryRow(`SELECT COUNT(*) FROM `+table).Scan(&count))
			return count
		}
		for table, most := range map[string]int{
			"replays": core.ReplaysKept + agents*writesAPace*int(30*time.Second/pace), "check_offers": agents, "webhook_attempts": 100, "sessions": 0,
		} {
			Eventually(t, table+" is within its bound", func() bool { return rows(table) <= most })
			t.Logf("%s: %d rows", table, rows(table))
		}
		t.Logf("events: %d; peak memory: %d MB", rows("events"), n.peakMegabytes())
	})
}
