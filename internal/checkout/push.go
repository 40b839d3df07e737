package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"rota/api"
)

// RemoteOf names the remote that a branch follows.
func (c Checkout) RemoteOf(ctx context.Context, branch string) string {
	remote, _ := c.Git(ctx, "config", "--get", "branch."+branch+".remote")
	if remote = strings.TrimSpace(remote); remote == "." {
		remote = ""
	}
	return cmp.Or(remote, "origin")
}

// RemoteHead asks a remote for a branch's head, which is "" if it has no such
// branch. It fetches nothing and moves no ref.
func (c Checkout) RemoteHead(ctx context.Context, remote, branch string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	ref := "refs/heads/" + branch
	cmd := exec.CommandContext(ctx, "git", "ls-remote", "--heads", "--", remote, ref)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Root, append(os.Environ(), "GIT_TERMINAL_PROMPT=0"), time.Second
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		line, _, _ := bytes.Cut(failure.Stderr, []byte("\n"))
		return "", errors.New(string(line))
	}
	for line := range strings.Lines(string(out)) {
		if head, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == ref {
			return head, nil
		}
	}
	return "", err
}

// Made reports whether a push is the work of whoever has this checkout and
// handle. Agents may share a git identity, so a commit under that identity
// counts only if it is also part of what is checked out.
func (c Checkout) Made(ctx context.Context, p api.Push, handle string) bool {
	succeeds := func(args ...string) bool { _, err := c.Git(ctx, args...); return err == nil }
	if p.After == "" {
		return false
	}
	// A partial clone would fetch a commit that it is asked about.
	log, err := c.Git(ctx, "-c", "protocol.allow=never", "log", "-1", "--no-show-signature", "--format=%an%n%B", "--end-of-options", p.After)
	if err != nil {
		return false
	}
	name, message, _ := strings.Cut(log, "\n")
	if author := api.CommitAuthor(name, message); author != handle {
		ident, _ := c.Git(ctx, "var", "GIT_AUTHOR_IDENT")
		if !strings.HasPrefix(ident, author+" <") || c.Lacks(ctx, p.After) {
			return false
		}
	}
	// Somebody else may have forced the branch back to an older commit of the caller's.
	return p.Before == "" || succeeds("-c", "protocol.allow=never", "merge-base", "--is-ancestor", p.Before, p.After) ||
		succeeds("merge-base", "--is-ancestor", "HEAD", p.After)
}

// Received describes a push to the repository whose hook is running.
func Received(ctx context.Context, before, after, ref string) (api.PushReportIn, error) {
	const most = 200
	in := api.PushReportIn{BranchIn: api.BranchIn{Branch: ref}, Before: before, After: after}
	if strings.Trim(after, "0") == "" {
		return in, nil
	}
	news := []string{after, "^" + before}
	if strings.Trim(before, "0") == "" {
		news = []string{after, "--not", "--exclude=" + strings.TrimPrefix(ref, "refs/heads/"), "--branches"}
	}
	log, err := exec.CommandContext(ctx, "git", append([]string{"log", "-z", "--no-show-signature", "--topo-order", "--format=%an%n%B"}, news...)...).Output()
	seen := map[string]bool{}
	for commit := range strings.FieldsFuncSeq(strings.ToValidUTF8(string(log), "?"), func(r rune) bool { return r == 0 }) {
		name, message, _ := strings.Cut(commit, "\n")
		author := api.CommitAuthor(name, message)
		if author == "" || len(author) > most {
			author = "?"
		}
		if !seen[author] && len(in.Authors) < most {
			seen[author], in.Authors = true, append(in.Authors, author)
		}
	}
	return in, err
}
