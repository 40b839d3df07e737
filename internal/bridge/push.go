package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"rota/api"
	"rota/client"
)

// DefaultPoll is how often the remote is asked while nothing reports pushes.
const DefaultPoll = 5 * time.Second

// PushWatch waits for others' pushes to a branch.
type PushWatch struct {
	Branch string
	Remote string        // by default the one that the branch follows
	Poll   time.Duration // 0 asks the remote only if nothing reports to the server

	bridge *Bridge
	me     string
	head   string // at the remote, as last acknowledged
}

// Start fixes the moment from which pushes count, unless an earlier wait has.
// It leaves Poll at 0 if the remote need not be asked.
func (w *PushWatch) Start(ctx context.Context, b *Bridge) error {
	w.bridge, w.Branch = b, strings.TrimPrefix(w.Branch, "refs/heads/")
	who, err := client.Call(ctx, b.Client, api.Whoami, api.None{})
	if err != nil {
		return err
	}
	known, err := w.unseen(ctx, 0)
	if w.me, w.head = who.Identity.Handle, known.Head; err != nil || known.Reporting && w.Poll == 0 {
		return err
	}
	w.Remote = cmp.Or(w.Remote, b.Checkout.RemoteOf(ctx, w.Branch))
	head, err := b.Checkout.RemoteHead(ctx, w.Remote, w.Branch)
	switch {
	case err != nil && known.Connected && w.Poll == 0:
		return nil // the forge may yet be heard from
	case err != nil:
		return api.Errorf(api.Invalid, "git cannot ask the remote for its branches").With("quote", api.Quote{Text: err.Error()}).
			WithFix("Run this in a clone and name a remote with --remote, or have an admin call `forge.connect`.")
	}
	if w.Poll = cmp.Or(w.Poll, DefaultPoll); w.head != "" {
		return nil
	}
	w.head = cmp.Or(head, api.NoHead)
	return w.Ack(ctx, api.Push{After: head})
}

// Next blocks until there are pushes that are not the caller's own. They come
// again, in a later wait too, until the last of them is acknowledged.
func (w *PushWatch) Next(ctx context.Context) ([]api.Push, error) {
	var listeners sync.WaitGroup
	defer listeners.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		pushes []api.Push
		err    error
	}
	first := make(chan result, 2)
	listen := func(route func(context.Context) ([]api.Push, error)) {
		for {
			pushes, err := route(ctx)
			if api.CodeOf(err) == api.Unavailable {
				err = nil // the server is restarting
			}
			if err = cmp.Or(err, ctx.Err()); len(pushes) > 0 || err != nil {
				first <- result{pushes, err}
				return
			}
		}
	}
	listeners.Go(func() { listen(w.reported) })
	if w.Poll > 0 {
		listeners.Go(func() { listen(w.polled) })
	}
	r := <-first
	return r.pushes, r.err
}

// Ack keeps a push, and those before it, from ending another wait.
func (w *PushWatch) Ack(ctx context.Context, p api.Push) error {
	_, err := client.Call(ctx, w.bridge.Client, api.PushAck, api.PushAckIn{BranchIn: api.BranchIn{Branch: w.Branch}, Push: p.Number, Head: cmp.Or(p.After, api.NoHead)})
	return err
}

func (w *PushWatch) unseen(ctx context.Context, wait time.Duration) (api.PushWaitOut, error) {
	return client.Call(ctx, w.bridge.Client, api.PushWait, api.PushWaitIn{BranchIn: api.BranchIn{Branch: w.Branch}, Wait: api.Duration(wait)})
}

func (w *PushWatch) reported(ctx context.Context) ([]api.Push, error) {
	out, err := w.unseen(ctx, 5*time.Minute)
	if err != nil || len(out.Pushes) == 0 || out.Paused {
		return nil, err
	}
	return w.unlessOwn(ctx, out.Pushes)
}

func (w *PushWatch) polled(ctx context.Context) ([]api.Push, error) {
	// A remote that fails now has answered before, so it is asked again.
	if head, err := w.bridge.Checkout.RemoteHead(ctx, w.Remote, w.Branch); err == nil && cmp.Or(head, api.NoHead) != w.head {
		out, err := w.unseen(ctx, 0)
		if err != nil {
			return nil, err
		}
		if !out.Paused {
			p := api.Push{Branch: w.Branch, After: head, Source: "remote", At: time.Now().UTC()}
			if w.head != api.NoHead {
				p.Before = w.head
			}
			others, err := w.unlessOwn(ctx, []api.Push{p})
			if others == nil && err == nil {
				w.head = head
			}
			return others, err
		}
	}
	select {
	case <-time.After(w.Poll):
	case <-ctx.Done():
	}
	return nil, nil
}

// unlessOwn passes over pushes that the checkout shows to be the caller's. The
// server can tell that only of commits under the caller's handle.
func (w *PushWatch) unlessOwn(ctx context.Context, pushes []api.Push) ([]api.Push, error) {
	others := slices.DeleteFunc(slices.Clone(pushes), func(p api.Push) bool { return w.bridge.Checkout.Made(ctx, p, w.me) })
	if len(others) > 0 {
		return others, nil
	}
	return nil, w.Ack(ctx, pushes[len(pushes)-1])
}
