package cli

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/trial"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

func init() {
	commands["trial"] = func(a *app) *cobra.Command {
		cmd := &cobra.Command{Use: "trial", GroupID: groupSetup, Short: "Measure whether a way of working helps, on matched cases"}
		asGroup(cmd)
		cmd.AddCommand(a.trialRunCommand(), a.trialReportCommand())
		return cmd
	}
}

func (a *app) trialRunCommand() *cobra.Command {
	var o trial.Options
	var out string
	var dryRun bool
	cmd := &cobra.Command{
		Use: "run MANIFEST", Short: "Run a trial, or resume it, and report", Args: takes(1, 1),
		Example: "  rota trial run examples/correction/trial.toml\n  rota trial run trial.toml --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := manifest.Load(args[0])
			if err != nil {
				return err
			}
			for _, agent := range m.Agents {
				if err := mayRun(agent.Harness, false); err != nil {
					return err
				}
			}
			if dryRun {
				return a.printTrialPlan(m, o.HeldOut)
			}
			folder, err := filepath.Abs(cmp.Or(out, m.Name+".trial"))
			if err != nil {
				return err
			}
			o.Folder, o.Env, o.Done = trial.Folder(folder), os.Environ(), a.printTrialProgress
			slog.SetLogLoggerLevel(slog.LevelWarn) // the trial's own server has nothing to announce
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			r, err := trial.Run(ctx, m, o)
			if err != nil && ctx.Err() != nil {
				_, _ = io.WriteString(a.stderr, "Interrupted. The same command resumes the trial.\n")
				return exitCode(ExitRefused)
			}
			return a.printTrialReport(o.Folder, r, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "the folder for the records and the report; default NAME.trial")
	flags.StringVar(&o.DB, "db", "", "a postgres:// URL of an empty database for the trial's own server")
	flags.BoolVar(&o.HeldOut, "held-out", false, "also run the cases that were held out")
	flags.BoolVar(&dryRun, "dry-run", false, "check the manifest and show the plan")
	return cmd
}

func (a *app) trialReportCommand() *cobra.Command {
	return &cobra.Command{
		Use: "report FOLDER", Short: "Report again from a trial's records, complete or not", Args: takes(1, 1),
		Example: "  rota trial report correction.trial",
		RunE: func(_ *cobra.Command, args []string) error {
			folder := trial.Folder(args[0])
			r, err := folder.Report()
			return a.printTrialReport(folder, r, err)
		},
	}
}

func (a *app) printTrialPlan(m *manifest.Manifest, heldOut bool) error {
	if _, err := trial.Check(m); err != nil {
		return err
	}
	order, text := m.Order(heldOut), a.text(a.stdout)
	text.Heading("Trial %s: %d runs, each of at most %s, %d tokens and $%.2f.", m.Name, len(order), m.Timeout, m.Budget.Tokens, m.Budget.CostUSD)
	for _, arm := range m.Arms[1:] {
		text.Line("%s differs from %s in %s.", arm.Name, m.Arms[0].Name, cmp.Or(strings.Join(m.Differences(m.Arms[0], arm), ", "), "nothing"))
	}
	for _, slot := range order {
		text.Row(api.Quote{}, slot.Case, fmt.Sprint(slot.Repeat), slot.Arm)
	}
	return a.print(text, map[string]any{"manifest": m, "order": order})
}

// The grade is left out, so that nobody is tempted to stop on a good result.
func (a *app) printTrialProgress(n, of int, r *report.Record) {
	if !a.json {
		_, _ = fmt.Fprintf(a.stderr, "%d/%d %s, %s: %s\n", n, of, r.Case, r.Arm, strings.ReplaceAll(string(r.Ending), "_", " "))
	}
}

func (a *app) printTrialReport(folder trial.Folder, r *report.Report, err error) error {
	if err != nil {
		return err
	}
	text := a.text(a.stdout)
	r.Text(text)
	text.Line("")
	text.Then("Plots: %s", filepath.Join(string(folder), trial.PageFile))
	return a.print(text, r)
}
