package bridge

import (
	"context"
	"sync"

	"rota/api"
	"rota/client"
	"rota/internal/render"
)

func init() {
	before(api.TaskDone, addWork)
	after(api.Next, nameMissingCommits)
}

// addWork tells the checker where the work is, unless the caller has.
func addWork(ctx context.Context, b *Bridge, in *api.TaskDoneIn) error {
	if in.Checkout != (api.Checkout{}) {
		return nil
	}
	// A new process is slow at its first call and answer, so it rehearses while git runs.
	var rehearsal sync.WaitGroup
	if b.Checkout.GitDir != "" {
		rehearsal.Go(func() {
			if reply, err := b.Do(ctx, Call{Op: api.TaskGet.Spec, In: &api.TaskGetIn{Task: in.Task}}); err == nil {
				_, _ = b.Text(ctx, api.TaskGet.Spec, reply, render.Style{})
			}
		})
	}
	work, err := b.Checkout.Work(ctx)
	rehearsal.Wait()
	if err != nil {
		return nil //nolint:nilerr // a result needs no git
	}
	in.Checkout = work.Checkout
	if work.Changes == "" {
		return nil
	}
	out, err := client.Call(ctx, b.Client, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte(work.Changes)})
	in.Diff = out.Attachment.SHA256
	return err
}

func nameMissingCommits(ctx context.Context, b *Bridge, out api.NextOut, text *render.Text) {
	needed := out.Prerequisites
	if out.Job == api.JobCheck && out.Task.Result != nil {
		r := out.Task.Result
		needed = []api.Prerequisite{{Task: out.Task.Number, Quote: r.Quote, Commit: r.Commit, Branch: r.Branch}}
	}
	asked := map[string]bool{"": true}
	for _, p := range needed[:min(len(needed), render.MostPrerequisites)] {
		if !asked[p.Commit] && b.Checkout.Lacks(ctx, p.Commit) {
			text.MissingCommit(p.Task, p.Commit, api.Quote{Byline: p.Byline, Text: p.Branch})
		}
		asked[p.Commit] = true
	}
}
