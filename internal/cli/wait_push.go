package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/bridge"
)

// shortestPoll spares the remote.
const shortestPoll = api.Duration(100 * time.Millisecond)

// addPushFlags lets a wait end at a push. The function that it returns starts
// the watch, or gives nil if none was asked for.
func (a *app) addPushFlags(cmd *cobra.Command) func(context.Context, *bridge.Bridge) (*waitSource, error) {
	var watch bridge.PushWatch
	flags := cmd.Flags()
	flags.StringVar(&watch.Branch, "push", "", "also end when somebody else pushes to this branch")
	flags.StringVar(&watch.Remote, "remote", "", "with --push, the remote to ask; default the branch's, or origin")
	poll := flags.String("poll", "", "with --push, ask the remote this often; default "+bridge.DefaultPoll.String()+" while no forge or hook reports")

	return func(ctx context.Context, b *bridge.Bridge) (*waitSource, error) {
		switch {
		case flags.Changed("push"):
		case flags.Changed("remote"), flags.Changed("poll"):
			return nil, usage(cmd, "--remote and --poll need --push")
		default:
			return nil, nil
		}
		if flags.Changed("poll") {
			every, err := api.ParseDuration(*poll)
			if err != nil || every < shortestPoll {
				return nil, usage(cmd, "--poll takes a duration of %s or more, not %.40q", shortestPoll, *poll)
			}
			watch.Poll = every.Std()
		}
		if err := watch.Start(ctx, b); err != nil {
			return nil, err
		}
		words := "a push to " + watch.Branch
		if watch.Poll > 0 {
			words += fmt.Sprintf(" (git ls-remote every %s)", api.Duration(watch.Poll))
		}
		wait := func(ctx context.Context) (waitResult, error) { return a.nextPushes(ctx, &watch) }
		return &waitSource{kind: "push:" + watch.Branch, words: words, wait: wait}, nil
	}
}

func (a *app) nextPushes(ctx context.Context, watch *bridge.PushWatch) (waitResult, error) {
	pushes, err := watch.Next(ctx)
	if err != nil {
		return waitResult{}, err
	}
	text := a.text(a.stdout)
	text.Pushes(pushes)
	return waitResult{
		text: text, json: map[string]any{"outcome": "push", "pushes": pushes},
		printed: func(ctx context.Context) error { return watch.Ack(ctx, pushes[len(pushes)-1]) },
	}, nil
}
