package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/local"
	"rota/internal/version"
)

func init() { commands["doctor"] = (*app).doctorCommand }

// finding is one thing that doctor looked at.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"` // ok, note or problem
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitzero"`
}

// examination collects findings. It must change nothing and start nothing.
type examination struct {
	home     local.Home
	bridge   *bridge.Bridge // as the signed-in person
	serverUp bool
	Findings []finding `json:"checks"`
	OK       bool      `json:"ok"`
}

// doctorChecks run in order, after the checks of the installation itself.
var doctorChecks []func(context.Context, *examination)

func (e *examination) ok(check, format string, args ...any) {
	e.Findings = append(e.Findings, finding{check, "ok", fmt.Sprintf(format, args...), ""})
}

func (e *examination) note(check, detail, fix string) {
	e.Findings = append(e.Findings, finding{check, "note", detail, fix})
}

func (e *examination) problem(check, detail, fix string) {
	e.Findings, e.OK = append(e.Findings, finding{check, "problem", detail, fix}), false
}

func (a *app) doctorCommand() *cobra.Command {
	var notices bool
	doctor := &cobra.Command{
		Use: "doctor", GroupID: groupSetup, Short: "Diagnose the installation, changing nothing", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if notices {
				return a.drillNotices(cmd.Context())
			}
			e, err := a.examine(cmd.Context())
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			for _, f := range e.Findings {
				text.Row(api.Quote{}, f.Status, f.Check+":", f.Detail)
				if f.Fix != "" {
					text.Row(api.Quote{}, "", "fix:", f.Fix)
				}
			}
			if err := a.print(text, e); err != nil || e.OK {
				return err
			}
			return exitCode(ExitRefused)
		},
	}
	doctor.Flags().BoolVar(&notices, "notices", false, "try the path of a notice on a disposable session, and print receipts")
	return doctor
}

func (a *app) examine(ctx context.Context) (e *examination, err error) {
	e = &examination{OK: true}
	if e.home, err = local.FindHome(); err != nil {
		return nil, err
	}
	if e.bridge, err = bridge.Open(ctx, bridge.Options{Space: a.space, Administer: true, Start: local.NeverStart}); err != nil {
		return nil, err
	}
	e.bridge.Client.Patience = 0
	e.ok("version", "rota %s on %s/%s", version.String(), runtime.GOOS, runtime.GOARCH)
	e.checkHome()
	e.checkServer(ctx)
	e.checkSpace(ctx)
	if _, err := exec.LookPath("git"); err != nil {
		e.note("git", "git is not on PATH, so results will name no commit", "Install git.")
	}
	for _, check := range doctorChecks {
		check(ctx, e)
	}
	return e, nil
}

func (e *examination) checkHome() {
	info, err := os.Stat(string(e.home))
	switch {
	case os.IsNotExist(err):
		e.note("home", string(e.home)+" does not exist yet", "The first command creates it.")
		return
	case err != nil:
		e.problem("home", err.Error(), "Set ROTA_HOME to a folder that you can write.")
		return
	case !info.IsDir():
		e.problem("home", string(e.home)+" is not a folder", "Set ROTA_HOME to a folder that you can write.")
		return
	}
	e.ok("home", "%s", e.home)
	for _, name := range []string{local.OwnerTokenFile, local.DatabaseFile, local.DatabaseURLFile} {
		if info, err := os.Stat(e.home.Path(name)); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			e.problem("home", "other users can read "+name, "Run chmod 600 "+e.home.Path(name))
		}
	}
}

func (e *examination) checkServer(ctx context.Context) {
	s, err := client.Call(ctx, e.bridge.Client, api.ServerGet, api.None{})
	_, recorded := e.home.Record()
	switch code, remote := api.CodeOf(err), e.bridge.URL != ""; {
	case err == nil:
		e.serverUp = true
		e.ok("server", "rota %s on %s at %s", s.Version, s.Database, s.URL)
	case code == api.Unavailable && !remote && recorded:
		e.note("server", "the local server ended without stopping cleanly", "The next command starts it. Its log is "+e.home.Path(local.LogFile))
	case code == api.Unavailable && !remote:
		e.note("server", "the local server is not running", "The next command starts it.")
	case code == api.Unauthenticated && !remote:
		e.problem("server", "the server does not know "+local.OwnerTokenFile, "Stop it; its next start writes a new token.")
	case code == api.Blocked:
		e.problem("server", err.Error(), "Run rota setup in your own terminal, and use the MCP tools.")
	case remote:
		e.problem("server", err.Error(), "Commands here go to "+e.bridge.URL+". Check that it runs, and that your token is valid there.")
	default:
		e.problem("server", err.Error(), "See "+e.home.Path(local.LogFile))
	}
}

func (e *examination) checkSpace(ctx context.Context) {
	name := e.bridge.Client.Space
	switch {
	case name == "":
		e.note("space", "this folder has no space", "Run rota init.")
	case !e.serverUp:
		e.ok("space", "%s (not looked up)", name)
	default:
		if out, err := client.Call(ctx, e.bridge.Client, api.SpaceGet, api.None{}); err != nil {
			e.problem("space", err.Error(), whichServer(e.bridge)+" Or run rota init to create it there.")
		} else {
			e.ok("space", "%s, with the review policy %s", name, *out.Space.Settings.ReviewPolicy)
		}
	}
}
