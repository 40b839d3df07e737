package store_test

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "rota/internal/rotatest"
	"rota/internal/store"
)

func TestAFloodedSpaceIsRefusedAndDoesNotStarveAnother(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		// With one connection for writes, spaces compete on PostgreSQL as they do on SQLite.
		if db != "sqlite" {
			db += "&pool_max_conns=1"
		}
		s := open(t, sourceOf(t, db))
		var ran atomic.Int64
		holding, release := make(chan struct{}), make(chan struct{})
		var running sync.WaitGroup
		running.Go(func() {
			_ = s.Write(t.Context(), space, func(*store.Tx) error { close(holding); <-release; return nil })
		})
		<-holding
		count := func(*store.Tx) error { ran.Add(1); return nil }
		for range store.MaxQueued {
			running.Go(func() { _ = s.Write(t.Context(), space, count) })
		}
		Eventually(t, "the queue is full", func() bool { return s.Queued() == store.MaxQueued })
		Equal(t, errors.Is(s.Write(t.Context(), space, count), store.ErrBusy), true)

		ahead := int64(store.MaxQueued)
		running.Go(func() {
			_ = s.Write(t.Context(), space+1, func(*store.Tx) error { ahead = ran.Load(); return nil })
		})
		Eventually(t, "the other space's write waits", func() bool { return s.Writers() > 1 || s.Queued() > store.MaxQueued })
		close(release)
		running.Wait()
		Equal(t, ahead <= 2*store.MaxGroup, true)
	})
}

func TestTheLogStaysBoundedUnderSlowReaders(t *testing.T) {
	path := sourceOf(t, "sqlite")
	s := open(t, path)
	var stop atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop.Store(true)
	for i := range 3 {
		readers.Go(func() {
			for !stop.Load() {
				_ = s.Read(t.Context(), space, func(tx *store.Tx) error {
					rows(tx)
					time.Sleep(time.Duration(70+13*i) * time.Millisecond) // slow, and never all done at once
					return nil
				})
			}
		})
	}
	const each = 512 << 10
	content := make([]byte, each)
	for i := range 4 * store.LongestLog / each {
		Must(t, s.Write(t.Context(), space, func(tx *store.Tx) error {
			tx.Exec(`DELETE FROM replays`)
			tx.Exec(`INSERT INTO replays (space, key, handle, input, answer, about, at) VALUES (1, ?, '', ?, ?, '', 0)`, fmt.Sprint(i), []byte{}, content)
			return nil
		}))
		log, err := os.Stat(path + "-wal")
		if Must(t, err); log.Size() > 3*store.LongestLog {
			t.Fatalf("the log has grown to %d bytes", log.Size())
		}
	}
}

// Not parallel: it changes the list of migrations.
func TestAnUpgradeIsBackedUpAndAFailedOneLeavesTheStoreAsItWas(t *testing.T) {
	for _, db := range []string{"sqlite", "postgres"} {
		t.Run(db, func(t *testing.T) {
			source := sourceOf(t, "sqlite")
			if db == "postgres" {
				source = Postgres(t)
			}
			stored := func(source string) (all []string) {
				s, err := store.Open(t.Context(), source, nil)
				Must(t, err)
				defer s.Close()
				Must(t, s.Read(t.Context(), space, func(tx *store.Tx) error { all = rows(tx); return nil }))
				return all
			}
			stored(source)
			raw(t, source, `INSERT INTO check_offers VALUES (1, 'kept', 1, 0)`)

			undo := store.WithMigrations(`DELETE FROM check_offers`, `SELECT 1 FROM nowhere`)
			_, err := store.Open(t.Context(), source, nil)
			undo()
			Contains(t, fmt.Sprint(err), "unchanged", "format 1 to 3", "nowhere")
			Equal(t, stored(source), []string{"kept1"})

			undo = store.WithMigrations(`UPDATE check_offers SET task = 0`, `UPDATE check_offers SET task = task + 2`)
			upgraded := stored(source)
			undo()
			if Equal(t, upgraded, []string{"kept2"}); db == "sqlite" {
				Equal(t, stored(source+".format-1.backup"), []string{"kept1"})
			}
		})
	}
}
