package dispatch

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"rota/api"
)

// burstSeconds of writes can be made at once.
const burstSeconds = 10

// rateLimits bounds each identity's writes on this node.
type rateLimits struct {
	perSecond int
	buckets   *lru.Cache[string, *rate.Limiter]
}

func newRateLimits(perSecond int) *rateLimits {
	buckets, _ := lru.New[string, *rate.Limiter](remembered) // fails only for a size under 1
	return &rateLimits{perSecond, buckets}
}

func (l *rateLimits) allow(handle string) error {
	if l.perSecond == 0 {
		return nil
	}
	bucket, known := l.buckets.Get(handle)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), burstSeconds*l.perSecond)
		l.buckets.Add(handle, bucket)
	}
	if !bucket.Allow() {
		return api.Errorf(api.RateLimited, "more than %d writes a second, in bursts of %d", l.perSecond, bucket.Burst()).
			WithFix("Wait a second and repeat the call. `task.plan` adds many tasks in one write.")
	}
	return nil
}
