package rotatest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"rota/internal/store"
)

var errNoPostgres = errors.New("PostgreSQL's initdb is not installed")

// cluster is one PostgreSQL for the whole test binary.
var cluster struct {
	start     sync.Once
	url       string // without a database's name
	err       error
	databases atomic.Int64
	lifeline  io.Closer // closes when this process ends, which ends the server
}

// Postgres returns the URL of a new database that has rota's schema.
func Postgres(t testing.TB) string { return newDatabase(t, "migrated") }

// EmptyPostgres returns the URL of a new database with nothing in it.
func EmptyPostgres(t testing.TB) string { return newDatabase(t, "template0") }

func newDatabase(t testing.TB, template string) string {
	t.Helper()
	cluster.start.Do(func() { cluster.err = startCluster() })
	if errors.Is(cluster.err, errNoPostgres) {
		Skip(t, "%v", cluster.err)
	}
	Must(t, cluster.err)
	name := fmt.Sprint("test", cluster.databases.Add(1))
	Must(t, administer("CREATE DATABASE "+name+" TEMPLATE "+template))
	t.Cleanup(func() { Must(t, administer("DROP DATABASE "+name+" WITH (FORCE)")) })
	return cluster.url + name + "?sslmode=disable"
}

func administer(sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, cluster.url+"postgres?sslmode=disable")
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

// PostgresBin is the folder of the installed PostgreSQL's programs, or "".
func PostgresBin() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps them off PATH
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	for _, path := range slices.Backward(found) {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(real)
		}
	}
	return ""
}

const runCluster = `
	"$1/initdb" -D "$2/data" -U rota -A trust -E UTF8 --locale=C --no-sync >"$2/log" 2>&1 || exit
	"$1/postgres" -D "$2/data" -h 127.0.0.1 -p "$3" -k "" -F -N 300 >>"$2/log" 2>&1 </dev/null &
	read _; kill -QUIT $!; wait; rm -rf "$2"`

func startCluster() error {
	bin := PostgresBin()
	if bin == "" {
		return errNoPostgres
	}
	dir, err := os.MkdirTemp("", "rota-postgres-")
	if err != nil {
		return err
	}
	port, err := FreePort()
	if err != nil {
		return err
	}
	command := []string{"sh", "-c", runCluster, "sh", bin, dir, port}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		if err := os.Chown(dir, uid, -1); err != nil {
			return err
		}
		command = append([]string{"setpriv", "--reuid", nobody.Uid, "--regid", nobody.Gid, "--clear-groups"}, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if cluster.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	cluster.url = "postgres://rota@127.0.0.1:" + port + "/"
	for deadline := time.Now().Add(2 * time.Minute); administer("CREATE DATABASE migrated") != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			return fmt.Errorf("PostgreSQL did not start:\n%s", log)
		}
	}
	s, err := store.Open(context.Background(), cluster.url+"migrated?sslmode=disable", nil)
	if err == nil {
		s.Close()
	}
	return err
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port), l.Close()
}
