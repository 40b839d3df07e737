package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/checkout"
	"rota/internal/guide"
	"rota/internal/harness"
	"rota/internal/harness/setup"
	"rota/internal/local"
	"rota/internal/render"
)

func init() { commands["setup"] = (*app).setupCommand }

type setupFlags struct{ dryRun, remove, project, park, guard bool }

// setupStep is what setup does to one client, or to git.
type setupStep struct {
	Name    string         `json:"name"`
	Changes []setup.Change `json:"changes"`
	Notes   []string       `json:"notes,omitempty"`
}

func (a *app) setupCommand() *cobra.Command {
	var f setupFlags
	cmd := &cobra.Command{
		Use: "setup [claude|codex|gemini]...", GroupID: groupSetup, Short: "Add rota's MCP server, hooks and skill to your agent clients",
		ValidArgs: []string{"claude", "codex", "gemini"},
		Example: `  rota setup                  every client that is installed
  rota setup codex --dry-run  only show what would change
  rota setup --guard          this repository's git hooks
  rota setup --remove`,
		RunE: func(cmd *cobra.Command, args []string) error {
			steps, err := runSetup(cmd.Context(), args, f)
			if err != nil {
				if api.CodeOf(err) == "" {
					err = api.Errorf(api.Invalid, "%v", err).WithFix("Mend that, and run the command again.")
				}
				return err
			}
			text := a.text(a.stdout)
			for _, step := range steps {
				step.write(text)
			}
			if f.dryRun {
				text.Line("This was a dry run: nothing was written.")
			}
			return a.print(text, map[string]any{"steps": steps, "dry_run": f.dryRun})
		},
	}
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes, and write nothing")
	cmd.Flags().BoolVar(&f.remove, "remove", false, "take rota's entries out again")
	cmd.Flags().BoolVar(&f.project, "project", false, "write files to commit in this repository, not your own configuration")
	cmd.Flags().BoolVar(&f.park, "park", false, "let Codex and Gemini CLI wait for mail at the end of a turn, looking busy meanwhile")
	cmd.Flags().BoolVar(&f.guard, "guard", false, "install git hooks that refuse commits to others' reserved paths and name the agent")
	return cmd
}

// setupTargets returns the user's own configuration, and the project's if this is a checkout.
func setupTargets() (user, project setup.Target, err error) {
	home, err := local.FindHome()
	if err != nil {
		return user, project, err
	}
	if _, err := os.UserHomeDir(); err != nil {
		return user, project, err
	}
	user = setup.Target{
		Getenv: func(name string) string {
			if dir, _ := os.UserHomeDir(); name == "HOME" {
				return dir
			}
			return os.Getenv(name)
		},
		Records: home.Path("setup"), Program: ownCommand(),
		Skill: setup.Skill{Description: guide.SkillDescription, Body: guide.Skill()},
	}
	project = user
	project.Project, project.Program = here().Root, "rota" // others will check these files out
	return user, project, nil
}

func here() checkout.Checkout {
	dir, _ := os.Getwd() // in a deleted folder there is no checkout
	return checkout.Find(dir)
}

// ownCommand is the bare name if that finds this program, since it stays right through upgrades and moves.
func ownCommand() string {
	self, err := os.Executable()
	if err != nil {
		return "rota"
	}
	onPath, _ := exec.LookPath("rota")
	found, _ := os.Stat(onPath)
	if running, _ := os.Stat(self); os.SameFile(found, running) {
		return "rota"
	}
	return self
}

func runSetup(ctx context.Context, names []string, f setupFlags) (steps []setupStep, err error) {
	user, project, err := setupTargets()
	if err != nil {
		return nil, err
	}
	target := user
	if f.project {
		target = project
	}
	target.Park = f.park
	clients, err := chooseClients(target, names, f)
	if err != nil {
		return nil, err
	}
	// Everything is planned first, so that one bad file leaves all of them alone.
	for _, h := range clients {
		step, plan := setupStep{Name: h.Title()}, target.Remove
		if !f.remove {
			step.Notes, plan = []string{abilities(h, f.park), target.Approval(h)}, target.Install
			if why := target.Ignored(h); why != "" {
				step.Notes = append(step.Notes, why+": take that out.")
			}
		}
		if step.Changes, err = plan(h); err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	planned := slices.Clone(steps)
	if f.guard || f.remove && len(names) == 0 && !f.project {
		step, err := setUpGit(ctx, user, f)
		if f.guard && err != nil {
			return nil, err
		}
		if f.guard || len(step.Changes) > 0 {
			steps = append(steps, step)
		}
	}
	for i := 0; i < len(planned) && !f.dryRun && err == nil; i++ {
		err = target.Apply(planned[i].Changes)
	}
	return steps, err
}

func chooseClients(target setup.Target, names []string, f setupFlags) (clients []harness.Harness, err error) {
	for _, name := range names {
		h, err := harness.Named(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(clients, h) {
			clients = append(clients, h)
		}
	}
	switch {
	case len(names) > 0 || f.guard:
		return clients, nil
	case f.remove:
		return harness.All(), nil
	}
	if clients = slices.DeleteFunc(harness.All(), func(h harness.Harness) bool { return !target.Present(h) }); len(clients) == 0 {
		return nil, api.Errorf(api.NotFound, "none of Claude Code, Codex and Gemini CLI is installed").
			WithFix("Name one, as in rota setup claude. Any other client can run `rota mcp --as NAME` as an MCP server.")
	}
	return clients, nil
}

func setUpGit(ctx context.Context, target setup.Target, f setupFlags) (step setupStep, err error) {
	step.Name = "git"
	repository := here()
	if repository.CommonDir == "" {
		return step, api.Errorf(api.Invalid, "this is not a git repository").WithFix("Run the command inside one.")
	}
	dir := filepath.Join(repository.CommonDir, "hooks")
	if f.remove {
		step.Changes, err = target.RemoveGitHooks(dir, f.dryRun)
		return step, err
	}
	if elsewhere, _ := repository.Git(ctx, "config", "core.hooksPath"); strings.TrimSpace(elsewhere) != "" {
		return step, api.Errorf(api.Invalid, "core.hooksPath is set, so this repository's git hooks are another tool's or shared").
			WithFix(`Add them there yourself: rota guard to pre-commit, and rota trailer "$1" to commit-msg.`)
	}
	// Git runs in editors and login shells, whose PATH may not be this one.
	if path, err := exec.LookPath(target.Program); err == nil {
		target.Program = path
	}
	step.Notes = []string{"Gemini CLI runs no git hooks, so its commits are not guarded."}
	step.Changes, err = target.InstallGitHooks(dir, f.dryRun)
	return step, err
}

func abilities(h harness.Harness, parked bool) string {
	wake, author := "no, mail waits for its next turn (see --park)", "start it with rota exec --as NAME -- "+h.Name()
	if h.Supports().Wake {
		wake = "yes"
	} else if parked {
		wake = "by waiting at the end of each turn"
	}
	if h.Supports().GitAuthor {
		author = "yes"
	}
	return "Mid-run delivery: yes. Idle wake: " + wake + ". Git author: " + author + "."
}

func (s setupStep) write(text *render.Text) {
	text.Heading("%s", s.Name)
	for _, change := range s.Changes {
		text.Line("  %s", change.Path)
		for _, entry := range change.Removed {
			text.Line("    - %s", entry)
		}
		for _, entry := range change.Added {
			text.Line("    + %s", entry)
		}
	}
	if len(s.Changes) == 0 {
		text.Line("  Nothing to change.")
	}
	for _, note := range s.Notes {
		text.Line("  %s", note)
	}
}
