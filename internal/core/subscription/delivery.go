package subscription

import (
	"crypto/rand"
	"fmt"
	jitter "math/rand/v2"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
	"rota/internal/store"
)

const (
	// Timeout bounds one request to a receiver.
	Timeout = 15 * time.Second
	// lease is how long other nodes leave an attempt to the one that took it.
	lease = Timeout + 10*time.Second

	// Retries start at a second apart and double up to an hour: about a day in all.
	maxTries      = 36
	maxBackoff    = time.Hour
	maxRetryAfter = 24 * time.Hour
	keptAttempts  = 100

	askBudgetAgain = time.Minute
)

// Ref names a subscription on the server.
type Ref struct{ Space, Number int64 }

// Active lists the active subscriptions of every space.
func Active(tx *store.Tx) []Ref {
	rows := tx.Query(`SELECT space, number FROM subscriptions WHERE state = 'active'`)
	refs := make([]Ref, len(rows))
	for i, row := range rows {
		row.Scan(&refs[i].Space, &refs[i].Number)
	}
	return refs
}

// Outlook is what a node should do about a subscription.
type Outlook struct {
	Over    bool          // it is no longer active
	Ready   bool          // Claim has something to do
	Wait    time.Duration // or will have after this long; 0 if not before a topic is woken
	Topics  []store.Topic // whose waking may change the outlook
	QuietTo int64         // for the next Look, which then need not read as far back
}

// Look reads a subscription's outlook. It writes nothing.
func Look(c *core.Call, number, quietTo int64) Outlook {
	r := find(c, number)
	if r == nil || r.State != api.SubscriptionActive {
		return Outlook{Over: true}
	}
	o := Outlook{Topics: r.topics(c), QuietTo: quietTo}
	if _, obstacle := r.receiver(c); obstacle != nil {
		o.Ready = true
		return o
	}
	var n news
	o.Ready, o.Wait, n = r.due(c, quietTo)
	o.QuietTo = max(quietTo, n.quietTo)
	if !o.Ready && (o.Wait == 0 || r.withheld > 0) {
		o.Topics = append(o.Topics, store.Topic{Space: c.Space, Name: r.source()})
	}
	return o
}

// due reports whether an attempt is due, or else how long until that may change.
func (r *record) due(c *core.Call, quietTo int64) (now bool, wait time.Duration, n news) {
	if member.Paused(c) {
		return false, 0, n
	}
	at := r.dueAt
	if r.delivery == "" {
		switch n = r.newsAfter(c, quietTo); {
		case !n.since.IsZero() && n.newest <= r.withheld: // and nothing has come since
		case !n.since.IsZero():
			at = n.since.Add(r.Debounce.Std())
		case n.more:
			return false, time.Nanosecond, n
		default:
			return false, 0, n
		}
	}
	if at.After(c.Now) {
		return false, at.Sub(c.Now), n
	}
	return true, 0, n
}

// Delivery is an attempt that one node has claimed.
type Delivery struct {
	Receiver
	ID      string
	Body    []byte
	attempt int64
}

// Claim takes the attempt that is due, if there is one and access still holds.
// Writes to a space are serial, so of several nodes only one gets it.
func Claim(c *core.Call, number, quietTo int64, issuer string) *Delivery {
	r := find(c, number)
	if r == nil || r.State != api.SubscriptionActive {
		return nil
	}
	receiver, obstacle := r.receiver(c)
	if obstacle != nil {
		r.stop(c, obstacle)
		return nil
	}
	now, _, n := r.due(c, quietTo)
	switch {
	case !now:
		return nil
	case r.delivery == "" && !r.withinBudget(c):
		r.withheld, r.dueAt = n.newest, c.Now.Add(askBudgetAgain)
		r.save(c)
		return nil
	case r.delivery == "":
		r.open(c, n, issuer)
	case r.tries >= maxTries: // the last attempt's node died
		r.giveUp(c, "no outcome was recorded")
		return nil
	}
	r.tries, r.attempt, r.sending, r.dueAt = r.tries+1, r.attempt+1, true, c.Now.Add(lease)
	r.save(c)
	c.Exec(`INSERT INTO webhook_attempts (space, subscription, number, delivery, position, at, took, outcome, status, error) VALUES (?, ?, ?, ?, ?, ?, 0, ?, 0, '')`,
		c.Space, r.Number, r.attempt, r.delivery, r.cursor(r.position), c.Now, api.AttemptUnknown)
	c.Exec(`DELETE FROM webhook_attempts WHERE space = ? AND subscription = ? AND number <= ?`, c.Space, r.Number, r.attempt-keptAttempts)
	return &Delivery{receiver, r.delivery, r.body, r.attempt}
}

// open fixes a new delivery's id and bytes, which every retry then repeats.
func (r *record) open(c *core.Call, n news, issuer string) {
	r.delivery = "msg_" + rand.Text()
	r.body, _ = json.Marshal(api.Wake{ // plain values
		ID: r.delivery, Type: api.DeliveryWake, Timestamp: n.since, Issuer: issuer, Space: c.Info.Name, Subscription: r.Number, Scope: r.Scope,
		After: r.cursor(r.position), Cursor: r.cursor(n.newest),
	})
	r.position, r.withheld = n.newest, 0
}

// Outcome is how an attempt went.
type Outcome struct {
	Status     int    // 0 if there was no answer
	Error      string // rota's own words; empty for a success
	RetryAfter time.Duration
	Took       time.Duration
}

// Word is the outcome as an attempt shows it.
func (o Outcome) Word() string {
	if o.Error != "" {
		return api.AttemptFailed
	}
	return api.AttemptAccepted
}

// Gone reports whether the receiver wants no more deliveries.
func (o Outcome) Gone() bool { return o.Status == http.StatusGone }

// Settle records an attempt's outcome, and schedules what follows from it.
func Settle(c *core.Call, number int64, d *Delivery, o Outcome) {
	c.Exec(`UPDATE webhook_attempts SET took = ?, outcome = ?, status = ?, error = ? WHERE space = ? AND subscription = ? AND number = ?`,
		o.Took.Round(time.Millisecond), o.Word(), o.Status, o.Error, c.Space, number, d.attempt)
	r := find(c, number)
	if r == nil || r.attempt != d.attempt || !r.sending {
		return // the delivery was dropped, or the lease ran out
	}
	r.sending = false
	switch {
	case o.Error == "":
		r.endDelivery()
		r.DeliveredAt = c.Now
	case r.State != api.SubscriptionActive:
	case o.Gone():
		r.stop(c, &obstacle{why: o.Error})
	case r.tries >= maxTries:
		r.giveUp(c, o.Error)
	default:
		r.fail(c, o.Error)
		r.dueAt = c.Now.Add(max(backoff(r.tries), min(o.RetryAfter, maxRetryAfter)))
	}
	r.save(c)
}

func (r *record) fail(c *core.Call, why string) {
	if r.Error = why; r.FailingSince.IsZero() {
		r.FailingSince = c.Now
	}
}

func (r *record) giveUp(c *core.Call, last string) {
	r.sending = false
	r.stop(c, &obstacle{why: fmt.Sprintf("%d attempts failed; the last: %s", maxTries, last)})
}

// backoff adds up to a quarter at random, so that retries do not arrive together.
func backoff(tries int) time.Duration {
	d := min(time.Second<<min(max(tries-1, 0), 20), maxBackoff)
	return d + jitter.N(d/4)
}
