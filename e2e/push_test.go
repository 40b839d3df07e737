package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
)

// pushWaiter is a running `rota wait --push`.
type pushWaiter struct {
	*Shell
	cmd     *exec.Cmd
	output  *bufio.Reader
	started string // its first line
}

func waitForPush(s *Shell, args ...string) pushWaiter {
	s.Helper()
	cmd := s.Command(append([]string{"wait", "--timeout", "2m", "--push"}, args...)...)
	pipe, err := cmd.StdoutPipe()
	Must(s, err)
	cmd.Stderr = cmd.Stdout
	Must(s, cmd.Start())
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	w := pushWaiter{Shell: s, cmd: cmd, output: bufio.NewReader(pipe)}
	w.started, err = w.output.ReadString('\n')
	Must(s, err)
	return w
}

// endsWith waits for the exit, which must be for the one push of this head.
func (w pushWaiter) endsWith(head string) string {
	w.Helper()
	rest, _ := io.ReadAll(w.output)
	if err := w.cmd.Wait(); err != nil || strings.Count(string(rest), "Push ") != 1 || !strings.Contains(string(rest), head[:min(len(head), 12)]+" ") {
		w.Fatalf("want an end for %s alone, got %v:\n%s%s", head, err, w.started, rest)
	}
	return string(rest)
}

// cloneAs is an agent in a clone of its own, with the git identity that all share.
func cloneAs(s *Shell, name, remote string) *Shell {
	s.Helper()
	dir := filepath.Join(filepath.Dir(s.Dir), name)
	s.Git("clone", "-q", remote, dir)
	return s.In(dir).As(name).With("ROTA_SPACE=shop")
}

// pushCommits brings the clone up to date, pushes n commits, and returns their head.
func pushCommits(s *Shell, branch string, n int) string {
	s.Helper()
	s.Git("pull", "-q", "--ff-only", "origin", branch)
	for range n {
		s.Write("log", s.Git("rev-parse", "HEAD"))
		s.Git("add", "log")
		s.Git("commit", "-q", "-m", "Work")
	}
	s.Git("push", "-q", "origin", "HEAD:refs/heads/"+branch)
	return s.Git("rev-parse", "HEAD")
}

// pushesEndOnlyThePeersWait has two agents push in turn. Each one's wait was
// running through its own push, and ends with the other's alone.
func pushesEndOnlyThePeersWait(ann, bob *Shell, commits int, args ...string) {
	ann.Helper()
	args = append([]string{"main"}, args...)
	annWaits, bobWaits := waitForPush(ann, args...), waitForPush(bob, args...)
	bobWaits.endsWith(pushCommits(ann, "main", commits))
	annWaits.endsWith(pushCommits(bob, "main", 1))
}

func journalHas(s *Shell, eventType string) bool {
	events := JSON[api.List[api.Event]](s, "event", "list", "--limit", "200").Items
	return slices.ContainsFunc(events, func(e api.Event) bool { return e.Type == eventType })
}

func TestGiteaEndsWaitsAndVoidsConfirmations(t *testing.T) {
	t.Parallel()
	g := startGitea(t)
	EachDatabase(t, func(t *testing.T, db string) {
		s := NewShell(t, db)
		s.Run("init")
		owner, name := s.AsOwner(), filepath.Base(t.Name())
		connected := JSON[api.NewForgeOut](owner, "forge", "connect")
		g.post(t, "/user/repos", map[string]any{"name": name, "default_branch": "main"})
		g.post(t, "/repos/team/"+name+"/hooks", map[string]any{
			"type": "gitea", "active": true, "events": []string{"push", "pull_request"},
			"config": map[string]string{"url": connected.Forge.URL, "secret": connected.Secret, "content_type": map[string]string{"sqlite": "json", "postgres": "form"}[name]},
		})
		remote := string(g) + "/team/" + name + ".git"
		s.Git("push", "-q", remote, "main")
		Eventually(t, "Gitea reports the first push", func() bool { return journalHas(owner, "push.received") })

		// Ann pushes more commits than Gitea lists.
		ann, bob := cloneAs(s, "ann", remote), cloneAs(s, "bob", remote)
		pushesEndOnlyThePeersWait(ann, bob, 7)

		bobWaits := waitForPush(bob, "main")
		Equal(t, strings.Contains(bobWaits.started, "ls-remote"), false)
		ann = ann.With("GIT_AUTHOR_NAME=ann")
		Contains(t, bobWaits.endsWith(pushCommits(ann, "main", 1)), "by ann")

		ann.Git("push", "-q", "origin", "HEAD:refs/heads/feature")
		cited := "pr:team/" + name + "#1@" + pushCommits(ann, "feature", 1)
		g.post(t, "/repos/team/"+name+"/pulls", map[string]any{"base": "main", "head": "feature", "title": "A feature"})
		Eventually(t, "Gitea reports the pull request", func() bool { return journalHas(owner, "pull.opened") })
		owner.Run("space", "set", "--confirmations", "2")
		owner.Run("add", "Build the feature")
		ann.Run("next", "--task", "1")
		ann.Run("done", "1", "--result", "Built", "--evidence", cited)
		bob.Run("confirm", "1", "--evidence", cited)
		task := func() api.Task { return JSON[api.TaskOut](owner, "task", "get", "1").Task }
		Equal(t, task().Confirmations, 1)

		moved := pushCommits(ann, "feature", 1)
		Eventually(t, "the confirmation is void", func() bool { return task().Confirmations == 0 })
		Equal(t, task().Drift[0].Head, moved)
		Contains(t, bob.Run("inbox"), moved)
	})
}

