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
	// Opening the connection takes about as long as git does, so do both at once.
	var connecting sync.WaitGroup
	if b.Checkout.GitDir != "" {
		connecting.Go(func() {
			_, _ = b.Client.Transport(ctx, api.Request{Credentials: b.Client.Credentials, Operation: api.Whoami.Name})
		})
	}
	work, err := b.Checkout.Work(ctx)
	connecting.Wait()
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
	for _, p := range needed {
		if !asked[p.Commit] && b.Checkout.Lacks(ctx, p.Commit) {
			text.MissingCommit(p.Task, p.Commit, api.Quote{Byline: p.Byline, Text: p.Branch})
		}
		asked[p.Commit] = true
	}
}
