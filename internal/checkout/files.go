package checkout

import (
	"path/filepath"
	"strings"
)

// Branch is the branch that is checked out, or "".
func (c Checkout) Branch() string {
	if c.GitDir == "" {
		return ""
	}
	_, branch, _ := strings.Cut(read(filepath.Join(c.GitDir, "HEAD")), "ref: refs/heads/")
	return branch
}

// Relative names a file as the repository does, whichever of its worktrees and
// whatever links the absolute path goes through. The file need not exist.
func (c Checkout) Relative(path string) (name string, inside bool) {
	path = realPath(path)
	// Worktrees may lie inside one another, and so may a submodule, whose files count from the outer root.
	for dir := filepath.Dir(path); c.CommonDir != ""; {
		found := Find(dir)
		if found.CommonDir != "" && realPath(found.CommonDir) == realPath(c.CommonDir) {
			c = found
			break
		}
		if dir = filepath.Dir(found.Root); dir == found.Root || found.CommonDir == "" {
			break
		}
	}
	name, err := filepath.Rel(c.Root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}
