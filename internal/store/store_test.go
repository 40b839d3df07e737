package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	. "rota/internal/rotatest"
	"rota/internal/store"
)

const space = 1

func sourceOf(t *testing.T, db string) string {
	if db == "sqlite" {
		return filepath.Join(t.TempDir(), "rota.db")
	}
	return db
}

func open(t *testing.T, source string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), source, nil)
	Must(t, err)
	t.Cleanup(sync.OnceFunc(s.Close))
	return s
}

func insert(tx *store.Tx, handle string) {
	tx.Exec(`INSERT INTO check_offers (space, handle, task, ends_at) VALUES (?, ?, ?, 0)`, tx.Space, handle, tx.NextNumber("rows"))
}

func rows(tx *store.Tx) []string {
	var all []string
	for _, row := range tx.Query(`SELECT handle, task FROM check_offers WHERE space = ? ORDER BY task`, tx.Space) {
		var handle string
		var number int64
		row.Scan(&handle, &number)
		all = append(all, fmt.Sprint(handle, number))
	}
	return all
}

// inOneGroup holds the writer until every write is queued, in order.
func inOneGroup(t *testing.T, s *store.Store, writes ...func(*store.Tx) error) []error {
	errs, holding, release := make([]error, len(writes)), make(chan struct{}), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		_ = s.Write(t.Context(), space, func(*store.Tx) error { close(holding); <-release; return nil })
	})
	<-holding
	for i, write := range writes {
		running.Go(func() { errs[i] = s.Write(t.Context(), space, write) })
		Eventually(t, "the write is queued", func() bool { return s.Queued() == i+1 })
	}
	close(release)
	running.Wait()
	return errs
}

func TestARefusedOrFailingWriteLeavesItsGroupUnharmed(t *testing.T) {
	refusal := errors.New("refused")
	for name, bad := range map[string]func(*store.Tx) error{
		"refused after writing":      func(tx *store.Tx) error { insert(tx, "bad"); tx.Index("search_posts", 1, "bad"); return refusal },
		"refused after reading back": func(tx *store.Tx) error { insert(tx, "bad"); rows(tx); insert(tx, "worse"); return refusal },
		"panics":                     func(tx *store.Tx) error { insert(tx, "bad"); panic("a fault") },
		"breaks a constraint":        func(tx *store.Tx) error { insert(tx, "first"); return nil },
		"has a bad query":            func(tx *store.Tx) error { insert(tx, "bad"); tx.Get(`SELECT 1 FROM nowhere`); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			EachDatabase(t, func(t *testing.T, db string) {
				s := open(t, sourceOf(t, db))
				errs := inOneGroup(t, s,
					func(tx *store.Tx) error { insert(tx, "first"); return nil },
					bad,
					func(tx *store.Tx) error { insert(tx, "last"); return nil })
				Equal(t, []bool{errs[0] == nil, errs[1] == nil, errs[2] == nil}, []bool{true, false, true})
				Must(t, s.Read(t.Context(), space, func(tx *store.Tx) error {
					Equal(t, rows(tx), []string{"first1", "last2"})
					Equal(t, tx.Count("rows"), 2)
					Equal(t, tx.Match("search_posts", "bad", 0, 9, 9), nil)
					return nil
				}))
			})
		})
	}
}

func TestACallerWhoLeavesHarmsNoOtherWrite(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		s := open(t, sourceOf(t, db))
		ctx, leave := context.WithCancel(t.Context())
		Must(t, s.Write(ctx, space, func(tx *store.Tx) error { leave(); insert(tx, "kept"); return nil }))
		Equal(t, errors.Is(s.Write(ctx, space, func(tx *store.Tx) error { insert(tx, "late"); return nil }), context.Canceled), true)
		Must(t, s.Read(t.Context(), space, func(tx *store.Tx) error { Equal(t, rows(tx), []string{"kept1"}); return nil }))
	})
}

