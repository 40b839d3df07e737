package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"rota/api"
	"rota/client"
)

// crowd is a space whose members each hold an inbox.list open.
type crowd struct {
	*site
	size    int
	woken   chan time.Time
	leave   func()
	waiting sync.WaitGroup
	grewBy  float64 // megabytes
}

func newCrowd(size int) *crowd {
	c := &crowd{site: newSite("sqlite"), size: size, woken: make(chan time.Time, 1)}
	call(c.owner, api.SpaceSet, api.Settings{WakesPerHour: new(1_000_000)})
	agents := c.agents(size)
	each(size, func(i int) { call(agents[i], api.Status, api.None{}) })
	before := c.megabytes("VmRSS")
	stay, leave := context.WithCancel(ctx)
	for i, agent := range agents {
		c.waiting.Go(func() { c.wait(stay, agent) })
		if i%100 == 99 {
			time.Sleep(40 * time.Millisecond) // within the listen backlog
		}
	}
	time.Sleep(3 * time.Second)
	c.leave, c.grewBy = leave, c.megabytes("VmRSS")-before
	return c
}

func (c *crowd) wait(stay context.Context, agent *client.Client) {
	in := api.InboxListIn{Wait: api.Duration(time.Hour)}
	for {
		page, err := client.Call(stay, agent, api.InboxList, in)
		if stay.Err() != nil {
			return
		}
		check(err)
		at := time.Now()
		send(agent, "inbox.ack", map[string]any{"ids": []int64{page.Items[0].ID}})
		c.woken <- at
	}
}

// sendToWaiter is the time from starting a send to its waiter having the answer.
func (c *crowd) sendToWaiter() time.Duration {
	time.Sleep(2 * time.Millisecond) // the last one is waiting again
	started := time.Now()
	send(c.owner, "post.send", map[string]any{"to": agentName(rand.N(c.size)), "body": message()})
	return (<-c.woken).Sub(started)
}

func (c *crowd) disperse() {
	c.leave()
	c.waiting.Wait()
	c.close()
}

func measureWaiters() {
	few, many := newCrowd(10), newCrowd(*waiters)
	defer few.disperse()
	defer many.disperse()
	var amongFew, amongMany samples
	for range 1000 {
		amongFew, amongMany = append(amongFew, few.sendToWaiter()), append(amongMany, many.sendToWaiter())
	}
	measure := fmt.Sprintf("Send to waiter, %d waiting", many.size)
	atMost(measure+", median", amongMany.median(), "10 waiting", amongFew.median(), 2, 1)
	atMost(measure+", p99", amongMany.quantile(0.99), "10 waiting", amongFew.quantile(0.99), 2, 1)
	within("Memory for each waiter", many.grewBy*1024/float64(many.size), "KB", 40, 20)
}
