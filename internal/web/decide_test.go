package web_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

func TestAPersonDecidesAndAgentsSeeItAtOnce(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Upkeep: new(false)})
		builder := team.Agent("builder", api.Writer)
		drop := builder.Add("Drop the old table")
		tidy := builder.Add("Tidy up", drop)
		b := newTab(t, team, team.Owner)
		b.click("a", SpaceName)
		b.sees("main", "Nothing needs a decision")

		// Each decision ends a wait of the agent's.
		waitFor := func(task int64, decide func()) {
			t.Helper()
			woken := make(chan *api.Task, 1)
			go func() {
				job, _ := Try(builder, api.Next, api.NextIn{Wait: api.Duration(time.Minute)})
				woken <- job.Task
			}()
			decide()
			if got := <-woken; got == nil || got.Number != task {
				t.Fatalf("the agent was given %v, not task %d", got, task)
			}
		}
		Do(builder, api.GateOpen, api.GateOpenIn{Title: "May the table go?", Kind: api.Approval, Task: drop})
		b.sees("#decisions", "May the table go?")
		b.act("#decisions", "Grant", "action", "Run the migration")
		b.sees(".toast", "Granted")
		waitFor(drop, func() { b.act("#decisions", "Approve", "note", "There is a backup") })
		gate := Do(builder, api.GateGet, api.GateIn{Gate: 1}).Gate
		Equal(t, gate.Decision, api.Quote{Byline: api.Byline{Author: team.Owner.Handle, AuthorKind: api.Person}, Text: "There is a backup"})
		Equal(t, []string{gate.Grants[0].To, gate.Grants[0].Action}, []string{"builder", "Run the migration"})

		b.sees("#working", "Drop the old table")
		Do(builder, api.TaskDone, api.TaskDoneIn{Task: drop, Result: "It is gone"})
		b.click("#checks a", "Drop the old table")
		waitFor(tidy, func() { b.act("#result", "Confirm") })
		b.sees(".state", "Accepted")

		b.open(space)
		Do(builder, api.DocPropose, api.DocProposeIn{Body: "The table is gone.", Summary: "Say that it is gone"})
		b.sees("#decisions", "Say that it is gone")
		b.act("#decisions", "Approve")
		b.sees("main", "Nothing needs a decision")
		Equal(t, Do(builder, api.DocGet, api.DocGetIn{}).Version.Body, "The table is gone.")

		Do(builder, api.AskOpen, api.AskOpenIn{To: team.Owner.Handle, Question: "Which table is next?"})
		b.act("#decisions", "Answer", "body", "None")
		b.sees("main", "Nothing needs a decision")
		Equal(t, Do(builder, api.AskGet, api.AskGetIn{Ask: 1}).Ask.Latest.Text, "None")
	})
}

func TestADecisionShowsAboveAnyNumberOfStalls(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Upkeep: new(false)})
		builder := team.Agent("builder", api.Writer)
		for range 25 {
			builder.Finish(builder.Add("Unchecked"))
		}
		Do(builder, api.AskOpen, api.AskOpenIn{To: team.Owner.Handle, Question: "Who checks these?"})
		team.Advance(time.Hour)
		Do(builder, api.GateOpen, api.GateOpenIn{Title: "Ship it?", Kind: api.Approval})
		b := newTab(t, team, team.Owner)
		b.open(space)
		b.sees("#decisions", "Ship it?")
		b.sees(".verdict", "2 need you")
		b.sees(".verdict", "25 stuck")
		b.open(space + "/settings")
		b.sees(".sidebar .badge", "27")
	})
}

