package main

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

type riverJob struct {
	Body string `json:"body"`
}

func (riverJob) Kind() string { return "bench" }

// newRiver returns a client whose 64 workers do nothing, and fetch as often as River allows.
func newRiver[Tx any](driver riverdriver.Driver[Tx]) *river.Client[Tx] {
	quiet := slog.New(slog.DiscardHandler)
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[riverJob]) error { return nil }))
	return must(river.NewClient(driver, &river.Config{
		Logger: quiet, Workers: workers, FetchCooldown: river.FetchCooldownMin, FetchPollInterval: river.FetchPollIntervalMin,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: clients}},
	}))
}

func riverInserts[Tx any](c *river.Client[Tx]) float64 {
	return load(func(int) { must(c.Insert(ctx, riverJob{message()}, nil)) })
}

// riverOnSQLite runs in this process, as River does, with the same durability as rota.
func riverOnSQLite() (inserts, worked float64) {
	db := must(sql.Open("sqlite", "file:"+filepath.Join(folder("river"), "river.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=busy_timeout(10000)"))
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1) // as River's documentation advises
	c := newRiver(riversqlite.New(db))
	inserts = riverInserts(c)

	jobs := make([]river.InsertManyParams, 1000)
	for range int(12 * duration.Seconds()) {
		for i := range jobs {
			jobs[i].Args = riverJob{message()}
		}
		must(c.InsertMany(ctx, jobs))
	}
	completed := func() (n float64) {
		check(db.QueryRow(`SELECT COUNT(*) FROM river_job WHERE state = 'completed'`).Scan(&n))
		return n
	}
	check(c.Start(ctx))
	defer func() { check(c.Stop(ctx)) }()
	time.Sleep(*duration / 4)
	before, started := completed(), time.Now()
	time.Sleep(*duration)
	return inserts, (completed() - before) / time.Since(started).Seconds()
}

func riverOnPostgres(url string) float64 {
	pool := must(pgxpool.New(ctx, url+"&pool_max_conns=64"))
	defer pool.Close()
	return riverInserts(newRiver(riverpgxv5.New(pool)))
}
