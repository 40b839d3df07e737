package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"rota/api"
	"rota/internal/local"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

// Folder holds a trial's records and report.
type Folder string

// What a Folder holds.
const (
	PageFile     = "report.html"
	reportFile   = "report.json"
	manifestFile = "manifest.toml"
	fixedFile    = "trial.json"
	lockFile     = "trial.lock"
	serverFolder = "server"
	runsFolder   = "runs"
	// In each run's folder.
	recordFile    = "record.json"
	mergedFolder  = "merged"
	membersFolder = "members"
	logsFolder    = "logs"
)

// fixed is what may not change once a run has been made.
type fixed struct {
	Manifest string            `json:"manifest_sha256"`
	Inputs   map[string]string `json:"inputs_sha256"`
	Guide    int               `json:"guide_version"` // of the words that rota itself gives agents
	HeldOut  bool              `json:"held_out"`      // those cases have been opened, which cannot be undone
}

func (f Folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f Folder) run(s manifest.Slot) string { return f.path(runsFolder, s.String()) }

// create makes the folder, and refuses one that holds other files than a trial's.
func (f Folder) create() error {
	if entries, _ := os.ReadDir(string(f)); len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockFile }) {
		return api.Errorf(api.Exists, "%s holds files that are not a trial's", f).WithFix("Choose a new folder with --out.")
	}
	if err := os.MkdirAll(f.path(serverFolder), 0o700); err != nil {
		return api.Errorf(api.Invalid, "%v", err).WithFix("Choose a folder that you can write to with --out.")
	}
	return write(f.path(serverFolder, ".gitignore"), []byte("*")) // it holds a token
}

// fix records a new trial, or holds a resumed one to what was recorded.
func (f Folder) fix(m *manifest.Manifest, now fixed) (fixed, error) {
	if f.hasRecords() {
		var before fixed
		if err := readJSON(f.path(fixedFile), &before); err != nil {
			return now, err
		}
		if before.Manifest != now.Manifest {
			return now, f.changed("the manifest")
		}
		if before.Guide != now.Guide {
			return now, f.changed("rota's guide for agents")
		}
		for _, name := range slices.Sorted(maps.Keys(now.Inputs)) {
			if before.Inputs[name] != now.Inputs[name] {
				return now, f.changed(name)
			}
		}
		now.HeldOut = now.HeldOut || before.HeldOut
	}
	return now, errors.Join(os.WriteFile(f.path(manifestFile), m.Source(), 0o600), writeJSON(f.path(fixedFile), now))
}

func (f Folder) hasRecords() bool {
	records, _ := fs.Glob(os.DirFS(string(f)), path.Join(runsFolder, "*", recordFile))
	return len(records) > 0
}

func (f Folder) changed(what string) error {
	return api.Errorf(api.Invalid, "%s has changed since the trial in %s began", what, f).
		WithFix("Restore it in order to resume, or start a new trial with --out.")
}

// record returns nil for a run that has not been made.
func (f Folder) record(s manifest.Slot) (*report.Record, error) {
	var r *report.Record
	if err := readJSON(filepath.Join(f.run(s), recordFile), &r); !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	return nil, nil
}

// Report compares the runs that have been graded, and writes the report's files.
func (f Folder) Report() (*report.Report, error) {
	var was fixed
	if err := readJSON(f.path(fixedFile), &was); err != nil {
		return nil, api.Errorf(api.NotFound, "there is no trial in %s: %v", f, err).WithFix("Name the folder that rota trial run wrote.")
	}
	m, err := manifest.Parse(f.path(manifestFile))
	if err != nil {
		return nil, err
	}
	if m.SHA256() != was.Manifest {
		return nil, f.changed(manifestFile)
	}
	order := m.Order(was.HeldOut)
	var records []report.Record
	for _, slot := range order {
		record, err := f.record(slot)
		if err != nil {
			return nil, err
		}
		if record != nil && record.Grade != nil {
			records = append(records, *record)
		}
	}
	r := report.Build(m, len(order), records)
	var page bytes.Buffer
	if err := r.HTML(&page); err != nil {
		return nil, err
	}
	return r, errors.Join(write(f.path(PageFile), page.Bytes()), writeJSON(f.path(reportFile), r))
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return write(path, content)
}

// write replaces a file in one step, so that an interrupt leaves none half written.
func write(path string, content []byte) error {
	return local.Home(filepath.Dir(path)).Write(filepath.Base(path), string(content))
}
