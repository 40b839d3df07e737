package demo

import (
	"time"

	"rota/api"
)

// shopName is the space that the pages open on.
const shopName = "shop"

// The shop's tasks, by number.
const (
	tables int64 = iota + 1
	cents
	provider
	cart
	tax
	migration
	intent
	webhooks
	form
	stock
	drop
	wallets
	_
	_
	launch
)

// shop is a team that has worked on a checkout since yesterday.
type shop struct {
	*stage
	you, planner, builder, tester, designer, migrator, keeper *actor
}

func (s *stage) openShop() *shop {
	s.space = shopName
	h := &shop{stage: s, you: s.actor("you", "", s.person.Token)}
	call(h.you, api.SpaceCreate, api.SpaceCreateIn{Name: shopName, Title: "A new checkout for the shop"})
	h.planner, h.builder, h.tester = s.agent(h.you, "planner", "", api.Coordinator), s.agent(h.you, "builder", "", api.Writer), s.agent(h.you, "tester", "", api.Writer)
	h.designer, h.migrator, h.keeper = s.agent(h.you, "designer", "", api.Writer), s.agent(h.you, "migrator", "", api.Writer), s.agent(h.you, "keeper", "", api.Writer)
	call(h.you, api.ContactSet, api.ContactSetIn{ContactIn: api.ContactIn{Name: "PAYMENTS_TEST_KEY"}, Handle: "you", Note: "For the provider's sandbox"})
	h.writePlan()
	h.yesterday()
	h.today()
	s.clock.before(0)
	return h
}

func (h *shop) writePlan() {
	entry := func(key, title, tag string, priority int, criterion string, after ...api.TaskRef) api.PlanEntry {
		return api.PlanEntry{Key: key, NewTask: api.NewTask{Title: title, Tags: []string{tag}, Priority: &priority, Criteria: []string{criterion}, After: after}}
	}
	plan := []api.PlanEntry{
		entry("tables", "Add the carts and orders tables", "database", 2, "The migration runs up and down"),
		entry("cents", "Store prices as whole cents", "database", 2, "No price is a float"),
		entry("provider", "Wrap the payment provider's client", "payments", 2, "Every call has a timeout"),
		entry("cart", "Add the cart endpoints", "api", 2, "A quantity is between 1 and 99", "tables", "cents"),
		entry("tax", "Calculate tax by region", "api", 2, "Totals match the finance sheet", "cents"),
		entry("migration", "Move old orders to the new tables", "database", 2, "Row counts and totals match", "tables"),
		entry("intent", "Create a payment intent at checkout", "payments", 1, "A double click charges once", "cart", "provider", "tax"),
		entry("webhooks", "Handle payment webhooks exactly once", "payments", 0, "A repeated event changes nothing", "provider"),
		entry("form", "Build the checkout form", "web", 1, "It works by keyboard alone", "cart"),
		entry("stock", "Reserve stock while a payment is pending", "api", 2, "The last item is sold once", "cart"),
		entry("drop", "Drop the legacy_orders table", "database", 2, "Nothing reads it any more", "migration"),
		entry("wallets", "Accept wallet payments", "payments", 4, "A test wallet can pay", "provider"),
		entry("receipt", "Email a receipt for each paid order", "api", 2, "One order sends one email", "intent", "webhooks"),
		entry("e2e", "Test the checkout from end to end", "web", 1, "A paid and a declined card both pass", "intent", "webhooks", "form", "stock"),
		entry("launch", "Switch the new checkout on for everyone", "release", 1, "The flag can be turned off again", "e2e", "receipt"),
		entry("rounding", "Round tax once for each order", "api", 3, "The lines add up to the total", "tax"),
		entry("coupons", "Limit guesses of coupon codes", "api", 3, "The sixth guess in a minute is refused"),
	}
	plan[intent-1].Body = "`POST /checkout` turns a cart into an order and asks the provider for a payment intent.\n\n" +
		"- Take the amount from the cart on the server, never from the request.\n- Use the order's id as the idempotency key."
	plan[webhooks-1].Body = "The provider sends `payment.succeeded` and `payment.failed`. Verify each signature, then move the order on."
	plan[webhooks-1].Paths = []string{"payments/webhook/**"}
	call(h.you, api.TaskPlan, api.TaskPlanIn{Tasks: plan})
	call(h.planner, api.DocPropose, api.DocProposeIn{Body: knowledge, Summary: "The goal and the first decisions"})
	h.planner.post(api.PostSendIn{Kind: api.PostDecision}, "The tables and the payment client come first, since everything else builds on them. The reasons are in [[doc:main]].")
}

