package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const clients = 64

// load is the one load generator: each client repeats step until the time is
// up. It returns steps a second, after a warm-up.
func load(step func(client int)) float64 {
	var steps atomic.Int64
	var stop atomic.Bool
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for !stop.Load() {
				step(client)
				steps.Add(1)
			}
		})
	}
	time.Sleep(*duration / 4)
	before, started := steps.Load(), time.Now()
	time.Sleep(*duration)
	rate := float64(steps.Load()-before) / time.Since(started).Seconds()
	stop.Store(true)
	running.Wait()
	return rate
}

// each calls fn for 0 to n-1, from all the clients.
func each(n int, fn func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range clients {
		running.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				fn(int(i))
			}
		})
	}
	running.Wait()
}

// samples are timings of one thing.
type samples []time.Duration

func (s *samples) time(fn func()) {
	started := time.Now()
	fn()
	*s = append(*s, time.Since(started))
}

func (s samples) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1))]
}

func (s samples) median() time.Duration { return s.quantile(0.5) }

// prose is n words from a vocabulary of 5,000, some far more common than others.
func prose(n int) string {
	syllables := strings.Fields("ka lo mi ren sto va qui ber dal ne po tru shi gan fe zor ul wy")
	words := make([]string, n)
	for i := range words {
		for w := rand.N(rand.N(rand.N(5000)+1)+1) + len(syllables); w > 0; w /= len(syllables) {
			words[i] += syllables[w%len(syllables)]
		}
	}
	return strings.Join(words, " ")
}

// messages are the bodies that rota and its peers are given.
var messages = sync.OnceValue(func() []string {
	all := make([]string, 50_000)
	for i := range all {
		all[i] = prose(25)
	}
	return all
})

var sent atomic.Int64

func message() string { return messages()[sent.Add(1)%int64(len(messages()))] }
