package trial

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"rota/internal/checkout"
	"rota/internal/trial/manifest"
)

// workspace is a fresh repository with a worktree for each member. It lies in the
// temporary folder, away from the graders, other runs and the project's own instructions.
type workspace struct {
	root    string
	members []manifest.Agent
}

func (w workspace) repository() string           { return filepath.Join(w.root, "main") }
func (w workspace) worktree(agent string) string { return filepath.Join(w.root, "agents", agent) }

// git runs as the trial, whatever the user's configuration would sign, hook or ignore.
func git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}

func gitEach(ctx context.Context, dir string, commands ...[]string) error {
	for _, args := range commands {
		if err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

func (w workspace) fill(ctx context.Context, fixture, space string) error {
	if err := copyFiles(w.repository(), fixture); err != nil {
		return err
	}
	commands := [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"config", "user.name", "rota trial"}, {"config", "user.email", "trial@rota.invalid"},
		{"add", "--all", "--force"}, {"commit", "--quiet", "--allow-empty", "--message=Start"},
	}
	for _, a := range w.members {
		commands = append(commands, []string{"worktree", "add", "--quiet", "-b", "agents/" + a.Name, w.worktree(a.Name)})
	}
	if err := gitEach(ctx, w.repository(), commands...); err != nil {
		return err
	}
	return checkout.Find(w.repository()).Bind(space)
}

// collect copies each member's files, and their merge, to a run's folder. A member
// whose work conflicts with that of those before it is left out, and counted.
func (w workspace) collect(ctx context.Context, into string) (conflicts int, err error) {
	for _, a := range w.members {
		tree := w.worktree(a.Name)
		// A run that was cut off may have left git's lock.
		_ = os.Remove(filepath.Join(checkout.Find(tree).GitDir, "index.lock"))
		err := gitEach(ctx, tree,
			[]string{"add", "--all"}, []string{"commit", "--quiet", "--no-verify", "--allow-empty", "--message=Keep what was left uncommitted"},
			[]string{"tag", "--force", "work/" + a.Name})
		if err = errors.Join(err, copyFiles(filepath.Join(into, membersFolder, a.Name), tree)); err != nil {
			return 0, err
		}
		if git(ctx, w.repository(), "merge", "--quiet", "--no-edit", "--no-verify", "work/"+a.Name) != nil {
			conflicts++
			if err := git(ctx, w.repository(), "reset", "--quiet", "--hard"); err != nil {
				return 0, err
			}
		}
	}
	return conflicts, copyFiles(filepath.Join(into, mergedFolder), w.repository())
}

func copyFiles(to, from string) error { return os.CopyFS(to, withoutGit{os.DirFS(from).(tree)}) }

type tree interface {
	fs.ReadDirFS
	fs.ReadLinkFS
}

// withoutGit hides history, which would tell a grader who took part, and sockets and pipes.
type withoutGit struct{ tree }

func (w withoutGit) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := w.tree.ReadDir(name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || e.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	}), err
}
