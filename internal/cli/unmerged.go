package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
)

func init() { commands["unmerged"] = (*app).unmergedCommand }

type unmerged struct {
	Pending []api.Prerequisite `json:"pending"` // on a branch here, and not in HEAD
	Unknown []api.Prerequisite `json:"unknown"` // on none, or partly uncommitted
}

func (a *app) unmergedCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unmerged", GroupID: groupEveryday, Short: "List accepted work that this checkout lacks, with its branches", Args: takes(0, 0),
		Example: "  git fetch && rota unmerged",
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			out, err := findUnmerged(cmd.Context(), b)
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			text.Unmerged(out.Pending, out.Unknown)
			return a.print(text, out)
		},
	}
}

func findUnmerged(ctx context.Context, b *bridge.Bridge) (unmerged, error) {
	out := unmerged{[]api.Prerequisite{}, []api.Prerequisite{}}
	merged, err := commits(ctx, b, "HEAD")
	if err != nil {
		return out, err
	}
	onBranch, err := commits(ctx, b, "--all", "--not", "HEAD")
	if err != nil {
		return out, err
	}
	for in := (api.Page{Limit: 200}); ; {
		page, err := client.Call(ctx, b.Client, api.TaskResults, in)
		for _, r := range page.Items {
			pending := r.Commit != "" && onBranch(r.Commit)
			if pending {
				out.Pending = append(out.Pending, r)
			}
			if r.Diff != "" || r.Commit != "" && !pending && !merged(r.Commit) {
				out.Unknown = append(out.Unknown, r)
			}
		}
		if in.After = api.Cursor(page.Cursor); err != nil || !page.More {
			return out, err
		}
	}
}

// commits runs git rev-list once, and tells whether a hash, perhaps shortened, is among what it printed.
func commits(ctx context.Context, b *bridge.Bridge, revisions ...string) (func(string) bool, error) {
	listed, err := b.Checkout.Git(ctx, slices.Concat([]string{"rev-list", "--ignore-missing"}, revisions, []string{"--"})...)
	if err != nil {
		return nil, api.Errorf(api.Invalid, "git cannot list the commits here: %v", err).WithFix("Run this in a git checkout. `task.results` needs none.")
	}
	all := slices.Sorted(strings.FieldsSeq(listed))
	return func(hash string) bool {
		hash = strings.ToLower(hash)
		i, _ := slices.BinarySearch(all, hash)
		return i < len(all) && strings.HasPrefix(all[i], hash)
	}, nil
}
