package export_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"rota/api"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

var keep = flag.String("keep", "", "write a store and an export of this version to this new folder of testdata")

func unzipped(t *testing.T, path string) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	Must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	Must(t, err)
	content, err := io.ReadAll(r)
	Must(t, err)
	return content
}

func keepFixtures(t *testing.T, dir string) {
	team := NewTeam(t, "sqlite")
	team.Fill()
	export := team.Owner.Export()
	team.Server.Close()
	store, err := os.ReadFile(team.Config.Home.Path(local.DatabaseFile))
	Must(t, errors.Join(err, os.MkdirAll(dir, 0o755)))
	for name, content := range map[string][]byte{"rota.db.gz": store, "export.jsonl.gz": export} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(content)
		Must(t, errors.Join(err, w.Close()))
		Must(t, os.WriteFile(filepath.Join(dir, name), packed.Bytes(), 0o644))
	}
}

// holdsItAll reads what Fill wrote, and goes on working.
func holdsItAll(t *testing.T, team *Team, space string) {
	t.Helper()
	deputy, checker := as(team, "deputy", space), as(team, "deputy", space)
	checker.As = "checker"
	first := Do(deputy, api.TaskGet, api.TaskGetIn{Task: 1, History: true}).Task
	Equal(t, []any{first.State, first.Review, len(first.History)}, []any{api.TaskAccepted, api.ReviewIndependent, 4})
	Contains(t, first.Result.Text, "Fixed", "שלום")
	Equal(t, deputy.Task(2).Revision, 2)
	Equal(t, deputy.Task(3).State, api.TaskDeleted)
	for operation, in := range map[string]map[string]any{
		"search": {"q": Canary}, "post.list": {"direct": true}, "ask.list": {}, "doc.get": {"name": "main"}, "gate.list": {}, "grant.list": {}, "contact.list": {},
	} {
		answer, err := deputy.Raw(operation, in)
		Must(t, err)
		Contains(t, answer, Canary)
	}
	Equal(t, len(checker.Told()) > 0, true)
	Equal(t, checker.Add("Added by a later version"), 4)
	_, err := restore(NewTeam(t, "sqlite").Owner, deputy.Export(), "name", "again")
	Must(t, err)
}

// A folder of testdata/formats is never rewritten: it stands for what users have stored.
func TestWhatEarlierVersionsWroteOpensWhole(t *testing.T) {
	if *keep != "" {
		keepFixtures(t, filepath.Join("testdata", "formats", *keep))
	}
	formats, err := filepath.Glob("testdata/formats/*")
	Must(t, err)
	Equal(t, len(formats) > 0, true)
	for _, dir := range formats {
		t.Run(filepath.Base(dir)+"/store", func(t *testing.T) {
			team := NewTeam(t, "sqlite")
			team.Server.Close()
			Must(t, os.WriteFile(team.Config.Home.Path(local.DatabaseFile), unzipped(t, filepath.Join(dir, "rota.db.gz")), 0o600))
			team.Start()
			team.Owner = team.WithToken(team.Config.Home.Read(local.OwnerTokenFile))
			holdsItAll(t, team, SpaceName)
		})
		t.Run(filepath.Base(dir)+"/export", func(t *testing.T) {
			EachDatabase(t, func(t *testing.T, db string) {
				team := NewTeam(t, db)
				_, err := restore(team.Owner, unzipped(t, filepath.Join(dir, "export.jsonl.gz")), "name", "restored")
				Must(t, err)
				holdsItAll(t, team, "restored")
			})
		})
	}
}
