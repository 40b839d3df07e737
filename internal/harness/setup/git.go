package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/kballard/go-shellquote"
)

// ownersSuffix is added to the name of a git hook that the user already had.
const ownersSuffix = ".before-rota"

// The user's hook runs first and decides first. A missing rota never stops a commit.
const gitHookScript = `#!/bin/sh
%sif [ -x "$0%[2]s" ]; then "$0%[2]s" "$@" || exit; fi
command -v %[3]s >/dev/null || exit 0
exec %[3]s %[4]s "$@"
`

// GitHook is a hook of git's that rota chains after the user's own.
type GitHook struct{ Name, Command string }

// GitHooks lists the guard against committing another's reserved paths, and the trailer that names an agent.
func GitHooks() []GitHook { return []GitHook{{"pre-commit", "guard"}, {"commit-msg", "trailer"}} }

// InstallGitHooks puts rota's hooks into dir, a repository's own hooks folder, unless dryRun.
func (t Target) InstallGitHooks(dir string, dryRun bool) ([]Change, error) {
	var changes []Change
	for _, h := range GitHooks() {
		path := filepath.Join(dir, h.Name)
		script := fmt.Appendf(nil, gitHookScript, signature, ownersSuffix, shellquote.Join(t.Program), h.Command)
		present, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if bytes.Equal(present, script) {
			continue
		}
		change := Change{Path: path, Added: []string{t.Program + " " + h.Command}, after: script}
		if present != nil && !signed(present) {
			_, err := os.Lstat(path + ownersSuffix)
			if err == nil || bytes.Contains(present, []byte("basename")) || bytes.Contains(present, []byte("${0##")) {
				return nil, fmt.Errorf("%s cannot safely be renamed; add this line to it yourself: rota %s \"$@\"", path, h.Command)
			}
			change.before = present
			change.Added[0] += ", after your own hook, which becomes " + h.Name + ownersSuffix
		}
		changes = append(changes, change)
	}
	if dryRun {
		return changes, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.before != nil {
			if err := os.Rename(change.Path, change.Path+ownersSuffix); err != nil {
				return nil, err
			}
		}
		if err := maybe.WriteFile(change.Path, change.after, 0o755); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// RemoveGitHooks takes rota's hooks out of dir and puts the user's own back, unless dryRun.
func (t Target) RemoveGitHooks(dir string, dryRun bool) ([]Change, error) {
	var changes []Change
	for _, h := range GitHooks() {
		path := filepath.Join(dir, h.Name)
		if present, _ := os.ReadFile(path); !signed(present) {
			continue
		}
		changes = append(changes, Change{Path: path, Removed: []string{"rota " + h.Command}})
		if dryRun {
			continue
		}
		err := os.Rename(path+ownersSuffix, path)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.Remove(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}
