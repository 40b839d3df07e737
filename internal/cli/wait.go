package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/render"
)

const (
	forever      = 3650 * api.Day
	longestRound = 24 * time.Hour
	// lateAnswer is how long past its timeout a waiter listens for the server.
	lateAnswer = 2 * time.Second
)

// waitSource is something besides mail that can end a wait.
type waitSource struct {
	kind  string // a new waiter retires only one of the same kind
	words string // what is waited for, for the first line
	wait  func(context.Context) (waitResult, error)
}

// waitResult is what a wait prints.
type waitResult struct {
	text    *render.Text
	json    any
	printed func(context.Context) error // runs after printing, if not nil
}

func init() { commands["wait"] = (*app).waitCommand }

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "wait", GroupID: groupEveryday, Short: "Wait, spending no tokens, until there is something for you", Args: takes(0, 0),
		Long: `Wait, spending no tokens, until there is something for you.

Prints one line, stays silent, then prints your mail and exits 0. It exits 6 at
the timeout, and 7 if a newer waiter of yours takes its place. An agent starts it
with its client's own background facility, and again after each wake.`,
		Example: "  rota wait\n  rota wait --work --timeout 2h\n  rota wait --push main",
	}
	w := &waiter{app: a, in: api.InboxWaitIn{Kind: "mail", Waiter: rand.Text()}}
	timeout := cmd.Flags().String("timeout", "", "give up after this long, such as 30m; default never")
	cmd.Flags().BoolVar(&w.in.Work, "work", false, "also end when next has a job for you")
	cmd.Flags().StringVar(&w.in.Tag, "tag", "", "with --work, only tasks with this tag")
	startPushes := a.addPushFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		limit := forever
		if cmd.Flags().Changed("timeout") {
			if limit, err = api.ParseDuration(*timeout); err != nil {
				return usage(cmd, "--timeout: %v", err)
			}
		}
		if w.in.Tag != "" && !w.in.Work {
			return usage(cmd, "--tag needs --work")
		}
		w.deadline = time.Now().Add(limit.Std())
		if w.bridge, err = a.open(cmd.Context()); err != nil {
			return err
		}
		if w.source, err = startPushes(cmd.Context(), w.bridge); err != nil {
			return err
		}
		if w.source != nil {
			w.in.Kind = w.source.kind
		}
		return w.run(cmd.Context(), limit)
	}
	return cmd
}

// waiter is one run of `rota wait`.
type waiter struct {
	*app
	bridge   *bridge.Bridge
	in       api.InboxWaitIn
	source   *waitSource
	deadline time.Time
}

func (w *waiter) run(ctx context.Context, limit api.Duration) error {
	// The first look also registers the waiter, so the first line is true when it is printed.
	first := w.in
	first.Stay = true
	out, err := client.Call(ctx, w.bridge.Client, api.InboxWait, first)
	if err != nil {
		return err
	}
	w.announce(limit)
	for {
		if out.Outcome == api.WaitTimeout {
			var found *waitResult
			if out, found, err = w.race(ctx); err != nil {
				return err
			}
			if found != nil {
				return w.finish(ctx, *found)
			}
		}
		if out.Outcome != api.WaitMail {
			return w.end(ctx, out)
		}
		mail, err := client.Call(ctx, w.patient(time.Minute), api.InboxLease, api.InboxLeaseIn{})
		if err != nil {
			return err
		}
		if len(mail.Items) > 0 {
			return w.finish(ctx, w.delivery(mail))
		}
		out.Outcome = api.WaitTimeout // a hook showed it first
	}
}

func (w *waiter) announce(limit api.Duration) {
	what, stream := "mail", w.stdout
	if w.in.Work {
		what += " or a job"
	}
	if w.source != nil {
		what += " or " + w.source.words
	}
	if limit != forever {
		what += ", for up to " + limit.String()
	}
	if w.json {
		stream = w.stderr
	}
	_, _ = fmt.Fprintf(stream, "Waiting for %s.\n", render.Escape(what))
}

// race waits on the server and on any other source, until one has something.
func (w *waiter) race(ctx context.Context) (api.WaitOut, *waitResult, error) {
	racing, cancel := context.WithDeadline(ctx, w.deadline.Add(lateAnswer))
	defer cancel()
	var found *waitResult
	var sourceErr error
	sourceEnded := make(chan struct{})
	go func() {
		defer close(sourceEnded)
		if w.source == nil {
			return
		}
		if result, err := w.source.wait(racing); err == nil {
			found = &result
		} else if racing.Err() == nil {
			sourceErr = err
		}
		cancel()
	}()
	out, err := w.listen(racing)
	cutOff := err != nil && racing.Err() != nil
	cancel()
	<-sourceEnded
	if cutOff {
		w.leave(ctx)
		return api.WaitOut{Outcome: api.WaitTimeout}, found, sourceErr
	}
	return out, nil, err
}

// patient is the caller's client, retrying this long while the server is away.
func (w *waiter) patient(patience time.Duration) *client.Client {
	c := *w.bridge.Client
	c.Patience = patience
	return &c
}

// listen blocks on the server until the deadline, however often it restarts.
func (w *waiter) listen(ctx context.Context) (api.WaitOut, error) {
	for {
		in, left := w.in, max(time.Until(w.deadline), 0)
		in.Wait, in.Stay = api.Duration(min(left, longestRound)), left > longestRound
		if out, err := client.Call(ctx, w.patient(forever.Std()), api.InboxWait, in); err != nil || out.Outcome != api.WaitTimeout || !in.Stay {
			return out, err
		}
	}
}

// leave says that the waiter hung up on purpose. If the server cannot hear
// that, the waiter's presence runs out by itself.
func (w *waiter) leave(ctx context.Context) {
	in, _ := json.Marshal(api.InboxWaitIn{Waiter: w.in.Waiter, Stop: true}) // plain values
	// As a retry, it starts no server that was stopped.
	_, _ = w.patient(0).Do(ctx, api.Request{Operation: api.InboxWait.Name, Input: in, Retry: true})
}

// delivery marks mail delivered only after it has been printed.
func (w *waiter) delivery(mail api.Mail) waitResult {
	text := w.text(w.stdout)
	text.Delivery(mail)
	text.Mail(mail.Left)
	shown := api.InboxConfirmIn{Route: api.RouteWait}
	for _, item := range mail.Items {
		shown.IDs = append(shown.IDs, item.ID)
	}
	return waitResult{text, struct {
		Outcome api.WaitOutcome `json:"outcome"`
		api.Mail
	}{api.WaitMail, mail}, func(ctx context.Context) error {
		_, err := client.Call(ctx, w.bridge.Client, api.InboxConfirm, shown)
		w.bridge.Shown(ctx, len(text.String()))
		return err
	}}
}

func (w *waiter) finish(ctx context.Context, result waitResult) error {
	if err := w.print(result.text, result.json); err != nil || result.printed == nil {
		return err
	}
	// What was printed stands. Unconfirmed, it comes again as a repeat.
	_ = result.printed(ctx)
	return nil
}

func (w *waiter) end(ctx context.Context, out api.WaitOut) error {
	text := w.text(w.stdout)
	text.Waited(out)
	err := w.finish(ctx, waitResult{text: text, json: out})
	switch out.Outcome {
	case api.WaitTimeout:
		return errors.Join(err, exitCode(ExitTimeout))
	case api.WaitRetired:
		return errors.Join(err, exitCode(ExitRetired))
	}
	return err
}
