//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"rota/api"
	"rota/internal/cli"
	"rota/internal/local"
	. "rota/internal/rotatest"
	"rota/internal/server"
)

func serverPID(s *Shell) int {
	s.Helper()
	record, found := s.Home.Record()
	Equal(s, found, true)
	return record.PID
}

// killServer ends the shell's own local server as a crash would.
func killServer(s *Shell) {
	s.Helper()
	pid := serverPID(s)
	Must(s, syscall.Kill(pid, syscall.SIGKILL))
	awaitExit(s, pid)
}

func awaitExit(s *Shell, pid int) {
	s.Helper()
	Eventually(s, "the server's exit", func() bool {
		state, _ := s.Program("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

func TestTwentyCommandsOverAStaleLockStartOneServer(t *testing.T) {
	t.Parallel()
	for name, deep := range map[string]string{"short": "", "a very long home": strings.Repeat("a-long-folder-name/", 12)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := NewShell(t, "sqlite")
			s.Home = local.Home(filepath.Join(string(s.Home), deep, "with space?#"))
			s.Env = append(s.Env, "ROTA_HOME="+string(s.Home))
			s.Run("init")
			killServer(s)

			// The dead server's number now belongs to another process.
			bystander := s.Program("sleep", "600")
			Must(t, bystander.Start())
			defer func() { _ = bystander.Process.Kill(); _ = bystander.Wait() }()
			stale, _ := s.Home.Record()
			stale.PID = bystander.Process.Pid
			Must(t, s.Home.Announce(stale))

			var running sync.WaitGroup
			for i := range 20 {
				running.Go(func() {
					if o := s.Try("add", fmt.Sprint("Task ", i)); o.Exit != 0 {
						t.Error(o.Stderr)
					}
				})
			}
			running.Wait()
			Equal(t, JSON[api.StatusOut](s, "status").Tasks.Open, 20)
			Equal(t, strings.Count(s.Home.Read(local.LogFile), "serving"), 2)

			pid := serverPID(s)
			Contains(t, s.Run("stop"), "has stopped")
			awaitExit(s, pid)
			Must(t, s.Home.Announce(stale))
			Contains(t, s.Run("stop"), "No local server")
			exited, _ := syscall.Wait4(bystander.Process.Pid, nil, syscall.WNOHANG, nil)
			Equal(t, exited, 0)
		})
	}
}

func TestTheHomeIsPrivateAndTokensAreNotKeptInTheClear(t *testing.T) {
	t.Parallel()
	s := initialised(t, "sqlite")
	token := JSON[api.NewTokenOut](s.AsOwner(), "agent", "create", "a").Token
	s.Run("stop")
	for name, mode := range map[string]os.FileMode{"": 0o700, local.OwnerTokenFile: 0o600, local.DatabaseFile: 0o600} {
		info, err := os.Stat(s.Home.Path(name))
		Must(t, err)
		Equal(t, info.Mode().Perm(), mode)
	}
	Equal(t, strings.Contains(s.Home.Read(local.DatabaseFile)+s.Home.Read(local.LogFile), token), false)
}

func TestTheServerStartsWhenItsDefaultPortIsTaken(t *testing.T) {
	t.Parallel()
	// If this fails, something else has the port, which serves as well.
	if taken, err := net.Listen("tcp", server.DefaultListen); err == nil {
		defer func() { _ = taken.Close() }()
	}
	s := NewShell(t, "sqlite").With("ROTA_LISTEN=")
	s.Run("init")
	Equal(t, strings.HasSuffix(JSON[api.ServerOut](s, "server", "get").URL, server.DefaultListen), false)
	s.Fails(cli.ExitUnavailable, []string{"serve"}, "already runs", "rota stop")
}

func TestANewerBinaryReplacesAnOlderServer(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	older, lastYear := filepath.Join(t.TempDir(), "rota"), time.Now().AddDate(-1, 0, 0)
	Must(t, s.Program("cp", Binary(t), older).Run())
	Must(t, os.Chtimes(older, lastYear, lastYear))
	Must(t, s.Program(older, "init").Run())
	old := serverPID(s)

	s.Run("add", "Kept")
	awaitExit(s, old)
	current := serverPID(s)
	listed, err := s.Program(older, "task", "list").Output()
	Must(t, err)
	Contains(t, string(listed), "Kept")
	Equal(t, serverPID(s), current)
}

func TestALocalServerKeepsToItsDatabase(t *testing.T) {
	t.Parallel()
	s := initialised(t, EmptyPostgres(t))
	s.Run("stop")
	Equal(t, JSON[api.ServerOut](s.With("ROTA_DB="), "server", "get").Database, "postgres")
	_, err := os.Stat(s.Home.Path(local.DatabaseFile))
	Equal(t, os.IsNotExist(err), true)
}

func TestDoctorChangesNothing(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	Contains(t, s.Run("doctor"), "not running", "rota init")
	_, err := os.Stat(string(s.Home))
	Equal(t, os.IsNotExist(err), true)

	s.Run("init")
	Contains(t, s.Run("doctor"), "ok server:", "ok space: shop")
	Must(t, os.Chmod(s.Home.Path(local.OwnerTokenFile), 0o644))
	o := s.Try("doctor")
	Equal(t, o.Exit, cli.ExitRefused)
	Contains(t, o.Stdout, "other users can read owner.token", "chmod 600")
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	Must(t, s.Home.Create())
	Must(t, s.Home.Write(local.DatabaseFile, strings.Repeat("Not a database. ", 100)))
	s.Fails(cli.ExitUnavailable, []string{"init"}, "START_FAILED", "not a database", local.LogFile)
}

func TestNodesShareAHomeOnlyOnOneDatabase(t *testing.T) {
	t.Parallel()
	s, db := initialised(t, "sqlite"), EmptyPostgres(t)
	s.Fails(cli.ExitUnavailable, []string{"serve", "--db", db}, "already runs", "rota stop")
	s.Run("stop")
	s.Fails(cli.ExitUnavailable, []string{"serve", "--db", strings.Replace(db, "/test", "/absent", 1)}, "does not exist", "createdb")

	founded(startNode(s, db))
	must(t, patient(s.Home.Read(local.OwnerTokenFile), startNode(s, db)), api.TaskAdd, api.NewTask{Title: "Through the second"})
}

func TestTheLogIsJSONLinesWithNoSecret(t *testing.T) {
	t.Parallel()
	n := startNode(NewShell(t, "sqlite"), strings.Replace(Postgres(t), "rota@", "rota:hunter2@", 1))
	founded(n)
	n.signal(syscall.SIGTERM)
	var messages []string
	for line := range strings.Lines(n.log.String()) {
		var entry struct{ Time, Level, Msg string }
		Must(t, json.Unmarshal([]byte(line), &entry))
		Equal(t, strings.Contains(line, "hunter2") || strings.Contains(line, "rota_"), false)
		messages = append(messages, entry.Level+" "+entry.Msg)
	}
	Equal(t, messages, []string{"INFO serving", "INFO stopped"})
}