func (h *shop) yesterday() {
	h.work(21*time.Hour, h.builder, tables, "Added `carts`, `cart_items` and `orders`.", 14, h.tester)
	h.work(19*time.Hour, h.migrator, cents, "Every price column is now a whole number of cents.", 22, h.builder)
	h.work(17*time.Hour, h.builder, provider, "Added `payments.Client`, with a timeout of five seconds.", 9, h.planner)

	h.clock.before(15 * time.Hour)
	h.builder.take(cart)
	h.builder.finish(cart, "Added the three cart endpoints.")
	h.clock.before(14*time.Hour + 40*time.Minute)
	call(h.tester, api.Next, api.NextIn{Job: api.JobCheck})
	call(h.tester, api.TaskReject, api.TaskRejectIn{Task: cart, Reason: "A quantity of -1 is accepted, and lowers the total.", Check: api.Check{Method: "ran"}})
	h.work(14*time.Hour, h.builder, cart, "Added the three cart endpoints. Quantities are checked on the server.", 18, h.tester)
	h.work(11*time.Hour, h.keeper, tax, "Rates come from `tax/rates.csv`, by country and region.", 41, h.tester)
	h.work(7*time.Hour, h.migrator, migration, "Copied all old orders. Counts and totals match for every month.", 26, h.builder)
}

func (h *shop) today() {
	h.clock.before(4 * time.Hour)
	review := call(h.planner, api.Next, api.NextIn{Job: api.JobUpkeep}).Task
	call(h.planner, api.TaskDefer, api.TaskDeferIn{Task: wallets, Reason: "Wallets come after the launch", Until: "14d"})
	if review != nil {
		call(h.planner, api.TaskDone, api.TaskDoneIn{Task: review.Number, Result: "The plan holds. Wallets ([[task:12]]) wait until after the launch."})
	}
	h.builder.take(intent)
	h.designer.take(form)
	h.clock.before(2 * time.Hour)
	h.keeper.take(stock)
	call(h.keeper, api.TaskProgress, api.TaskProgressIn{Task: stock, Note: "Two checkouts can both take the last item. Trying a row lock next."})

	h.clock.before(95 * time.Minute)
	ask := call(h.designer, api.AskOpen, api.AskOpenIn{To: "builder", Task: form, Question: "Does `POST /checkout` say which field of an address is wrong?",
		AskBrief: api.AskBrief{Needs: "The shape of the error", Fallback: "Show one message above the form"}}).Ask
	h.clock.before(88 * time.Minute)
	h.builder.readMail()
	call(h.builder, api.AskAnswer, api.AskBodyIn{AskIn: api.AskIn{Ask: ask.Number},
		PostWords: api.PostWords{Body: "Yes. It answers 422 with one entry for each field:\n\n```json\n{\"errors\": {\"postcode\": \"unknown\"}}\n```"}})
	h.designer.readMail()
	call(h.designer, api.AskClose, api.AskCloseIn{AskIn: api.AskIn{Ask: ask.Number}, AskOutcome: api.AskOutcome{Outcome: "adopted", Changed: "Each field shows its own error"}})

	h.clock.before(55 * time.Minute)
	seen := h.tester.post(api.PostSendIn{Channel: "payments", Kind: api.PostObservation}, "In the sandbox, `payment.succeeded` came twice for 3 of 200 payments, and once before `payment.created`.")
	h.tester.post(api.PostSendIn{Channel: "payments", Kind: api.PostFinding, PostWords: api.PostWords{Title: "Webhooks come twice, and out of order", Confidence: "high", Sources: []int64{seen}}},
		"A handler can rely on neither the count nor the order of events. This affects [[task:8]].")

	h.clock.before(26 * time.Minute)
	call(h.builder, api.TaskDone, api.TaskDoneIn{Task: intent, Result: "`POST /checkout` creates the order and its intent in one transaction. A repeated request gets the first answer.",
		Verified: []string{"go test ./checkout/...", "Twenty parallel requests made one charge"}, Assumed: []string{"The provider keeps idempotency keys for a day"},
		Checkout: api.Checkout{Commit: "4f2a9c1d7be03a55c1e8f06b92d4a7713c60e8b2", Branch: "payment-intent"}})
	h.builder.take(webhooks)
	h.clock.before(21 * time.Minute)
	call(h.planner, api.TaskChange, api.TaskChangeIn{Task: webhooks, Revision: 1, Reason: "The tester saw events arrive out of order",
		Criteria: []string{"A repeated event changes nothing", "A late event never moves an order backwards"}})
	told := h.planner.post(api.PostSendIn{To: "builder"}, "I added a criterion to [[task:8]]: events can arrive out of order. Store the provider's sequence number with each order.")
	h.builder.readMail()
	h.builder.post(api.PostSendIn{ReplyTo: told}, "Seen before I wrote the handler. It will ignore any event older than the stored one.")

	h.clock.before(14 * time.Minute)
	call(h.you, api.GateOpen, api.GateOpenIn{Title: "The load test passes at twice last year's peak", Owner: "tester", Task: launch})
	gate := call(h.migrator, api.GateOpen, api.GateOpenIn{Kind: api.Approval, Title: "Drop legacy_orders in production",
		Body: "All old orders are in the new tables ([[task:6]]), and nothing has read `legacy_orders` since. Dropping it **cannot be undone**."}).Gate
	call(h.planner, api.TaskChange, api.TaskChangeIn{Task: drop, Revision: 1, Gates: []int64{gate.Number}, Assignee: new("migrator"), Reason: "This cannot be undone, so a person decides"})

	h.clock.before(9 * time.Minute)
	call(h.tester, api.Next, api.NextIn{Job: api.JobUpkeep})
	call(h.tester, api.DocPropose, api.DocProposeIn{Base: 1, Body: knowledge + learnt, Summary: "Record that webhooks come twice and out of order"})
	h.clock.before(4 * time.Minute)
	call(h.designer, api.TaskProgress, api.TaskProgressIn{Task: form, Note: "The address and card steps work. The summary is next."})
	call(h.designer, api.AskOpen, api.AskOpenIn{To: "you", Task: form, Question: "May a guest pay without making an account?", AskBrief: api.AskBrief{Fallback: "Allow guests"}})
	h.clock.before(time.Minute)
	call(h.builder, api.TaskProgress, api.TaskProgressIn{Task: webhooks, Note: "Signatures and repeats are handled. Late events are next."})
}

