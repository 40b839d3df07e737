package api

import "time"

// WebhookUnverified refuses the use of a receiver that has not agreed to it.
var WebhookUnverified = code("WEBHOOK_UNVERIFIED", 409, "The webhook's receiver has not answered a challenge.")

// ReasonWebhookStopped tells of a subscription that rota had to stop.
const ReasonWebhookStopped Reason = "webhook_stopped"

// ReachWebhook is the reach of a member that nothing else wakes, and whose inbox has an active subscription.
const ReachWebhook Reach = "webhook"

// Webhook is a receiver's address. It belongs to one identity, in every space.
type Webhook struct {
	Number     int64     `json:"number"`
	Owner      string    `json:"owner"`
	URL        string    `json:"url"`
	Domain     string    `json:"domain"`
	CreatedAt  time.Time `json:"created_at"`
	VerifiedAt time.Time `json:"verified_at,omitzero"`
}

// Scope says what a subscription follows.
type Scope string

// The scopes.
const (
	ScopeInbox        Scope = "inbox"
	ScopeConversation Scope = "conversation"
	ScopeChannel      Scope = "channel"
	ScopeSpace        Scope = "space"
)

// SubscriptionState says whether a subscription delivers.
type SubscriptionState string

// The states of a subscription.
const (
	SubscriptionInactive SubscriptionState = "inactive" // never activated
	SubscriptionActive   SubscriptionState = "active"
	SubscriptionPaused   SubscriptionState = "paused"  // by its owner
	SubscriptionStopped  SubscriptionState = "stopped" // by rota
)

// Subscription has a webhook called when something happens in a space.
type Subscription struct {
	Number       int64             `json:"number"`
	Owner        string            `json:"owner"`
	Webhook      int64             `json:"webhook"`
	Domain       string            `json:"domain"`
	Scope        Scope             `json:"scope"`
	Conversation int64             `json:"conversation,omitzero"`
	Channel      string            `json:"channel,omitzero"`
	Events       []string          `json:"events,omitempty"`
	Debounce     Duration          `json:"debounce"`
	State        SubscriptionState `json:"state"`
	CreatedAt    time.Time         `json:"created_at"`
	DeliveredAt  time.Time         `json:"delivered_at,omitzero"`
	// Error says why it stopped, or why the delivery under way last failed.
	Error         string    `json:"error,omitzero"`
	FailingSince  time.Time `json:"failing_since,omitzero"`
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
}

// The outcomes of an attempt.
const (
	AttemptAccepted = "accepted" // the receiver answered 2xx, which is no receipt for any mail
	AttemptFailed   = "failed"
	AttemptUnknown  = "unknown" // under way, or its server died
)

// Attempt is one try at a delivery.
type Attempt struct {
	Number   int64     `json:"number"`
	Delivery string    `json:"delivery"` // the webhook-id header
	Cursor   Cursor    `json:"cursor"`
	At       time.Time `json:"at"`
	Took     Duration  `json:"took"`
	Outcome  string    `json:"outcome"`
	Status   int       `json:"status,omitzero"`
	Error    string    `json:"error,omitzero"`
}

// Inputs and outputs of the operations on webhooks and subscriptions.
type (
	WebhookCreateIn struct {
		URL string `json:"url" is:"required" doc:"the receiver's http or https address"`
	}
	WebhookIn struct {
		Webhook int64 `json:"webhook" is:"required" doc:"the webhook's number"`
	}
	WebhookOut struct {
		Webhook Webhook `json:"webhook"`
	}
	NewWebhookOut struct {
		Webhook Webhook `json:"webhook"`
		Secret  string  `json:"secret"`
		// After a rotation, deliveries are signed with the old secret too, until then.
		OldSecretUntil time.Time `json:"old_secret_until,omitzero"`
	}
	WebhookKeysOut struct {
		Keys []string `json:"keys"`
	}
	SubscriptionCreateIn struct {
		WebhookIn
		Scope        Scope     `json:"scope" is:"required,enum=inbox|conversation|channel|space" doc:"your inbox, one conversation, one channel, or the space's journal"`
		Conversation int64     `json:"conversation,omitzero" doc:"with the scope conversation: its number"`
		Channel      string    `json:"channel,omitzero" is:"max=64" doc:"with the scope channel: its name"`
		Events       []string  `json:"events,omitzero" is:"max=32,each=64" doc:"with the scope space: event types such as task.done or task.*; default all"`
		Debounce     *Duration `json:"debounce,omitzero" is:"max=60s" doc:"how long events gather into one delivery; default 1s"`
	}
	SubscriptionIn struct {
		Subscription int64 `json:"subscription" is:"required" doc:"the subscription's number"`
	}
	SubscriptionOut struct {
		Subscription Subscription `json:"subscription"`
	}
	AttemptsIn struct {
		SubscriptionIn
		Page
	}
)

