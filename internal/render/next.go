package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rota/api"
)

func init() { show(api.Next, (*Text).job) }

func (t *Text) job(out api.NextOut) {
	task := out.Task
	if task == nil {
		t.Heading("stop (%s)", out.Why)
		return
	}
	if out.Terms == nil { // a repeated call, whose stored answer was erased down to the task
		t.taskState(task)
		t.Then("Call `next`.")
		return
	}
	t.Heading("%s: task %d, revision %d (%s)", out.Job, task.Number, task.Revision, out.Why)
	if out.ChangedSinceClaim {
		t.Line("It has changed since you took it. Read it again.")
	}
	if len(out.Prerequisites) <= MostPrerequisites && out.Job != api.JobCheck {
		task.After = nil // each has a row below
	}
	shortened := shortenNotes(task.Notes)
	if t.task(task); shortened {
		t.Line("Long notes are cut here: %s", t.Call(api.TaskGet.Spec, "task", task.Number))
	}
	t.prerequisites(out.Prerequisites)
	t.terms(out.Terms)
	if out.Job == api.JobCheck {
		t.howToCheck(task.Number)
		return
	}
	t.Line("Your claim lasts to %s; any call renews it.", t.when(task.ClaimEndsAt))
	if out.Job == api.JobUpkeep {
		return // the brief says how it ends
	}
	input := []any{"task", task.Number, "result", "WHAT YOU DID", "verified", "WHAT YOU RAN"}
	if t.MCP {
		input[len(input)-1] = literal(`["WHAT YOU RAN"]`) // Gemini CLI refuses a string for a list
	}
	if out.ChangedSinceClaim {
		input = append(input, "revision", task.Revision)
	}
	t.Then("When finished: %s", t.Call(api.TaskDone.Spec, input...))
}

// literal is a value that Call writes as it is.
type literal string

func (l literal) GoString() string { return string(l) }

// shortenNotes keeps the newest notes whole, and of those that would crowd out the task only the first line.
func shortenNotes(notes []api.TaskEntry) (shortened bool) {
	left := 3000
	for i, n := range slices.Backward(notes) {
		if size := len(n.Text) + len(strings.Join(slices.Concat(n.Verified, n.Assumed), "")); size <= left {
			left -= size
		} else {
			notes[i].Text, notes[i].Verified, notes[i].Assumed, shortened = firstLine(n.Text), nil, nil, true
		}
	}
	return shortened
}

// MostPrerequisites is how many of them a job describes. The rest it only numbers.
const MostPrerequisites = 12

func (t *Text) prerequisites(all []api.Prerequisite) {
	for _, p := range all[:min(len(all), MostPrerequisites)] {
		standing := cmp.Or(words(p.Review), "closed")
		if p.Drifted {
			standing += ", evidence drifted"
		}
		t.Row(p.Quote, "Builds on", number(p.Task), "("+standing+")")
		if p.Diff != "" {
			t.Line("That work was not all committed. Its worktree and patch: %s", t.Call(api.TaskGet.Spec, "task", p.Task))
		}
	}
	if len(all) > MostPrerequisites {
		t.Line("And on %d more; `task.get` shows each.", len(all)-MostPrerequisites)
	}
}

func (t *Text) howToCheck(task int64) {
	const lead = "Test the result against the task, then:"
	if t.MCP {
		t.Then(`%s check task=%d verdict=confirm|reject|pass note="WHAT YOU FOUND" method=ran|read`, lead, task)
		return
	}
	t.Then(`%s rota confirm|reject %d "WHAT YOU FOUND" --method ran|read%s, or %s`, lead, task, t.as(), t.Call(api.TaskPass.Spec, "task", task))
}

func (t *Text) terms(terms *api.Terms) {
	t.Line("Owner: %s. %s", terms.Owner, ReviewRule(terms.ReviewPolicy, terms.Confirmations))
	t.Quote("Budget, set by a person", api.Quote{Text: terms.Budget})
	switch {
	case terms.DeadlinePassed:
		t.Line("The deadline, %s, has passed.", t.when(terms.Deadline))
	case !terms.Deadline.IsZero():
		t.Line("Deadline: %s.", t.when(terms.Deadline))
	}
}

// ReviewRule says what it takes for a result to be accepted.
func ReviewRule(policy api.ReviewPolicy, checks int) string {
	switch {
	case checks == 0:
		return "Results are self-attested: accepted with no check."
	case policy == api.OtherOperator:
		return "A result needs " + plural(checks, "check") + " by another person or their agent."
	}
	return "A result needs " + plural(checks, "check") + " by another member."
}

// MissingCommit says that work the job depends on is not in the caller's checkout.
func (t *Text) MissingCommit(task int64, commit string, branch api.Quote) {
	line := fmt.Sprintf("Your checkout lacks commit %.12s of task %d; rota merges nothing.", commit, task)
	if branch.Text != "" {
		line += " Its branch, as given"
	}
	t.Row(branch, line)
}
