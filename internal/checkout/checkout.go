// Package checkout reads the git checkout that a command runs in.
package checkout

import (
	"os"
	"path/filepath"
	"strings"
)

// Where a folder's space is recorded. In a repository the file is inside .git,
// which all its worktrees share and nothing commits.
const (
	bindingInGit     = "rota-space"
	bindingElsewhere = ".rota-space"
)

// Checkout is a git worktree, or a plain folder.
type Checkout struct {
	Root string
	// GitDir is the worktree's own, and CommonDir the repository's. Both are
	// empty in a plain folder.
	GitDir, CommonDir string
}

// Find returns the checkout that holds dir, or else dir itself. It runs no git,
// since every command and hook needs it.
func Find(dir string) Checkout {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if !info.IsDir() {
				gitDir = resolve(root, strings.TrimPrefix(read(gitDir), "gitdir: "))
			}
			return Checkout{root, gitDir, resolve(gitDir, read(filepath.Join(gitDir, "commondir")))}
		}
		if plain := (Checkout{Root: root}); plain.Space() != "" {
			return plain
		}
		if root == filepath.Dir(root) {
			return Checkout{Root: dir}
		}
	}
}

// Space is the name that the checkout is bound to, or "".
func (c Checkout) Space() string { return read(c.bindingFile()) }

// Bind records the checkout's space.
func (c Checkout) Bind(space string) error {
	return os.WriteFile(c.bindingFile(), []byte(space+"\n"), 0o644)
}

func (c Checkout) bindingFile() string {
	if c.CommonDir == "" {
		return filepath.Join(c.Root, bindingElsewhere)
	}
	return filepath.Join(c.CommonDir, bindingInGit)
}

// Name is the repository's folder name, the same from each of its worktrees.
func (c Checkout) Name() string {
	if filepath.Base(c.CommonDir) == ".git" {
		return filepath.Base(filepath.Dir(c.CommonDir))
	}
	return filepath.Base(c.Root)
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