// Operations on webhooks.
var (
	WebhookCreate = declare[WebhookCreateIn, NewWebhookOut](Spec{
		Name: "webhook.create", Summary: "Register a receiver of yours, and get its signing secret, once.",
		Write: true, Secret: true, Args: []string{"url"}, Example: "https://example.com/rota",
	})
	WebhookVerify = declare[WebhookIn, WebhookOut](Spec{
		Name: "webhook.verify", Summary: "Send a webhook's receiver the challenge that it must answer.",
		Write: true, Args: []string{"webhook"}, Example: "1",
	})
	WebhookRotate = declare[WebhookIn, NewWebhookOut](Spec{
		Name: "webhook.rotate", Summary: "Get a new signing secret, once; the old one signs too for a day.",
		Write: true, Secret: true, Args: []string{"webhook"}, Example: "1",
	})
	WebhookList = declare[Page, List[Webhook]](Spec{
		Name: "webhook.list", Summary: "List your webhooks.",
	})
	WebhookDelete = declare[WebhookIn, WebhookOut](Spec{
		Name: "webhook.delete", Summary: "Delete a webhook and its secret, which stops its subscriptions.",
		Write: true, Args: []string{"webhook"}, Example: "1",
	})
	WebhookKeys = declare[None, WebhookKeysOut](Spec{
		Name: "webhook.keys", Summary: "Show the public keys of this server's v1a signatures.", Who: Anyone,
	})
)

// Operations on subscriptions.
var (
	SubscriptionCreate = declare[SubscriptionCreateIn, SubscriptionOut](Spec{
		Name: "subscription.create", Summary: "Choose what a webhook of yours is called for; it starts inactive.",
		Role: Reader, Who: Members, Write: true, Args: []string{"webhook", "scope"}, Example: "1 inbox",
	})
	SubscriptionActivate = changeSubscription("activate", "Start delivering, with what happens from now on.")
	SubscriptionPause    = changeSubscription("pause", "Hold a subscription's deliveries.")
	SubscriptionResume   = changeSubscription("resume", "Deliver again at once, with what was held or has failed.")
	SubscriptionDelete   = changeSubscription("delete", "Delete a subscription and its attempts.")

	SubscriptionGet = declare[SubscriptionIn, SubscriptionOut](Spec{
		Name: "subscription.get", Summary: "Show a subscription of yours.",
		Role: Reader, Who: Members, Args: []string{"subscription"}, Example: "1",
	})
	SubscriptionList = declare[Page, List[Subscription]](Spec{
		Name: "subscription.list", Summary: "List your subscriptions.", Role: Reader, Who: Members,
	})
	SubscriptionAttempts = declare[AttemptsIn, List[Attempt]](Spec{
		Name: "subscription.attempts", Summary: "List a subscription's latest attempts, newest first, each with its error.",
		Role: Reader, Who: Members, Args: []string{"subscription"}, Example: "1",
	})
)

func changeSubscription(verb, summary string) Op[SubscriptionIn, SubscriptionOut] {
	return declare[SubscriptionIn, SubscriptionOut](Spec{
		Name: "subscription." + verb, Summary: summary,
		Role: Reader, Who: Members, Write: true, Args: []string{"subscription"}, Example: "1",
	})
}