// bareRemote returns a shell with a space, and a bare repository with its main branch.
func bareRemote(t *testing.T, db string) (s *Shell, remote string) {
	s = NewShell(t, db)
	s.Run("init")
	remote = filepath.Join(filepath.Dir(s.Dir), "shop.git")
	s.Git("clone", "-q", "--bare", s.Dir, remote)
	return s, remote
}

func TestABareRepositorysHookEndsWaits(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s, remote := bareRemote(t, db)
		Must(t, os.WriteFile(filepath.Join(remote, "hooks", "post-receive"), []byte("#!/bin/sh\nexec rota push hook --space shop\n"), 0o755))
		ann, bob := cloneAs(s, "ann", remote).With("GIT_AUTHOR_NAME=ann"), cloneAs(s, "bob", remote)
		pushCommits(ann, "main", 1)
		pushesEndOnlyThePeersWait(ann, bob, 2)

		// What happens between two waits ends the second, and only it.
		head := pushCommits(ann, "main", 1)
		Contains(t, waitForPush(bob, "main").endsWith(head), "by ann")
		bobWaits := waitForPush(bob, "main")
		ann.Git("tag", "v1")
		ann.Git("push", "-q", "origin", "v1", "HEAD:refs/heads/other")
		s.Run("stop")
		bobWaits.endsWith(pushCommits(ann, "main", 1))

		// A branch that is forced back is news, even to whoever wrote its new head.
		bobWaits = waitForPush(bob, "main")
		bob.Git("commit", "-q", "--allow-empty", "-m", "Unpushed")
		older := bob.Git("rev-parse", "HEAD~")
		ann.Git("push", "-q", "--force", "origin", older+":main")
		bobWaits.endsWith(older)

		s.In(remote).Fed("main\n").Fails(2, []string{"push", "hook", "--space", "shop"}, "an old head, a new head and a ref")
	})
}

func TestWithNoForgeAWaitAsksTheRemote(t *testing.T) {
	t.Parallel()
	EachDatabase(t, func(t *testing.T, db string) {
		s, remote := bareRemote(t, db)
		ann, bob := cloneAs(s, "ann", remote), cloneAs(s, "bob", remote)
		pushesEndOnlyThePeersWait(ann, bob, 1, "--poll", "100ms")

		local := func() string { return bob.Git("for-each-ref") + bob.Git("count-objects", "-v") }
		before, head := local(), pushCommits(ann, "main", 1)
		bobWaits := waitForPush(bob, "main")
		Contains(t, bobWaits.started, "ls-remote")
		bobWaits.endsWith(head)
		Equal(t, local(), before)

		bobWaits = waitForPush(bob, "later", "--poll", "100ms")
		ann.Git("push", "-q", "origin", "HEAD:refs/heads/later")
		bobWaits.endsWith(head)
		ann.Git("push", "-q", "origin", ":later")
		waitForPush(bob, "later").endsWith("deleted")

		bob.Fails(2, []string{"wait", "--push", "main", "--remote", "nowhere"}, "nowhere", "--remote")
		bob.Fails(2, []string{"wait", "--push", "ma*"}, "not a branch's name")
	})
}
