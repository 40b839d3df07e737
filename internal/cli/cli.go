// Package cli is the rota command. Every operation is a command by its
// declaration; the other files add the commands that are more than one call.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"rota/api"
	"rota/internal/bridge"
	"rota/internal/core"
	"rota/internal/local"
	"rota/internal/render"
	"rota/internal/version"
)

// Exit codes.
const (
	ExitRefused     = 1
	ExitInvalid     = 2
	ExitDenied      = 3
	ExitNotFound    = 4
	ExitUnavailable = 5
	ExitTimeout     = 6
	ExitRetired     = 7 // a newer waiter took this one's place
)

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (exitCode) Error() string { return "the command failed" }

// The groups of the main help.
const (
	groupEveryday = "everyday"
	groupSetup    = "setup"
	groupRest     = "rest"
)

// app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	as, space string
	json      bool

	opened *bridge.Bridge // nil until a command has found its server
}

// commands holds the constructors of the commands that are not operations, by name.
var commands = map[string]func(*app) *cobra.Command{}

// Run runs the command and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.root(args)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		a.json = a.json || slices.Contains(args, "--json") // parsing may have failed before it
		return a.fail(ctx, err)
	}
	return 0
}

func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "rota",
		Short: "AI coding agents work as a team; a person keeps the authority",
		Example: `  rota demo                       watch three scripted agents work
  rota init                       give this repository a space
  rota add "Write the parser"     plan a task
  rota next --as builder          take a job, as an agent
  rota task list                  see the plan`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	asGroup(root)
	root.AddGroup(
		&cobra.Group{ID: groupEveryday, Title: "Everyday work:"},
		&cobra.Group{ID: groupSetup, Title: "Setting up and running:"},
		&cobra.Group{ID: groupRest, Title: "Every other operation:"},
	)
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	root.SetFlagErrorFunc(flagError)
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.as, "as", "", "act as this agent of yours (or ROTA_AS)")
	flags.StringVar(&a.space, "space", "", "the space, if not this repository's (or ROTA_SPACE)")
	flags.BoolVar(&a.json, "json", false, "print the answer, or the error, as JSON")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range []string{"as", "space"} {
			if flags.Changed(name) && flags.Lookup(name).Value.String() == "" {
				return usage(cmd, "--%s is empty", name)
			}
		}
		return nil
	}

	// Building every command would cost more than most calls take.
	if len(args) == 0 || !a.addCommands(root, func(name string) bool { return name == args[0] }) {
		a.addCommands(root, func(string) bool { return true })
	}
	return root
}

// addCommands adds the top-level commands that are wanted, and reports whether any was.
func (a *app) addCommands(root *cobra.Command, wanted func(string) bool) bool {
	for name, build := range commands {
		if wanted(name) {
			root.AddCommand(build(a))
		}
	}
	a.addOperations(root, wanted)
	return root.HasSubCommands()
}

// open connects as whoever is calling.
func (a *app) open(ctx context.Context) (*bridge.Bridge, error) { return a.openWith(ctx, a.options()) }

func (a *app) openWith(ctx context.Context, options bridge.Options) (_ *bridge.Bridge, err error) {
	a.opened, err = bridge.Open(ctx, options)
	return a.opened, err
}

func (a *app) options() bridge.Options {
	return bridge.Options{As: a.as, Space: a.space, Terminal: isTerminal(a.stdin) || isTerminal(a.stderr), Start: local.StartIfNeeded}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// text starts some text for one of the output streams.
func (a *app) text(w io.Writer) *render.Text {
	terminal := isTerminal(w) && !bridge.InHarness()
	style := render.Style{Terminal: terminal, Colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	if a.as != os.Getenv("ROTA_AS") && core.CheckName("as", a.as) == nil {
		style.As = a.as
	}
	return &render.Text{Style: style}
}

// print writes the result of a command that is not an operation.
func (a *app) print(text *render.Text, asJSON any) error {
	if a.json {
		return json.NewEncoder(a.stdout).Encode(asJSON)
	}
	_, err := io.WriteString(a.stdout, text.String())
	return err
}

func (a *app) fail(ctx context.Context, err error) int {
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		refusal = api.Errorf(api.Internal, "%v", err)
	}
	if refusal.Code == api.NotFound && refusal.Details["space"] != nil && a.opened != nil {
		refusal.Fix += " " + whichServer(a.opened)
	}
	exit := exitFor(refusal.Code)
	if a.json {
		_ = json.NewEncoder(a.stderr).Encode(api.ErrorOut{Error: refusal})
		return exit
	}
	text := a.text(a.stderr)
	text.Error(err)
	shown, _ := io.WriteString(a.stderr, text.String())
	if a.opened != nil && ok && exit != ExitUnavailable {
		a.opened.Shown(ctx, shown)
	}
	return exit
}

// whichServer explains a space that is missing because commands go elsewhere than the caller thinks.
func whichServer(b *bridge.Bridge) string {
	switch {
	case b.URL == "":
		return "Commands here go to the local server; for a shared one, run rota login URL."
	case os.Getenv("ROTA_URL") != "":
		return "Commands go to ROTA_URL, which is " + b.URL + "."
	}
	return "Commands here go to " + b.URL + ". For the local server, rota logout forgets your token there."
}

func exitFor(code api.Code) int {
	switch code.Status() {
	case 400, 413:
		return ExitInvalid
	case 401, 403:
		return ExitDenied
	case 404:
		return ExitNotFound
	case 429, 503, 507:
		return ExitUnavailable
	}
	return ExitRefused
}
