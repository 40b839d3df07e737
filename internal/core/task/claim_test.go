package task_test

import (
	"testing"
	"time"

	"rota/api"
	. "rota/internal/rotatest"
)

const claimTTL = 4 * time.Hour

func TestASilentHolderLosesItsClaimAndItsNotesStay(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		a, b := team.Agent("a", api.Writer), team.Agent("b", api.Writer)
		n := team.Owner.Add("Parser")
		a.Take(n)
		Do(a, api.TaskProgress, api.TaskProgressIn{Task: n, Note: "Lexer is in"})

		team.Advance(claimTTL - time.Minute)
		Equal(t, b.Next().Job, api.JobStop)
		team.Advance(2 * time.Minute)
		job := b.Next()
		Equal(t, job.Task.Holder, "b")
		Equal(t, job.Task.Lapses, 1)
		Equal(t, job.Task.Notes[0].Text, "Lexer is in")
		Equal(t, a.Told(), []api.Reason{api.ReasonTaskLapsed})
		Equal(t, team.Owner.Told(), []api.Reason{api.ReasonTaskLapsed})

		refusal := Refused(a, api.TaskDone, api.TaskDoneIn{Task: n, Result: "Late"}, api.TaskNotHolder)
		Equal(t, refusal.Details["holder"], any("b"))
		Equal(t, b.Task(n).Holder, "b")
	})
}