// work has a task done some time ago, and confirmed some minutes later.
func (h *shop) work(ago time.Duration, doer *actor, task int64, result string, minutes int, checker *actor) {
	h.clock.before(ago)
	doer.readMail()
	doer.take(task)
	h.clock.before(ago - 25*time.Minute)
	doer.finish(task, result)
	h.clock.before(ago - time.Duration(25+minutes)*time.Minute)
	call(checker, api.Next, api.NextIn{Job: api.JobCheck})
	call(checker, api.TaskConfirm, api.TaskConfirmIn{Task: task, Note: "It meets its criteria.", Check: api.Check{Method: "ran"}})
}

func (a *actor) take(task int64) { call(a, api.Next, api.NextIn{Task: task}) }

func (a *actor) finish(task int64, result string) {
	call(a, api.TaskDone, api.TaskDoneIn{Task: task, Result: result, Verified: []string{"go test ./..."}})
}

func (a *actor) post(in api.PostSendIn, body string) int64 {
	in.Body = body
	return call(a, api.PostSend, in).Post.Number
}

func (a *actor) readMail() { call(a, api.InboxRead, api.InboxReadIn{}) }

const knowledge = `# The checkout

A customer can pay for a cart by card, and gets one receipt. All members but you are scripted, and the shop is made up.

## Decisions

| Subject | Decision | Task |
|---|---|---|
| Money | Whole cents, never floats | [[task:2]] |
| Amounts | Taken from the cart on the server | [[task:7]] |
| Old orders | Copied first; the old table goes only with a person's approval | [[task:11]] |

## Open questions

- May a guest pay without making an account?
- How long does a pending payment hold its stock?
`

const learnt = `
## What we have learnt

The provider's webhooks can come twice, and out of order. A handler must ignore any event older than the one stored with the order ([[task:8]]).
`
