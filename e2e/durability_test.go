//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

var kills = flag.Int("kills", 8, "how often the durability test kills the server")

// writers add tasks without pause, and keep their own record of each answer.
type writers struct {
	acknowledged sync.Map // title to number
	count        atomic.Int64
	stopping     atomic.Bool
	running      sync.WaitGroup
}

func startWriters(t *testing.T, owner *client.Client, n int, nodes ...*node) *writers {
	w := &writers{}
	for i := range n {
		first := i % len(nodes)
		c := patient(admitted(t, owner, fmt.Sprint("writer", i)), append(nodes[first:len(nodes):len(nodes)], nodes[:first]...)...)
		w.running.Go(func() {
			for j := 0; !w.stopping.Load(); j++ {
				title := fmt.Sprint("write ", i, "/", j)
				out, err := client.Call(t.Context(), c, api.TaskAdd, api.NewTask{Title: title})
				if err != nil {
					t.Errorf("%s: %v", title, err)
					return
				}
				w.acknowledged.Store(title, out.Task.Number)
				w.count.Add(1)
			}
		})
	}
	t.Cleanup(w.stop)
	return w
}

func (w *writers) stop() {
	w.stopping.Store(true)
	w.running.Wait()
}

// progress waits until some more writes were acknowledged.
func (w *writers) progress(t *testing.T, writes int64) {
	t.Helper()
	goal := w.count.Load() + writes
	Eventually(t, "the writers get on", func() bool { return w.count.Load() >= goal })
}

// stored checks that the space's tasks are acknowledged writes, with no gap, and counts them.
func (w *writers) stored(t *testing.T, owner *client.Client) int64 {
	t.Helper()
	tasks := everyPage(t, owner, api.TaskList, func(p api.Page) api.TaskListIn { return api.TaskListIn{Page: p} })
	for i, task := range tasks {
		number, _ := w.acknowledged.Load(task.Title)
		Equal(t, []any{number, task.Number}, []any{int64(i + 1), int64(i + 1)})
	}
	return int64(len(tasks))
}

// audit checks that the space holds each acknowledged write once, and no other.
func (w *writers) audit(t *testing.T, owner *client.Client) {
	t.Helper()
	w.stop()
	Equal(t, w.stored(t, owner), w.count.Load())
}

func TestEveryAcknowledgedWriteSurvivesKills(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		n := startNode(s, db)
		owner := founded(n)
		must(t, owner, api.SpaceSet, api.Settings{TaskLimit: new(1_000_000)})
		w, random := startWriters(t, owner, 30, n), rand.New(rand.NewPCG(1, 2))
		for range *kills {
			w.progress(t, 1+random.Int64N(100))
			time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond)))) // to land anywhere in a commit
			n.kill()
			n.start()
		}
		w.audit(t, owner)
		t.Logf("%d writes through %d kills", w.count.Load(), *kills)
		verifyJournal(n, owner)

		if n.kill(); db == "sqlite" {
			soundToStockSQLite(t, s.Home.Path(local.DatabaseFile))
		}
	})
}

func verifyJournal(n *node, owner *client.Client) api.Verified {
	n.shell.Helper()
	s := n.shell.With("ROTA_URL="+n.url(), "ROTA_TOKEN="+owner.Token)
	return JSON[api.Verified](s.Fed(s.Run("export", "--space", SpaceName)), "verify", "-")
}

func soundToStockSQLite(t *testing.T, path string) {
	t.Helper()
	if _, err := exec.LookPath("sqlite3"); err != nil {
		Skip(t, "sqlite3 is not installed")
	}
	out, err := exec.Command("sqlite3", path, "PRAGMA integrity_check").CombinedOutput()
	Equal(t, strings.TrimSpace(string(out)), "ok")
	Must(t, err)
}

func TestStoppingAnswersTheCallsUnderWay(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		n := startNode(NewShell(t, db), db)
		owner := founded(n)
		idle := patient(admitted(t, owner, "idle"), n)
		waited := make(chan api.NextOut, 1)
		go func() {
			job, _ := client.Call(t.Context(), idle, api.Next, api.NextIn{Tag: "late", Wait: api.Duration(time.Hour)})
			waited <- job
		}()
		w := startWriters(t, owner, 10, n)
		w.progress(t, 50)

		n.signal(syscall.SIGTERM)
		Equal(t, n.cmd.ProcessState.ExitCode(), 0)
		n.start()
		w.audit(t, owner)
		must(t, owner, api.TaskAdd, api.NewTask{Title: "After the restart", Tags: []string{"late"}})
		Equal(t, (<-waited).Job, api.JobWork)
	})
}
