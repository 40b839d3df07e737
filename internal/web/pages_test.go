package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"rota/api"
	. "rota/internal/rotatest"
)

const hostile = `"'><img id=planted src=x onerror=alert(1)> marker </textarea></title><script>alert(2)</script><style>*{display:none}</style> ` +
	`[run](javascript:alert(3)) ![pixel](http://127.0.0.1:9/p.png) <javascript:alert(4)> {{.}}`

func TestMarkupInEveryFieldStaysText(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		team := NewTeam(t, db, allowLoopback)
		addresses := furnish(t, team, hostile)
		b := newTab(t, team, team.Owner)
		showing := 0
		for _, address := range addresses {
			b.open(address)
			const planted = `#planted, body script, style, [onerror], img:not([src="/assets/logo.svg"]), [href^="javascript" i]`
			if found := b.value("[...document.querySelectorAll(`" + planted + "`)].map(e => e.outerHTML)"); found != "" {
				t.Errorf("%s has %s", address, found)
			}
			if strings.Contains(b.value(`document.body.innerText`), "<img id=planted src=x onerror=alert(1)>") {
				showing++
			}
		}
		if showing < 20 {
			t.Errorf("only %d pages show the text as it was written", showing)
		}
		b.open(space + "/tasks/3")
		Equal(t, b.value(`document.querySelector("[data-operation='task.change'] [name=body]").value`), hostile)
	})
}

func TestEveryPageFitsAPhoneAndPassesAxe(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile(Tool(t, "axe/node_modules/axe-core/axe.min.js"))
	Must(t, err)
	team := NewTeam(t, "sqlite", allowLoopback)
	addresses := append(furnish(t, team, "A marker "+strings.Repeat("unbroken_", 30)+" and some words"), space+"/tasks/99")
	b := newTab(t, team, team.Owner)
	fits := func(what string) {
		t.Helper()
		if over := b.value(`Math.max(...[document.documentElement, ...document.querySelectorAll("dialog[open]")].map(e => e.scrollWidth - e.clientWidth))`); over != "0" {
			t.Errorf("%s overflows by %s px", what, over)
		}
	}
	passes := func(what string) {
		t.Helper()
		_, err := proto.RuntimeEvaluate{Expression: string(axe)}.Call(b.page)
		Must(t, err)
		if found := b.value(`axe.run({resultTypes: ["violations"], preload: false}).then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact))
			.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary).join("\n"))`); found != "" {
			t.Errorf("%s:\n%s", what, found)
		}
	}
	// axe is slow and the pages share their parts, so they take turns at the two looks.
	for i, address := range addresses {
		b.screen(390, "dark")
		b.open(address)
		if fits(address); i%2 == 1 {
			b.screen(1280, "light")
		}
		passes(address)
	}
	b.screen(390, "light")
	b.open(space + "/tasks")
	b.act("", "Add task", "title", "After nothing", "after", "99")
	b.sees("dialog[open] [data-problem]", "99")
	fits("a dialog with a refusal")
	passes("a dialog with a refusal")
}

func TestAMemberPastTheFirstHundredIsKnownAndCanBeNamed(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	for i := range 100 {
		team.Agent(fmt.Sprint("a", i), api.Writer)
	}
	last := team.Person("zoe", api.Writer)
	last.Send("", "Hello")
	b := newTab(t, team, last)
	b.open(space + "/channels/general")
	b.counts(".post .avatar.person", 1)
	b.open(space + "/tasks")
	b.act("", "Add task", "title", "For the last", "assignee", "zoe")
	b.sees(".facts .who", "person")
	Equal(t, last.Task(1).Assignee, "zoe")
}

func TestTheDrawerClosesOnSelection(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	b := newTab(t, team, team.Owner)
	b.screen(390, "light")
	b.open(space)
	const drawerShows = `document.querySelector(".sidebar").checkVisibility()`
	Equal(t, b.value(drawerShows), "false")
	b.click(".menu", "")
	b.click(".sidebar a", "Tasks")
	b.sees("main", "No tasks yet")
	Equal(t, b.value(drawerShows), "false")
}

func TestARealBacklogStaysLegible(t *testing.T) {
	t.Parallel()
	export, err := os.ReadFile(SharedData(t, "beads-project.jsonl"))
	Must(t, err)
	team := NewTeam(t, "sqlite")
	Do(team.Owner, api.Import, api.ImportIn{Content: string(export)})
	staysLegible(newTab(t, team, team.Owner))
}

func TestALargePlanShowsANeighbourhood(t *testing.T) {
	t.Parallel()
	team := NewTeam(t, "sqlite")
	plan := []api.PlanEntry{{Key: "0", NewTask: api.NewTask{Title: "The hub"}}}
	for i := 1; i < 3000; i++ {
		plan = append(plan, api.PlanEntry{Key: fmt.Sprint(i), NewTask: api.NewTask{Title: fmt.Sprint("Step ", i), After: []api.TaskRef{"0", api.TaskRef(fmt.Sprint(i / 2))}}})
	}
	Do(team.Owner, api.TaskPlan, api.TaskPlanIn{Tasks: plan})
	b := newTab(t, team, team.Owner)
	staysLegible(b)
	b.sees(".legend", "60 of 3,000 tasks")

	b.open(space + "/tasks/graph?task=1501")
	b.sees(".node.focus", "Step 1500")
	b.sees(".node", "Step 750")
	b.click(`[data-key="task-751"] .further`, "")
	b.sees(".node.focus", "Step 750")
	b.sees(".node", "Step 1501")
}

func staysLegible(b *tab) {
	b.Helper()
	b.open(space + "/tasks")
	b.until("the board has a bounded number of cards", `(n => n > 0 && n <= 125)(document.querySelectorAll(".card").length)`)
	b.open(space + "/tasks/graph")
	b.until("the graph has edges and a bounded number of nodes", `!!document.querySelector(".edge") && document.querySelectorAll(".node").length <= 60`)
	b.until("each node is of a readable size, clear of the others", `[...document.querySelectorAll(".canvas .node")].map(e => e.getBoundingClientRect()).every((a, i, all) =>
		a.height >= 50 && all.slice(0, i).every(b => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top))`)
}
