//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"rota/api"
	"rota/internal/cli"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

// The steps are those of docs/operations.md.
func TestABackupUnderLoadRestores(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		s, spare := NewShell(t, db), NewShell(t, db)
		n := startNode(s, db)
		owner := founded(n)
		w := startWriters(t, owner, 10, n)
		w.progress(t, 100)
		before, restored := w.count.Load(), "sqlite"
		if db == restored {
			Must(t, spare.Home.Create())
			s.Run("backup", spare.Home.Path(local.DatabaseFile))
		} else {
			restored = EmptyPostgres(t)
			Must(t, s.Program(PostgresProgram("pg_dump"), "--format=custom", "--file=rota.dump", db).Run())
			Must(t, s.Program(PostgresProgram("pg_restore"), "--single-transaction", "--no-owner", "--dbname", restored, "rota.dump").Run())
		}
		w.progress(t, 10)
		w.audit(t, owner)

		// The copy holds all that was acknowledged before it began, with no gap, and the old tokens work.
		second := startNode(spare, restored)
		heir := patient(owner.Token, second)
		kept := w.stored(t, heir)
		Equal(t, kept >= before, true)
		Equal(t, must(t, heir, api.Search, api.SearchIn{Q: "write"}).Total >= min(before, 100), true)
		Equal(t, must(t, heir, api.TaskAdd, api.NewTask{Title: "After"}).Task.Number, kept+1)
		Equal(t, verifyJournal(second, heir).Key, must(t, owner, api.CheckpointGet, api.None{}).Checkpoint.Key)
	})
}

func TestABackupIsPrivateAndReplacesNothing(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	path := JSON[struct{ File string }](s, "backup").File
	info, err := os.Stat(path)
	Must(t, err)
	Equal(t, info.Mode().Perm(), 0o600)
	s.Fails(cli.ExitRefused, []string{"backup", path}, "exists")
	s.Fails(cli.ExitInvalid, []string{"backup", s.Home.Path(local.DatabaseFile), "--force"}, "live store")
	left, _ := filepath.Glob(s.Home.Path("transfer-*"))
	Equal(t, left, nil)
}

func TestABackupInAJoinedRepositoryDoesNotPassOffTheLocalStore(t *testing.T) {
	t.Parallel()
	n := startNode(NewShell(t, "sqlite"), "sqlite")
	owner, laptop := founded(n), NewShell(t, "sqlite")
	laptop.Run("join", must(t, owner, api.InviteCreate, api.InviteCreateIn{Kind: api.Person}).Link, "guest")
	laptop.Fails(cli.ExitInvalid, []string{"backup"}, n.url(), "rota export", "--local")
	_, started := laptop.Home.Record()
	Equal(t, started, false)
	laptop.Run("backup", "--local")

	// Of several nodes, the first that answers serves it.
	port, err := FreePort()
	Must(t, err)
	laptop.With("ROTA_URL=http://127.0.0.1:"+port+","+n.url(), "ROTA_TOKEN="+owner.Token).Run("backup", "team.db")
}
