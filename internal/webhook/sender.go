// Package webhook is rota's side of HTTP with other systems: it sends
// subscriptions' deliveries, and takes in forges' events.
package webhook

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"rota/internal/core"
	"rota/internal/core/subscription"
	"rota/internal/store"
)

const (
	// recheck makes up for a lost notification.
	recheck = time.Minute
	// lookGap keeps a busy journal from having a subscription look at each event alone.
	lookGap = 20 * time.Millisecond
	// afterFailure is the pause when the database fails.
	afterFailure = time.Second
)

// Sender delivers for every active subscription. Each has a goroutine on each
// node, so a slow receiver holds up only itself, and any node can take over.
// They follow the topics that writes wake anyway: a write does nothing for them.
type Sender struct {
	Store   *store.Store
	Poster  *Poster
	Metrics *metrics.Set
	// SteppedClock is set if the store's clock can jump, so that no timer can be trusted.
	SteppedClock bool
}

// Run sends until ctx ends, and returns once the attempts under way are recorded.
func (s *Sender) Run(ctx context.Context) {
	activated, stop := s.Store.Watch(store.Topic{Space: store.ServerWide, Name: subscription.ActiveTopic})
	defer stop()
	var followers sync.WaitGroup
	defer followers.Wait()
	followed, ended := map[subscription.Ref]bool{}, make(chan subscription.Ref)
	for ctx.Err() == nil {
		var active []subscription.Ref
		pause := recheck
		if err := s.Store.Read(ctx, store.ServerWide, func(tx *store.Tx) error { active = subscription.Active(tx); return nil }); err != nil {
			pause = failed(ctx, err)
		}
		for _, ref := range active {
			if followed[ref] {
				continue
			}
			followed[ref] = true
			followers.Go(func() {
				s.follow(ctx, ref)
				select {
				case ended <- ref:
				case <-ctx.Done():
				}
			})
		}
		select {
		case ref := <-ended: // and list again: it may have been resumed as it ended
			delete(followed, ref)
		case <-activated:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// follow delivers for one subscription while it is active.
func (s *Sender) follow(ctx context.Context, ref subscription.Ref) {
	var o subscription.Outlook
	for !o.Over && ctx.Err() == nil {
		// Watching starts before looking, or a change in between would be missed.
		watched := len(o.Topics)
		woken, stop := s.Store.Watch(o.Topics...)
		err := s.Store.Read(ctx, ref.Space, inSpace(func(c *core.Call) { o = subscription.Look(c, ref.Number, o.QuietTo) }))
		if err == nil && o.Ready {
			err = s.attempt(ctx, ref, o.QuietTo)
		}
		switch {
		case err != nil:
			o = subscription.Outlook{}
			sleep(ctx, failed(ctx, err), nil)
		case !o.Over && !o.Ready && len(o.Topics) <= watched:
			looked := time.Now()
			sleep(ctx, s.trust(o.Wait), woken)
			sleep(ctx, lookGap-time.Since(looked), nil)
		}
		stop()
	}
}

// trust is how long to go without looking, if nothing is due before wait.
func (s *Sender) trust(wait time.Duration) time.Duration {
	switch {
	case wait == 0:
		return recheck/2 + rand.N(recheck/2)
	case s.SteppedClock:
		return lookGap
	}
	return min(wait, recheck)
}

func (s *Sender) attempt(ctx context.Context, ref subscription.Ref, quietTo int64) error {
	var d *subscription.Delivery
	err := s.Store.Write(ctx, ref.Space, inSpace(func(c *core.Call) { d = subscription.Claim(c, ref.Number, quietTo, s.Poster.issuer) }))
	if err != nil || d == nil {
		return err
	}
	outcome := s.Poster.post(ctx, d.Receiver, d.ID, d.Body, "").Outcome
	s.Metrics.GetOrCreateCounter(`rota_webhook_attempts_total{outcome="` + outcome.Word() + `"}`).Inc()
	ctx = context.WithoutCancel(ctx)
	if err := s.Store.Write(ctx, ref.Space, inSpace(func(c *core.Call) { subscription.Settle(c, ref.Number, d, outcome) })); err != nil || !outcome.Gone() {
		return err
	}
	return s.Store.Write(ctx, store.ServerWide, func(tx *store.Tx) error { subscription.Unverify(tx, d.Number); return nil })
}

// inSpace runs a rule as rota itself.
func inSpace(rule func(*core.Call)) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if space := core.LoadSpace(tx); space != nil {
			rule(&core.Call{Tx: tx, Info: space})
		}
		return nil
	}
}

func failed(ctx context.Context, err error) (pause time.Duration) {
	if ctx.Err() == nil {
		slog.Warn("webhooks wait for the database", "error", err)
	}
	return afterFailure
}

func sleep(ctx context.Context, d time.Duration, woken <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-woken:
	case <-ctx.Done():
	}
}
