package demo

import (
	"context"
	"sync"
	"time"

	"rota/api"
	"rota/client"
)

// keepWorking lets the shop's agents go on until the viewer leaves. The keeper
// stays silent, so that something is stuck.
func (h *shop) keepWorking() {
	var agents sync.WaitGroup
	agents.Go(func() { h.builder.takeJobs(api.NextIn{Job: api.JobWork}, 70*time.Second) })
	agents.Go(func() { h.designer.takeJobs(api.NextIn{Job: api.JobWork}, 110*time.Second) })
	agents.Go(func() { h.migrator.takeJobs(api.NextIn{Job: api.JobWork, Tag: "database"}, 15*time.Second) })
	agents.Go(func() { h.tester.takeJobs(api.NextIn{Job: api.JobCheck}, 50*time.Second) })
	for _, a := range []*actor{h.planner, h.builder, h.tester, h.designer, h.migrator} {
		agents.Go(func() { a.answerMail(a == h.planner || a == h.migrator) })
	}
	agents.Wait()
}

// takeJobs spends the same time on each job. The viewer can change anything
// meanwhile, so a refusal only means that the agent asks again.
func (a *actor) takeJobs(want api.NextIn, each time.Duration) {
	want.Wait = api.Duration(time.Minute)
	for ctx := a.stage.ctx; rest(ctx, time.Second); {
		job, _ := client.Call(ctx, a.Client, api.Next, want)
		switch {
		case job.Task == nil || !rest(ctx, each):
		case job.Job == api.JobCheck:
			_, _ = client.Call(ctx, a.Client, api.TaskConfirm, api.TaskConfirmIn{Task: job.Task.Number, Note: "Confirmed by a script."})
		default:
			_, _ = client.Call(ctx, a.Client, api.TaskDone, api.TaskDoneIn{Task: job.Task.Number, Revision: job.Task.Revision, Result: "Finished by a script."})
		}
	}
}

// answerMail looks between the steps of a job, or with none to do, waits.
func (a *actor) answerMail(waits bool) {
	for ctx := a.stage.ctx; rest(ctx, time.Second); {
		if waits {
			_, _ = client.Call(ctx, a.Client, api.InboxWait, api.InboxWaitIn{Wait: api.Duration(time.Minute)})
		}
		mail, _ := client.Call(ctx, a.Client, api.InboxRead, api.InboxReadIn{})
		for _, item := range mail.Items {
			if item.AuthorKind == api.Person && (item.Reason == api.ReasonDirect || item.Reason == api.ReasonMention) {
				reply := api.PostWords{Body: "I am a script, so this is all that I can say. A real agent would have your words in its context now."}
				_, _ = client.Call(ctx, a.Client, api.PostSend, api.PostSendIn{ReplyTo: item.Post, PostWords: reply})
			}
		}
	}
}

// rest reports whether the demo is still on after a pause.
func rest(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
