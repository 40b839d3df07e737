package dispatch

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"rota/api"
)

const (
	// burstSeconds of writes can be made at once.
	burstSeconds = 10
	// maxOpenCalls of one identity keep it from filling the queues or memory by itself.
	maxOpenCalls = 256
)

// rateLimits bounds what each identity asks of this node.
type rateLimits struct {
	perSecond int
	buckets   *lru.Cache[string, *rate.Limiter]

	mu   sync.Mutex
	open map[string]int
}

func newRateLimits(perSecond int) *rateLimits {
	buckets, _ := lru.New[string, *rate.Limiter](remembered) // fails only for a size under 1
	return &rateLimits{perSecond: perSecond, buckets: buckets, open: map[string]int{}}
}

// enter admits a call, which must then leave. Anonymous readers count as one.
func (l *rateLimits) enter(handle string, write bool) error {
	if l.perSecond == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[handle] >= maxOpenCalls {
		return api.Errorf(api.RateLimited, "%d calls of yours are under way already", maxOpenCalls).WithFix("Let some of them finish, then repeat this one.")
	}
	if write && !l.bucket(handle).Allow() {
		return api.Errorf(api.RateLimited, "more than %d writes a second, in bursts of %d", l.perSecond, burstSeconds*l.perSecond).
			WithFix("Wait a second and repeat the call. `task.plan` adds many tasks in one write.")
	}
	l.open[handle]++
	return nil
}

func (l *rateLimits) leave(handle string) {
	if l.perSecond == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[handle]--; l.open[handle] == 0 {
		delete(l.open, handle)
	}
}

func (l *rateLimits) bucket(handle string) *rate.Limiter {
	bucket, known := l.buckets.Get(handle)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), burstSeconds*l.perSecond)
		l.buckets.Add(handle, bucket)
	}
	return bucket
}
