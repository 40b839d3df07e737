package main

import (
	"encoding/json"
	"fmt"
	"log"

	"rota/api"
	"rota/client"
	"rota/internal/rotatest"
)

// send makes a call as the Go client does, with an idempotency key, but leaves
// the answer undecoded: the load generator shares the cores with the server.
func send(c *client.Client, op string, in map[string]any) []byte {
	return must(c.Do(ctx, api.Request{Operation: op, Input: must(json.Marshal(in))})).Output
}

func postsPerSecond(db string) float64 {
	s := newSite(db)
	defer s.close()
	agents := s.agents(clients)
	return load(func(i int) { send(agents[i], "post.send", map[string]any{"body": message()}) })
}

func tasksPerSecond(db string) float64 {
	s := newSite(db)
	defer s.close()
	s.plan(int(12_000*duration.Seconds()), false, "")
	agents := s.agents(clients)
	return load(func(i int) {
		var job struct{ Task *struct{ Number int64 } }
		if check(json.Unmarshal(send(agents[i], "next", map[string]any{"job": "work"}), &job)); job.Task == nil {
			log.Panic("the plan ran out")
		}
		send(agents[i], "task.done", map[string]any{"task": job.Task.Number, "result": message()})
	})
}

func measureSQLite() {
	posts := postsPerSecond("sqlite")
	inserts, worked := riverOnSQLite()
	atLeast("`post.send`, 64 clients, SQLite", posts, "River insert", inserts, 2.5)
	nats := jetStream()
	fmt.Printf("| The same | %.0f/s | JetStream, syncing always %.0f/s | %.1f | | |\n", posts, nats, posts/nats)
	atLeast("`next` and `task.done`, 64 clients, SQLite", tasksPerSecond("sqlite"), "River jobs worked", worked, 1)
}

func measurePostgres() {
	cluster := must(rotatest.StartCluster(""))
	defer cluster.Stop()
	atLeast("`post.send`, 64 clients, one space, PostgreSQL", postsPerSecond(database(cluster, "posts")), "River insert", riverOnPostgres(database(cluster, "river")), 1)
}

func database(cluster *rotatest.Cluster, name string) (url string) {
	check(cluster.Exec("CREATE DATABASE " + name))
	return cluster.URL(name)
}
