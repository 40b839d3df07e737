package subscription

import (
	"time"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/store"
)

// ActiveTopic is woken, server-wide, when a subscription becomes active.
const ActiveTopic = "subscriptions"

// record is a subscription's row.
type record struct {
	api.Subscription
	tokenHolder string
	position    int64
	withheld    int64
	delivery    string
	body        []byte
	tries       int
	attempt     int64
	sending     bool
	dueAt       time.Time
}

const selectRecords = `
	SELECT number, owner, webhook, domain, scope, conversation, channel, events, debounce, created_at,
		token_holder, state, position, withheld, delivery, body, tries, attempt, sending, due_at, error, failing_since, delivered_at
	FROM subscriptions WHERE space = ?`

func query(c *core.Call, condition string, args ...any) []*record {
	rows := c.Query(selectRecords+condition, append([]any{c.Space}, args...)...)
	records := make([]*record, len(rows))
	for i, row := range rows {
		r := &record{}
		row.Scan(&r.Number, &r.Owner, &r.Webhook, &r.Domain, &r.Scope, &r.Conversation, &r.Channel, store.JSON(&r.Events), &r.Debounce, &r.CreatedAt,
			&r.tokenHolder, &r.State, &r.position, &r.withheld, &r.delivery, &r.body, &r.tries, &r.attempt, &r.sending, &r.dueAt, &r.Error, &r.FailingSince, &r.DeliveredAt)
		records[i] = r
	}
	return records
}

func find(c *core.Call, number int64) *record {
	if found := query(c, ` AND number = ?`, number); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (r *record) insert(c *core.Call) {
	c.Exec(`
		INSERT INTO subscriptions (space, number, owner, webhook, domain, scope, conversation, channel, events, debounce, created_at,
			token_holder, state, position, withheld, delivery, body, tries, attempt, sending, due_at, error, failing_since, delivered_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, 0, 0, '', ?, 0, 0, 0, 0, '', 0, 0)`,
		c.Space, r.Number, r.Owner, r.Webhook, r.Domain, r.Scope, r.Conversation, r.Channel, store.JSON(r.Events), r.Debounce, r.CreatedAt, r.State, r.body)
}

// save writes what can change, and has every node look again.
func (r *record) save(c *core.Call) {
	c.Exec(`
		UPDATE subscriptions SET token_holder = ?, state = ?, position = ?, withheld = ?, delivery = ?, body = ?, tries = ?, attempt = ?,
			sending = ?, due_at = ?, error = ?, failing_since = ?, delivered_at = ?
		WHERE space = ? AND number = ?`,
		r.tokenHolder, r.State, r.position, r.withheld, r.delivery, r.body, r.tries, r.attempt,
		r.sending, r.dueAt, r.Error, r.FailingSince, r.DeliveredAt, c.Space, r.Number)
	c.Wake(r.subject())
}

func (r *record) subject() string { return core.Subject("subscription", r.Number) }

// become saves a new state, under the journal's word for the change.
func (r *record) become(c *core.Call, state api.SubscriptionState, change string) {
	r.State = state
	r.save(c)
	r.journal(c, change)
	if state == api.SubscriptionActive {
		c.In(store.ServerWide).Wake(ActiveTopic)
	}
}

func (r *record) journal(c *core.Call, change string) {
	journal.Append(c, "subscription."+change, r.subject(), journal.Facts{"owner": r.Owner, "scope": r.Scope})
}

// endDelivery forgets the delivery under way, and how it has fared.
func (r *record) endDelivery() {
	r.delivery, r.body, r.tries, r.sending = "", nil, 0, false
	r.dueAt, r.FailingSince, r.Error = time.Time{}, time.Time{}, ""
}

func (r *record) view() api.Subscription {
	s := r.Subscription
	if r.State == api.SubscriptionActive && r.delivery != "" && !r.sending {
		s.NextAttemptAt = r.dueAt
	}
	return s
}

func (r *record) out() api.SubscriptionOut { return api.SubscriptionOut{Subscription: r.view()} }
