// Package trial runs teams of agents on matched cases, to measure whether a way
// of working helps.
package trial

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"rota/api"
	"rota/client"
	"rota/internal/guide"
	"rota/internal/local"
	"rota/internal/server"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

// Options say where and what to run.
type Options struct {
	Folder  Folder
	DB      string // for the trial's own server: a PostgreSQL URL, or "" for SQLite
	HeldOut bool   // include those cases
	Env     []string
	// Done is told of each run once it is graded; n counts from 1.
	Done func(n, of int, r *report.Record)
}

type trial struct {
	Options
	manifest *manifest.Manifest
	fixed    fixed
	url      string
	owner    *client.Client
}

// Check finds what would stop a trial, short of running it.
func Check(m *manifest.Manifest) (digests map[string]string, err error) {
	if err := report.CheckPrimary(m); err != nil {
		return nil, err
	}
	return m.Digests(m.Cases...)
}

// Run does the runs that the folder has no record of, and reports on them all.
func Run(ctx context.Context, m *manifest.Manifest, o Options) (*report.Report, error) {
	digests, err := Check(m)
	if err != nil {
		return nil, err
	}
	if err := o.Folder.create(); err != nil {
		return nil, err
	}
	lock := flock.New(o.Folder.path(lockFile))
	if free, err := lock.TryLock(); err != nil || !free {
		return nil, errors.Join(err, api.Errorf(api.Exists, "a trial is running in %s", o.Folder).WithFix("Wait for it, or choose another folder with --out."))
	}
	defer func() { _ = lock.Unlock() }()

	t := &trial{Options: o, manifest: m}
	// The server outlives an interrupt, so that the runs can be recorded as stopped.
	home := local.Home(o.Folder.path(serverFolder))
	s, err := server.Start(context.WithoutCancel(ctx), server.Config{Home: home, Listen: "127.0.0.1:0", DB: o.DB})
	if err != nil {
		return nil, api.Errorf(api.StartFailed, "the trial's server: %v", err).WithFix("Check --db and --out.")
	}
	defer s.Close()
	t.url, t.owner = s.URL, client.New(s.URL, home.Read(local.OwnerTokenFile))

	if err := t.rehearse(ctx); err != nil {
		return nil, err
	}
	if t.fixed, err = o.Folder.fix(m, fixed{m.SHA256(), digests, guide.Version, o.HeldOut}); err != nil {
		return nil, err
	}
	order := m.Order(t.fixed.HeldOut)
	for i, slot := range order {
		record, fresh, err := t.complete(ctx, slot)
		if err != nil {
			return nil, err
		}
		if fresh {
			o.Done(i+1, len(order), record)
		}
	}
	return o.Folder.Report()
}

// rehearse has the server check every plan, so that a wrong one costs no tokens.
func (t *trial) rehearse(ctx context.Context) error {
	everyone := t.manifest.Arms[0]
	everyone.Agents = nil
	for _, a := range t.manifest.Agents {
		everyone.Agents = append(everyone.Agents, a.Name)
	}
	owner, err := t.newSpace(ctx, everyone)
	for _, c := range t.manifest.Cases {
		if err != nil {
			break
		}
		_, err = client.Call(ctx, owner, api.TaskPlan, api.TaskPlanIn{Tasks: c.Tasks, DryRun: true})
		err = manifest.Within("the case "+c.Name, err)
	}
	return err
}

// complete gives a slot a graded record. The record is saved before it is
// graded, so that a grader's failure does not cost the run.
func (t *trial) complete(ctx context.Context, slot manifest.Slot) (record *report.Record, fresh bool, err error) {
	if record, err = t.Folder.record(slot); err != nil || record != nil && record.Grade != nil {
		return record, false, err
	}
	c, arm := t.manifest.Find(slot)
	if err := t.unchanged(c); err != nil {
		return nil, false, err
	}
	dir := t.Folder.run(slot)
	if record == nil {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
			return nil, false, err
		}
		record = &report.Record{Slot: slot}
		if err := t.play(ctx, c, arm, record); err != nil {
			return nil, false, manifest.Within(slot.String(), err)
		}
		// An agent that changed the grader would otherwise grade itself.
		if err := t.unchanged(c); err != nil {
			return nil, false, err
		}
		if err := writeJSON(filepath.Join(dir, recordFile), record); err != nil {
			return nil, false, err
		}
	}
	if err := t.grade(ctx, c, arm, record); err != nil {
		return nil, false, manifest.Within(slot.String(), err)
	}
	return record, true, writeJSON(filepath.Join(dir, recordFile), record)
}

func (t *trial) unchanged(c manifest.Case) error {
	digests, err := t.manifest.Digests(c)
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		if digests[name] != t.fixed.Inputs[name] {
			return t.Folder.changed(name)
		}
	}
	return err
}

func (t *trial) variables(c manifest.Case, more ...string) []string {
	return slices.Concat(t.Env, c.Env, []string{"ROTA_TRIAL_CASE=" + c.Name}, more)
}
