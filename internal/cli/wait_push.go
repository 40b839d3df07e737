package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/bridge"
)

// addPushFlags lets a wait end at a push. The function that it returns starts
// the watch, or gives nil if none was asked for.
func (a *app) addPushFlags(cmd *cobra.Command) func(context.Context, *bridge.Bridge) (*waitSource, error) {
	var watch bridge.PushWatch
	flags := cmd.Flags()
	flags.StringVar(&watch.Branch, "push", "", "also end when someone else pushes to this branch")
	flags.StringVar(&watch.Remote, "remote", "", "with --push, the remote to ask; default the branch's own")
	flags.DurationVar(&watch.Poll, "poll", 0, "with --push, ask the remote this often, even if a forge reports pushes")
	return func(ctx context.Context, b *bridge.Bridge) (*waitSource, error) {
		switch {
		case watch.Poll < 0:
			return nil, usage(cmd, "--poll is negative")
		case watch.Branch == "" && (flags.Changed("push") || flags.Changed("remote") || flags.Changed("poll")):
			return nil, usage(cmd, "name a branch with --push")
		case watch.Branch == "":
			return nil, nil
		}
		if err := watch.Start(ctx, b); err != nil {
			return nil, err
		}
		source := &waitSource{kind: "push:" + watch.Branch, words: "a push to " + watch.Branch}
		if watch.Poll > 0 {
			source.words += " (by git ls-remote, every " + watch.Poll.String() + ")"
		}
		source.wait = func(ctx context.Context) (waitResult, error) {
			pushes, err := watch.Next(ctx)
			text := a.text(a.stdout)
			if err == nil {
				text.Pushes(pushes)
			}
			return waitResult{text, struct {
				Outcome string     `json:"outcome"`
				Pushes  []api.Push `json:"pushes"`
			}{"push", pushes}, func(ctx context.Context) error { return watch.Ack(ctx, pushes[len(pushes)-1]) }}, err
		}
		return source, nil
	}
}