func TestEditingThePlan(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		builder := team.Agent("builder", api.Writer)
		first := team.Owner.Add("Write the parser")
		b := newTab(t, team, team.Owner)
		b.open(space + "/tasks")
		b.act("", "Add task", "title", "Test the parser", "criteria", "It passes\n\nIt is quick, too\n", "tags", "a\nb", "after", "#1")
		b.sees("#waits", "Write the parser")
		added := builder.Task(2)
		Equal(t, [][]string{added.Criteria, added.Tags}, [][]string{{"It passes", "It is quick, too"}, {"a", "b"}})

		// An edit that another overtakes is refused, though the page behind it has caught up.
		b.click("[data-opens]", "Change")
		b.fill("dialog[open] [name=title]", "Fuzz the parser")
		b.fill("dialog[open] [name=reason]", "Examples are not enough")
		Do(team.Owner, api.TaskChange, api.TaskChangeIn{Task: 2, Revision: 1, Priority: new(0), Reason: "It is urgent"})
		b.sees("#story", "It is urgent")
		b.click("dialog[open] .primary", "")
		b.sees("dialog[open] [data-problem]", "priority: 0")
		Equal(t, b.value(`document.querySelector("dialog[open] [name=title]").value`), "Fuzz the parser")
		Equal(t, builder.Task(2).Title, "Test the parser")

		// Cancelling lets go of that edit, and of its revision.
		b.click("dialog[open] [data-cancels]", "")
		b.until("the form has the new revision", `document.querySelector("[name=revision]").value == "2"`)
		b.act("", "Change", "title", "Fuzz the parser", "after", "", "reason", "Examples are not enough")
		b.sees("#story ins", "Fuzz the parser")
		changed := builder.Task(2)
		Equal(t, []any{changed.Ready, changed.Priority, changed.Criteria}, []any{true, 0, added.Criteria})

		builder.Take(first)
		b.open(space + "/tasks/1")
		b.act("", "Release", "reason", "Wrong agent")
		b.sees(".state", "Ready")
		builder.Finish(first)
		b.act("#result", "Reject", "reason", "It drops comments")
		b.sees(".state", "In progress")
		b.act("", "Retire", "reason", "Too large", "replacements", "Write the lexer\nWrite the grammar")
		b.sees(".state", "Retired")
		Equal(t, []string{builder.Task(3).Title, builder.Task(4).Title}, []string{"Write the lexer", "Write the grammar"})
	})
}

func TestASubscriptionFromRegisteringToResuming(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, allowLoopback)
		r := newReceiver(t)
		b := newTab(t, team, team.Person("reviewer", api.Reader))
		b.open(space + "/subscriptions")
		b.act("", "Register", "url", r.URL)
		b.sees("[data-secret]", "whsec_")
		secret := b.value(`document.querySelector("[data-secret]").textContent`)
		b.click("dialog[open] .primary", "Done")
		b.counts("[data-secret]", 0)

		b.click("#receivers button", "Verify")
		b.sees(".toast", "401")
		r.secret.Store(secret)
		b.click("#receivers button", "Verify")
		b.click("#receivers [data-opens]", "Subscribe")
		b.fill("dialog[open] [name=scope]", "space")
		b.fill("dialog[open] [name=debounce]", "0s")
		b.click("dialog[open] .primary", "")
		b.click("#subscriptions button", "Activate")
		b.sees("#subscriptions .badge", "Active")
		team.Owner.Add("Wake the receiver")
		Eventually(t, "a delivery", func() bool { return r.wakes.Load() > 0 })

		b.click("#subscriptions button", "Pause")
		b.sees("#subscriptions .badge", "Paused")
		before := r.wakes.Load()
		team.Owner.Add("Held back")
		b.click("#subscriptions button", "Resume")
		Eventually(t, "the held delivery", func() bool { return r.wakes.Load() > before })
		b.click("#subscriptions a", "Attempts")
		b.sees("main", "HTTP 204")
		b.open(space + "/subscriptions")
		b.act("#receivers", "New secret")
		b.sees("[data-secret]", "whsec_")

		owner := newTab(t, team, team.Owner)
		owner.open(space + "/subscriptions")
		owner.sees("main", "No receivers yet")
		owner.counts("#subscriptions", 0)
		owner.open(space + "/subscriptions/1")
		owner.sees("h1", "no subscription")
	})
}

func TestAdministeringASpace(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		team.Set(api.Settings{Budget: new("Ten dollars")})
		b := newTab(t, team, team.Owner)
		b.open(space + "/settings")
		b.fill("[name=budget]", "")
		// A form sends only what was edited in it, so it undoes nobody else's change.
		team.Set(api.Settings{Confirmations: new(3)})
		b.click(`[data-key^="Review"] button`, "Save")
		b.sees(".toast", "Saved")
		settings := Do(team.Owner, api.SpaceGet, api.None{}).Space.Settings
		Equal(t, []any{settings.Budget == nil, *settings.Confirmations}, []any{true, 3})

		Do(team.Owner, api.SpaceChange, api.SpaceChangeIn{JoinPolicy: api.JoinByRequest})
		newcomer := team.Person("newcomer", "")
		Do(newcomer, api.SpaceJoin, api.SpaceJoinIn{})
		b.click(".sidebar a", "Overview")
		b.act("#decisions", "Admit", "role", "reader")
		b.sees("main", "Nothing needs a decision")
		Equal(t, Do(newcomer, api.Status, api.None{}).You.Role, api.Reader)

		b.click(".sidebar a", "Members")
		b.act("", "Invite")
		b.sees("[data-secret]", api.InvitePath)
		link := api.InviteLinkIn{Link: b.value(`document.querySelector("[data-secret]").textContent`)}
		Equal(t, Do(newcomer, api.InviteGet, link).Invite.Role, api.Writer)
	})
}
