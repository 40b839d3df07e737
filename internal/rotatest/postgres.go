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

// shared is one PostgreSQL for the whole test binary. It does not sync.
var shared = sync.OnceValues(func() (*Cluster, error) {
	c, err := StartCluster("-F")
	if err == nil {
		err = c.Exec("CREATE DATABASE migrated")
	}
	if err != nil {
		return nil, err
	}
	s, err := store.Open(context.Background(), c.URL("migrated"), nil)
	if err == nil {
		s.Close()
	}
	return c, err
})

var databases atomic.Int64

// Postgres returns the URL of a new database that has rota's schema.
func Postgres(t testing.TB) string { return newDatabase(t, "migrated") }

// EmptyPostgres returns the URL of a new database with nothing in it.
func EmptyPostgres(t testing.TB) string { return newDatabase(t, "template0") }

func newDatabase(t testing.TB, template string) string {
	t.Helper()
	c, err := shared()
	SkipWithoutPostgres(t, err)
	name := fmt.Sprint("test", databases.Add(1))
	Must(t, c.Exec("CREATE DATABASE "+name+" TEMPLATE "+template))
	t.Cleanup(func() { Must(t, c.Exec("DROP DATABASE "+name+" WITH (FORCE)")) })
	return c.URL(name)
}

// SkipWithoutPostgres takes the error of StartCluster.
func SkipWithoutPostgres(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNoPostgres) {
		Skip(t, "%v", err)
	}
	Must(t, err)
}

// Cluster is a PostgreSQL on loopback, which ends with this process at the latest.
type Cluster struct {
	dir, port string
	script    *exec.Cmd
	commands  io.WriteCloser
}

// The script restarts the server for each line that it reads, and removes it
// when its input closes.
const runCluster = `
	"$1/initdb" -D "$2/data/pg" -X "$2/wal/pg" -U rota -A trust -E UTF8 --locale=C --no-sync >"$2/log" 2>&1 || exit
	while :; do
		"$1/postgres" -D "$2/data/pg" -h 127.0.0.1 -p "$3" -k "" -N 300 $4 >>"$2/log" 2>&1 </dev/null &
		read _; ended=$?; kill -QUIT $!; wait
		[ $ended = 0 ] || break
	done
	rm -rf "$2"`

// StartCluster starts a new PostgreSQL from the installed programs.
func StartCluster(flags string) (*Cluster, error) {
	if postgresBin() == "" {
		return nil, errNoPostgres
	}
	dir, err := os.MkdirTemp("", "rota-postgres-")
	if err != nil {
		return nil, err
	}
	if os.Geteuid() != 0 {
		return startCluster(dir, flags)
	}
	nobody, err := user.Lookup("nobody") // PostgreSQL refuses to run as root
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	if err := os.Chown(dir, uid, -1); err != nil {
		return nil, err
	}
	return startCluster(dir, flags, "setpriv", "--reuid", nobody.Uid, "--regid", nobody.Gid, "--clear-groups")
}

// ClusterWithASmallDisk starts a PostgreSQL whose "data" or "wal" is on a disk for FillDisk.
func ClusterWithASmallDisk(t testing.TB, part string) (c *Cluster, disk string) {
	t.Helper()
	if postgresBin() == "" {
		Skip(t, "%v", errNoPostgres)
	}
	dir := t.TempDir()
	disk = filepath.Join(dir, part)
	c, err := startCluster(dir, "-F", OnASmallDisk(t, disk)...)
	Must(t, err)
	t.Cleanup(c.Stop)
	return c, SeenBy(c.script.Process, disk)
}

func startCluster(dir, flags string, under ...string) (c *Cluster, err error) {
	c = &Cluster{dir: dir}
	if c.port, err = FreePort(); err != nil {
		return nil, err
	}
	command := slices.Concat(under, []string{"sh", "-c", runCluster, "sh", postgresBin(), dir, c.port, flags})
	c.script = exec.Command(command[0], command[1:]...)
	c.script.Dir = c.dir
	if c.commands, err = c.script.StdinPipe(); err != nil {
		return nil, err
	}
	if err := c.script.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(2 * time.Minute); c.Exec("SELECT 1") != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(c.dir, "log"))
			return nil, fmt.Errorf("PostgreSQL did not start:\n%s", log)
		}
	}
	return c, nil
}

// URL is the address of one of the cluster's databases.
func (c *Cluster) URL(database string) string {
	return "postgres://rota@127.0.0.1:" + c.port + "/" + database + "?sslmode=disable"
}

// Exec runs a statement in the database postgres.
func (c *Cluster) Exec(sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.URL("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

// Crash has the server end with no checkpoint, and start again.
func (c *Cluster) Crash() error {
	_, err := io.WriteString(c.commands, "\n")
	return err
}

// Stop ends the server and removes its files.
func (c *Cluster) Stop() {
	_ = c.commands.Close()
	_ = c.script.Wait()
}

// PostgresProgram is the path of one of the installed PostgreSQL's programs.
func PostgresProgram(name string) string { return filepath.Join(postgresBin(), name) }

func postgresBin() string {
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

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port), l.Close()
}
