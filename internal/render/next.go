package render

import (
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
	t.task(task)
	for _, p := range out.Prerequisites {
		t.Row(p.Quote, "Builds on", number(p.Task), "("+words(p.Review)+")")
	}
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
	if out.ChangedSinceClaim {
		input = append(input, "revision", task.Revision)
	}
	t.Then("When finished: %s", t.Call(api.TaskDone.Spec, input...))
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
	t.Line("Your checkout lacks commit %.12s of task %d; rota merges nothing.", commit, task)
	t.Quote("Its branch, as given", branch)
}
