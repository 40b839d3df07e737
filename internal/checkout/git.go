package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rota/api"
)

// Git runs git in the checkout and returns what it prints.
func (c Checkout) Git(ctx context.Context, args ...string) (string, error) {
	if c.GitDir == "" {
		return "", errors.New("not a git checkout")
	}
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = c.Root
	out, err := cmd.Output()
	return string(out), err
}

// Lacks reports whether a commit is missing from what is checked out.
func (c Checkout) Lacks(ctx context.Context, commit string) bool {
	_, err := c.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
	_, gitSaidNo := errors.AsType[*exec.ExitError](err)
	return gitSaidNo
}

// Work is the state of a checkout, as a checker needs it.
type Work struct {
	api.Checkout
	Changes string // a patch of what is not committed
}

// Work reads the commit, the branch and the uncommitted changes.
func (c Checkout) Work(ctx context.Context) (w Work, err error) {
	status, err := c.Git(ctx, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "-z")
	if err != nil {
		return w, err
	}
	w.Worktree = c.Root
	var modified bool
	var added []string
	for entry := range strings.SplitSeq(strings.TrimSuffix(status, "\x00"), "\x00") {
		switch kind, rest, _ := strings.Cut(entry, " "); kind {
		case "#":
			if name, value, _ := strings.Cut(rest, " "); name == "branch.oid" && value != "(initial)" {
				w.Commit = value
			} else if name == "branch.head" && value != "(detached)" {
				w.Branch = value
			}
		case "?":
			added = append(added, rest)
		default:
			modified = true
		}
	}
	var patch strings.Builder
	if modified {
		base := w.Commit
		if base == "" {
			base = "--cached"
		}
		diff, err := c.Git(ctx, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", base)
		if err != nil {
			return w, err
		}
		patch.WriteString(diff)
	}
	for _, name := range added {
		if patch.Len() > api.MaxAttachment {
			break
		}
		patch.WriteString(c.newFile(name))
	}
	const cutNote = "\n# The rest is cut: it is over the size of an attachment.\n"
	if w.Changes = patch.String(); len(w.Changes) > api.MaxAttachment {
		w.Changes = strings.ToValidUTF8(w.Changes[:api.MaxAttachment-len(cutNote)], "") + cutNote
	}
	return w, nil
}

// newFile is the patch that adds an untracked file. Nobody chose to track it,
// so one that may hold a secret is only named.
func (c Checkout) newFile(name string) string {
	const largest = 256 << 10
	full := resolve(c.Root, name)
	if info, err := os.Lstat(full); err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= largest && !mayBeSecret(name) {
		content, err := os.ReadFile(full)
		if text := string(content); err == nil && !strings.Contains(text, "\x00") && !strings.Contains(text, "PRIVATE KEY-----") {
			return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n%s", name, udiff.Unified("/dev/null", "b/"+name, "", text))
		}
	}
	return fmt.Sprintf("# Untracked, and not shown: %q\n", name)
}

func mayBeSecret(name string) bool {
	name = strings.ToLower(name)
	hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
	return hidden || strings.Contains(name, "secret") || strings.Contains(name, "credential") ||
		slices.Contains([]string{".env", ".pem", ".key", ".token", ".tfvars", ".tfstate"}, path.Ext(name))
}
