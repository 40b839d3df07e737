package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rota/api"
	"rota/client"
	"rota/internal/runner"
	"rota/internal/runner/headless"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

// runsPerHour leaves it to the timeout and the budget to bound a team.
const runsPerHour = 10_000

// play has one team work on one case, and fills in all of its record but the grades.
func (t *trial) play(ctx context.Context, c manifest.Case, arm manifest.Arm, record *report.Record) error {
	owner, err := t.newSpace(ctx, arm)
	if err != nil {
		return err
	}
	tasks := slices.Clone(c.Tasks)
	for i, task := range tasks {
		if !slices.Contains(arm.Agents, task.Assignee) {
			tasks[i].Assignee = "" // a smaller team does the same work
		}
	}
	if _, err := client.Call(ctx, owner, api.TaskPlan, api.TaskPlanIn{Tasks: tasks}); err != nil {
		return err
	}
	w := workspace{members: t.manifest.Members(arm)}
	if w.root, err = os.MkdirTemp("", "rota-trial-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(w.root) }()
	if err := w.fill(ctx, t.manifest.Path(c.Fixture), owner.Space); err != nil {
		return err
	}

	dir := t.Folder.run(record.Slot)
	team := newTeam(t.manifest, owner)
	defer team.disband()
	for _, a := range w.members {
		config, err := t.runnerOf(a, c, arm)
		if err != nil {
			return err
		}
		config.Client, config.Dir, config.Folder = acting(owner, a.Name), w.worktree(a.Name), filepath.Join(dir, logsFolder, a.Name)
		if err := team.add(ctx, config); err != nil {
			return err
		}
	}
	record.Space, record.StartedAt = owner.Space, time.Now().UTC()
	if record.Ending, err = team.work(ctx); err != nil {
		return err
	}
	if err := t.observe(ctx, owner, arm.Agents, record); err != nil {
		return err
	}
	// A client that cannot start, or has no key, says nothing about its arm. A command
	// need not report tokens, so after the first run its failures are taken as results.
	if failure := team.neverWorked(); failure != nil && (failure.Runtime != "command" || !t.Folder.hasRecords()) {
		return api.Errorf(api.RunnerEnded, "every run of %s failed, so nothing was recorded", failure.Agent).
			WithFix("See %s, then repeat the command to resume.", failure.Log).With("quote", api.Quote{Text: failure.Failure})
	}
	record.MergeConflicts, err = w.collect(ctx, dir)
	return errors.Join(err, ctx.Err())
}

// newSpace returns the owner's client in a new space, whose name does not give the arm away.
func (t *trial) newSpace(ctx context.Context, arm manifest.Arm) (*client.Client, error) {
	owner := *t.owner
	owner.Space = "trial-" + strings.ToLower(rand.Text()[:10])
	if _, err := client.Call(ctx, &owner, api.SpaceCreate, api.SpaceCreateIn{Name: owner.Space}); err != nil {
		return nil, err
	}
	if _, err := client.Call(ctx, &owner, api.SpaceSet, t.manifest.SettingsOf(arm)); err != nil {
		return nil, manifest.Within("the arm "+arm.Name, err)
	}
	for _, a := range t.manifest.Members(arm) {
		_, err := client.Call(ctx, acting(&owner, a.Name), api.Whoami, api.None{}) // its first call creates it
		if err == nil {
			_, err = client.Call(ctx, &owner, api.MemberAdd, api.MemberAddIn{Handle: a.Name, Role: a.Role})
		}
		if err != nil {
			return nil, err
		}
	}
	return &owner, nil
}

func acting(owner *client.Client, agent string) *client.Client {
	c := *owner
	c.As = agent
	return &c
}

func (t *trial) runnerOf(a manifest.Agent, c manifest.Case, arm manifest.Arm) (runner.Config, error) {
	m := t.manifest
	runtime, err := headless.Named(a.Harness, m.Line(slices.Concat(a.Command, a.Args)))
	if err != nil {
		return runner.Config{}, err
	}
	playbook, err := m.Text(arm.Playbook)
	terms := api.DefaultRunnerTerms()
	terms.Work, terms.Batch, terms.MaxTime, terms.MaxRuns = *a.Work, m.Batch, api.Day, runsPerHour
	terms.MaxTokens, terms.MaxCost = m.Budget.Tokens, m.Budget.CostUSD
	terms.Backoff = min(terms.Backoff, m.Timeout/100)
	return runner.Config{
		Runtime: runtime, Terms: terms, Resume: a.Resume, Prompt: strings.TrimSpace(playbook + "\n\n" + a.Prompt),
		Env: t.variables(c, slices.Concat(a.Env, []string{"ROTA_URL=" + t.url})...),
	}, err
}
