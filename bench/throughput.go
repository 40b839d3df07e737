package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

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

func directPerSecond(db string) float64 {
	s := newSite(db)
	defer s.close()
	agents := s.agents(clients)
	return load(func(i int) {
		send(agents[i], "post.send", map[string]any{"to": agentName((i + 1 + rand.N(clients-1)) % clients), "body": message()})
	})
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

// rates holds one load's rate from each round.
type rates []float64

func (r *rates) add(rate float64) { *r = append(*r, rate) }
func (r rates) median() float64   { return slices.Sorted(slices.Values(r))[len(r)/2] }

func measureSQLite() {
	var posts, direct, tasks, inserts, worked, nats rates
	for range *rounds {
		posts.add(postsPerSecond("sqlite"))
		nats.add(jetStream())
		direct.add(directPerSecond("sqlite"))
		inserted, completed := riverOnSQLite()
		inserts.add(inserted)
		worked.add(completed)
		tasks.add(tasksPerSecond("sqlite"))
	}
	atLeast("`post.send`, 64 clients, SQLite", posts.median(), "River insert", inserts.median(), 2.5)
	atLeast("The same", posts.median(), "JetStream, syncing always", nats.median(), none, 2)
	atLeast("The same, as direct messages", direct.median(), "River insert", inserts.median())
	atLeast("`next` and `task.done`, 64 clients, SQLite", tasks.median(), "River jobs worked", worked.median(), 1, 2)
}

func measurePostgres() {
	cluster := must(rotatest.StartCluster(""))
	defer cluster.Stop()
	var posts, direct, tasks, inserts rates
	for i := range *rounds {
		fresh := func(name string) string { return database(cluster, fmt.Sprint(name, i)) }
		posts.add(postsPerSecond(fresh("posts")))
		inserts.add(riverOnPostgres(fresh("river")))
		direct.add(directPerSecond(fresh("direct")))
		tasks.add(tasksPerSecond(fresh("tasks")))
	}
	atLeast("`post.send`, 64 clients, one space, PostgreSQL", posts.median(), "River insert", inserts.median(), 1, 2)
	atLeast("The same, as direct messages", direct.median(), "River insert", inserts.median())
	within("`next` and `task.done`, 64 clients, one space, PostgreSQL", tasks.median(), "a second")
}

func database(cluster *rotatest.Cluster, name string) (url string) {
	check(cluster.Exec("CREATE DATABASE " + name))
	return cluster.URL(name)
}
