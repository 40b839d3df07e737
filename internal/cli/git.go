package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/checkout"
)

// gitHookPatience is how long a commit waits for the server before it goes ahead unchecked.
const gitHookPatience = 5 * time.Second

func init() {
	commands["exec"] = (*app).execCommand
	commands["guard"] = (*app).guardCommand
	commands["trailer"] = (*app).trailerCommand
}

func (a *app) execCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "exec -- COMMAND...", GroupID: groupSetup, Short: "Run a command as an agent, with the agent as its git author", Args: takes(1, 1<<20),
		Example: "  rota exec --as builder -- codex\n  rota exec -- git commit -m 'Add the parser'",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.execAsAgent(cmd.Context(), args) },
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (a *app) execAsAgent(ctx context.Context, args []string) error {
	program, err := exec.LookPath(args[0])
	if err != nil {
		return api.Errorf(api.NotFound, "%v", err).WithFix("Give a program on PATH, or its path.")
	}
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	handle, err := namedAgent(ctx, b)
	if err != nil {
		return err
	}
	env := append(b.Checkout.IdentityEnv(ctx, handle), "ROTA_AS="+handle)
	if a.space != "" {
		env = append(env, "ROTA_SPACE="+a.space)
	}
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if err := syscall.Exec(program, args, os.Environ()); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	child := exec.CommandContext(ctx, program, args[1:]...) // Windows cannot replace a process
	child.Stdin, child.Stdout, child.Stderr = a.stdin, a.stdout, a.stderr
	if err := child.Run(); child.ProcessState == nil {
		return err
	}
	return exitCode(child.ProcessState.ExitCode())
}

func namedAgent(ctx context.Context, b *bridge.Bridge) (string, error) {
	out, err := client.Call(ctx, b.Client, api.Whoami, api.None{})
	if err == nil && (out.Identity.Kind != api.Agent || out.Identity.Unnamed) {
		err = api.Errorf(api.NameRequired, "rota exec needs an agent's name").WithFix("Add --as NAME before the command.")
	}
	return out.Identity.Handle, err
}

// forGitHook runs a git hook's work in a rota repository. Trouble in rota must not stop a commit, so it is only reported.
func (a *app) forGitHook(ctx context.Context, work func(context.Context, *bridge.Bridge) error) error {
	options := a.options()
	if _, space := options.Locate(); space == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitHookPatience)
	defer cancel()
	b, err := bridge.Open(ctx, options)
	if err == nil {
		b.Once()
		err = work(ctx, b)
	}
	if _, decided := errors.AsType[exitCode](err); err == nil || decided {
		return err
	}
	text := a.text(a.stderr)
	text.Line("rota was skipped for this commit: %v", err)
	_, _ = a.stderr.Write([]byte(text.String()))
	return nil
}

func (a *app) guardCommand() *cobra.Command {
	return &cobra.Command{
		Use: "guard", GroupID: groupSetup, Short: "Fail if a staged file is reserved by another member; for git's pre-commit hook", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.forGitHook(cmd.Context(), a.guardStaged) },
	}
}

func (a *app) guardStaged(ctx context.Context, b *bridge.Bridge) error {
	files, err := stagedFiles(ctx, b.Checkout, "HEAD")
	if err != nil {
		files, err = stagedFiles(ctx, b.Checkout) // the first commit
	}
	if err != nil {
		return err
	}
	// What a merge brings in unchanged is not the committer's edit.
	if changed, err := stagedFiles(ctx, b.Checkout, "MERGE_HEAD"); err == nil {
		files = slices.DeleteFunc(files, func(file string) bool { _, found := slices.BinarySearch(changed, file); return !found })
	}
	var reserved []api.PathConflict
	for some := range slices.Chunk(files, 200) {
		out, err := client.Call(ctx, b.Client, api.PathCheck, api.PathCheckIn{Files: some})
		if err != nil {
			return err
		}
		reserved = append(reserved, out.Reserved...)
	}
	if len(reserved) == 0 {
		return nil
	}
	text := a.text(a.stderr)
	text.Heading("rota refuses this commit. Take these files out of it:")
	text.Reserved(reserved)
	_, _ = a.stderr.Write([]byte(text.String()))
	return exitCode(ExitRefused)
}

// stagedFiles lists, in order, the files in which the index differs from a commit.
func stagedFiles(ctx context.Context, c checkout.Checkout, commit ...string) ([]string, error) {
	out, err := c.Git(ctx, slices.Concat([]string{"diff", "--cached", "--name-only", "--no-renames", "-z"}, commit, []string{"--"})...)
	return slices.Sorted(strings.FieldsFuncSeq(strings.ToValidUTF8(out, "?"), func(r rune) bool { return r == 0 })), err
}

func (a *app) trailerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "trailer FILE", GroupID: groupSetup, Short: "Name the agent in a commit message if it is not the author; for git's commit-msg hook", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.forGitHook(cmd.Context(), func(ctx context.Context, b *bridge.Bridge) error {
				handle, err := namedAgent(ctx, b)
				if api.CodeOf(err) == api.NameRequired || err == nil && os.Getenv("GIT_AUTHOR_NAME") == handle {
					return nil
				}
				if err == nil {
					_, err = b.Checkout.Git(ctx, "interpret-trailers", "--in-place", "--if-exists=addIfDifferent", "--trailer", api.AgentTrailer+": "+handle, args[0])
				}
				return err
			})
		},
	}
}