func TestAnyTextIsAValidQueryAndBothEnginesAgree(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		s := open(t, sourceOf(t, db))
		Must(t, s.Write(t.Context(), space, func(tx *store.Tx) error {
			tx.Index("search_posts", 1, "The migrations in db/schema_v2.sql fail on example.com")
			tx.Index("search_posts", 2, "Größe NOT near שלום")
			return nil
		}))
		Must(t, s.Read(t.Context(), space, func(tx *store.Tx) error {
			for query, want := range map[string][]int64{
				"migration": {1}, "the": {1}, "schema_v2.sql": {1}, "EXAMPLE": {1}, "größe": {2}, "שלום": {2}, `"NOT" NEAR(`: {2},
				"fail near": nil, `' OR 1=1; --`: nil, "* & | ! :": nil, "": nil,
			} {
				Equal(t, fmt.Sprint(query, tx.Match("search_posts", query, 0, 9, 9)), fmt.Sprint(query, want))
			}
			return nil
		}))
	})
}

func TestNodesThatStartTogetherMigrateOnceAndWakeEachOther(t *testing.T) {
	source := EmptyPostgres(t)
	nodes, errs := make([]*store.Store, 3), make([]error, 3)
	var starting sync.WaitGroup
	for i := range nodes {
		starting.Go(func() { nodes[i], errs[i] = store.Open(t.Context(), source, nil) })
	}
	starting.Wait()
	Must(t, errors.Join(errs...))

	woken, stop := nodes[0].Watch(store.Topic{Space: space, Name: "a topic"})
	defer stop()
	var writing sync.WaitGroup
	for i := range 60 {
		writing.Go(func() {
			if err := nodes[1+i%2].Write(t.Context(), space, func(tx *store.Tx) error { insert(tx, fmt.Sprint(i, "-")); tx.Wake("a topic"); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writing.Wait()
	<-woken
	Must(t, nodes[0].Read(t.Context(), space, func(tx *store.Tx) error {
		Equal(t, store.Column[int64](tx, `SELECT COUNT(DISTINCT task) FROM check_offers`), []int64{60})
		return nil
	}))
	for _, node := range nodes {
		node.Close()
	}
}

func raw(t *testing.T, source, statement string) {
	t.Helper()
	driver := "sqlite"
	if store.IsPostgres(source) {
		driver = "pgx"
	}
	db, err := sql.Open(driver, source)
	Must(t, err)
	_, err = db.Exec(statement)
	Must(t, errors.Join(err, db.Close()))
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		source := sourceOf(t, db)
		first, err := store.Open(t.Context(), source, nil)
		Must(t, err)
		first.Close()
		raw(t, source, `INSERT INTO format_versions (version_id, is_applied) VALUES (99, true); INSERT INTO check_offers VALUES (1, 'kept', 1, 0)`)
		_, err = store.Open(t.Context(), source, nil)
		Contains(t, fmt.Sprint(err), "format 99", "newer rota")

		raw(t, source, `DELETE FROM format_versions WHERE version_id = 99`)
		Must(t, open(t, source).Read(t.Context(), space, func(tx *store.Tx) error { Equal(t, rows(tx), []string{"kept1"}); return nil }))
	})
}

func TestAMigrationThatFailsHalfwayLeavesNothingBehind(t *testing.T) {
	for _, db := range []string{"sqlite", "postgres"} {
		t.Run(db, func(t *testing.T) {
			source := sourceOf(t, "sqlite")
			if db == "postgres" {
				source = EmptyPostgres(t)
			}
			raw(t, source, `CREATE TABLE tasks (theirs TEXT)`)
			_, err := store.Open(t.Context(), source, nil)
			Contains(t, fmt.Sprint(err), "tasks", "already exists")

			// Any table left over from the first attempt would fail the second.
			raw(t, source, `DROP TABLE tasks`)
			open(t, source)
		})
	}
}
