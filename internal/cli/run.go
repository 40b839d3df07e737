package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/core"
	"rota/internal/harness"
	"rota/internal/harness/setup"
	"rota/internal/input"
	"rota/internal/local"
	"rota/internal/render"
	"rota/internal/runner"
	"rota/internal/runner/headless"
)

func init() { commands["run"] = (*app).runCommand }

// runOptions are the flags of rota run.
type runOptions struct {
	runner.Config
	harness, promptFile string
	webhook, webhookURL string
	poll                api.Duration
}

func (a *app) runCommand() *cobra.Command {
	o := runOptions{Config: runner.Config{Terms: api.DefaultRunnerTerms()}, poll: api.Duration(30 * time.Second)}
	cmd := &cobra.Command{
		Use: "run --as NAME (--harness H [-- ARGS] | -- COMMAND)", GroupID: groupSetup, DisableFlagsInUseLine: true,
		Short: "Keep an agent resident, and start a bounded run when there is a reason",
		Example: `  rota run --as reviewer --harness claude
  rota run --as builder --harness codex --work -- --sandbox workspace-write
  rota run --as planner --harness gemini --every 1h --prompt "Decide the pending versions."
  rota run --as tester -- ./agent.sh`,
		Args: func(cmd *cobra.Command, args []string) error {
			if n := cmd.ArgsLenAtDash(); n != 0 {
				return takes(0, 0)(cmd, args[:cmp.Or(max(n, 0), len(args))])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.completeRun(cmd, &o, args); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if err := a.keepResident(ctx, o); !errors.Is(err, runner.ErrStopped) && (ctx.Err() == nil || api.CodeOf(err) != "") {
				return err
			}
			return nil
		},
	}
	flags, terms := cmd.Flags(), &o.Terms
	duration := func(d *api.Duration, name, doc string) { flags.Var(durationFlag{d}, name, doc) }
	flags.StringVar(&o.harness, "harness", "", "the client to start: claude, codex or gemini")
	flags.StringVar(&o.Prompt, "prompt", "", "your instructions, given to every run")
	flags.StringVar(&o.promptFile, "file", "", "read the instructions from this file")
	flags.BoolVar(&o.Resume, "resume", false, "continue one conversation from run to run")
	flags.BoolVar(&terms.Work, "work", false, "also run for a job from next")
	duration(&terms.Every, "every", "also run on this schedule")
	duration(&terms.Batch, "batch", "how long mail that is not a direct message or ask waits for a run")
	duration(&terms.MaxTime, "max-time", "the longest run")
	flags.IntVar(&terms.MaxRuns, "max-runs", terms.MaxRuns, "most runs in an hour")
	flags.Int64Var(&terms.MaxTokens, "max-tokens", terms.MaxTokens, "most tokens in 24 hours, cached ones too")
	flags.Float64Var(&terms.MaxCost, "max-cost", terms.MaxCost, "most US dollars in 24 hours, where the client reports a cost")
	flags.IntVar(&terms.MaxFailures, "max-failures", terms.MaxFailures, "failed runs in a row that stop the runner")
	duration(&terms.Backoff, "backoff", "the pause after a failure, doubled by each further one")
	flags.StringVar(&o.webhook, "webhook", "", "listen here for signed webhooks, in place of a waiting connection")
	flags.StringVar(&o.webhookURL, "webhook-url", "", "the URL at which the server reaches that address")
	duration(&o.poll, "poll", "with --webhook: how often to look anyway")
	return cmd
}

type durationFlag struct{ *api.Duration }

func (f durationFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
func (durationFlag) Type() string            { return "duration" }

// completeRun checks the flags, before anything is created.
func (a *app) completeRun(cmd *cobra.Command, o *runOptions, args []string) (err error) {
	if o.Runtime, err = headless.Named(o.harness, args); err != nil {
		return usage(cmd, "%v", err)
	}
	switch {
	case o.Resume && o.harness == "":
		return usage(cmd, "--resume needs --harness")
	case o.webhook == "" && (o.webhookURL != "" || cmd.Flags().Changed("poll")):
		return usage(cmd, "--webhook-url and --poll need --webhook")
	case o.poll.Std() < time.Second || o.poll.Std() > time.Minute:
		return usage(cmd, "--poll takes from 1s to 1m, since it also shows that the runner is alive")
	case o.Prompt != "" && o.promptFile != "":
		return usage(cmd, "give --prompt or --file, not both")
	}
	if _, err := exec.LookPath(headless.Program(o.Runtime)); err != nil {
		return usage(cmd, "%v", err)
	}
	if o.promptFile != "" {
		if o.Prompt, err = a.readField(api.RunnerStart.Spec, input.Field{}, o.promptFile); err != nil {
			return err
		}
	}
	o.Terms.Runtime, o.Terms.Webhook = o.Runtime.Name(), o.webhook != ""
	return mayRun(o.harness, true)
}

func (a *app) keepResident(ctx context.Context, o runOptions) error {
	if err := a.connectRunner(ctx, &o.Config); err != nil {
		return err
	}
	a.reportRuns(&o.Config)
	r, err := runner.Start(ctx, o.Config)
	if err != nil {
		return err
	}
	defer r.Close()
	serve := r.Serve
	if o.webhook != "" {
		woken, stop, err := r.Receive(ctx, o.webhook, o.webhookURL)
		if err != nil {
			return err
		}
		defer stop()
		serve = func(ctx context.Context) error { return r.ServeWoken(ctx, woken, o.poll.Std()) }
	}
	a.tell(api.RunnerOut{Runner: r.Record()}, func(t *render.Text) {
		t.Runner(r.Record())
		t.Line("Each run's output goes to %s.", o.Folder)
	})
	return serve(ctx)
}

func (a *app) connectRunner(ctx context.Context, config *runner.Config) error {
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	status, err := client.Call(ctx, b.Client, api.Status, api.None{})
	if err != nil {
		return err
	}
	if status.You.Kind != api.Agent || status.You.Unnamed {
		return api.Errorf(api.NameRequired, "a resident agent needs a name").WithFix("Add --as NAME.")
	}
	b.Client.As, b.Client.Session = status.You.Handle, "" // it outlives any session that started it
	home, err := local.FindHome()
	config.Client, config.Env = b.Client, os.Environ()
	config.Folder = filepath.Join(home.Path("runs"), core.NameFrom(os.Getenv("ROTA_URL")), status.Space, status.You.Handle)
	config.Dir, _ = os.Getwd()
	return err
}

// reportRuns prints a line for each start, end and hold; with --json, an object.
func (a *app) reportRuns(config *runner.Config) {
	config.Changed = func(r api.Runner) {
		if r.State != api.RunnerRunning {
			a.tell(api.RunnerOut{Runner: r}, func(t *render.Text) { t.Line("The runner is %s.", t.RunnerState(r)) })
		}
	}
	config.Started = func(run api.Run) {
		a.tell(api.RunOut{Run: run}, func(t *render.Text) { t.Line("Run %d starts; reason: %s.", run.Number, run.Reason) })
	}
	config.Ended = func(e runner.Ending) {
		a.tell(api.RunOut{Run: e.Run}, func(t *render.Text) {
			if t.Run(e.Run); e.Outcome == api.RunFailed {
				t.Fenced(core.Cut(e.Failure, 500))
			}
			if e.Outcome != api.RunOK {
				t.Line("Its output is in %s.", e.Log)
			}
		})
	}
}

func (a *app) tell(asJSON any, write func(*render.Text)) {
	text := a.text(a.stdout)
	write(text)
	_ = a.print(text, asJSON)
}

// mayRun refuses to start agents from inside a run, or a client that has no way to reach rota.
// A project's own setup counts only for runs in that project.
func mayRun(client string, inProject bool) error {
	if os.Getenv(runner.RunVariable) != "" {
		return api.Errorf(api.Denied, "a run cannot start another agent").WithFix("Ask your operator.")
	}
	if client == "" {
		return nil
	}
	h, err := harness.Named(client)
	if err != nil {
		return err
	}
	user, project, err := setupTargets()
	if err != nil {
		return err
	}
	for _, target := range []setup.Target{user, project} {
		if state, err := target.Check(h); err != nil || state.Installed && (inProject || target.Project == "") {
			return err
		}
	}
	return api.Errorf(api.Invalid, "%s is not set up for rota, so its runs could read no mail", h.Title()).WithFix("Run rota setup %s.", client)
}
