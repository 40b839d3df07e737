package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"rota/api"
	"rota/client"
)

const (
	startTimeout = time.Minute
	lockPoll     = 10 * time.Millisecond
	longestLog   = 8 << 20
)

// Ready is what a server that was started by a command writes to its standard
// output, in place of the reason why it could not start.
const Ready = "ready\n"

// EnsureServer starts the local server unless a current one runs. However many
// commands race, one starts it and the others wait.
func (h Home) EnsureServer(ctx context.Context) error {
	// Under a sandbox that forbids sockets, stop before anything is created.
	if conn, err := h.dial(ctx, Record{}); err == nil {
		_ = conn.Close()
	} else if errors.Is(err, fs.ErrPermission) {
		return h.explain(err)
	}
	return h.exclusively(ctx, func(ctx context.Context) error {
		record, running, err := h.settled(ctx)
		if err != nil || running && !outdated(record) {
			return err
		}
		if running {
			if err := h.stop(ctx); err != nil {
				return err
			}
		}
		return h.spawn(ctx)
	})
}

// Stop ends the local server, and reports whether one was running. It signals
// no process: it asks the server over its socket and waits for its lock.
func (h Home) Stop(ctx context.Context) (wasRunning bool, err error) {
	if _, err := os.Stat(h.Path(ServerLockFile)); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	err = h.exclusively(ctx, func(ctx context.Context) (err error) {
		if _, wasRunning, err = h.settled(ctx); err != nil {
			return err
		}
		if !wasRunning {
			return h.Withdraw()
		}
		return h.stop(ctx)
	})
	return wasRunning, err
}

func (h Home) exclusively(ctx context.Context, fn func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(h.Path(startLockFile))
	err := h.Create()
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err == nil {
		err = errors.Join(fn(ctx), lock.Close())
	}
	if err != nil {
		return h.explain(err)
	}
	return nil
}

// settled waits until a server either answers or is not there: one that holds
// the lock without answering is starting or stopping.
func (h Home) settled(ctx context.Context) (Record, bool, error) {
	lock := flock.New(h.Path(ServerLockFile))
	for {
		if record, running := h.Running(ctx); running {
			return record, true, nil
		}
		if free, err := lock.TryLock(); free || err != nil {
			return Record{}, false, errors.Join(err, lock.Close())
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return Record{}, false, errors.New("another server holds its lock and does not answer")
		}
	}
}

// AwaitServer returns once a server that is starting answers, or has failed.
func (h Home) AwaitServer(ctx context.Context) error {
	_, _, err := h.settled(ctx)
	return err
}

func (h Home) stop(ctx context.Context) error {
	owner := &client.Client{Credentials: api.Credentials{Token: h.Read(OwnerTokenFile)}, Transport: h.Transport(NeverStart)}
	if _, err := client.Call(ctx, owner, api.ServerStop, api.None{}); err != nil && api.CodeOf(err) != api.Unavailable {
		return err
	}
	lock := flock.New(h.Path(ServerLockFile))
	_, err := lock.TryLockContext(ctx, lockPoll)
	return errors.Join(err, lock.Close())
}

func (h Home) spawn(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if info, err := os.Stat(h.Path(LogFile)); err == nil && info.Size() > longestLog {
		_ = os.Rename(h.Path(LogFile), h.Path(LogFile+".old"))
	}
	log, err := os.OpenFile(h.Path(LogFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(self, "serve", "--auto")
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.SysProcAttr = string(h), append(serverEnvironment(), "ROTA_HOME="+string(h)), log, detached()
	report, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = report.Close() })()
	said, _ := io.ReadAll(report)
	go func() { _ = cmd.Wait() }() // a long-lived bridge must not collect zombies
	if string(said) != Ready {
		return fmt.Errorf("%s (its log is %s)", strings.TrimSpace(string(said)), h.Path(LogFile))
	}
	return nil
}

// serverEnvironment leaves out the first caller's identity and keys, which the
// server outlives and has no use for.
func serverEnvironment() []string {
	kept := []string{
		"PATH", "HOME", "USER", "USERNAME", "TMPDIR", "TEMP", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR", "GOCOVERDIR", "GORACE",
		"ROTA_DB", "ROTA_LISTEN", "ROTA_RATE_LIMIT", "ROTA_PUBLIC_URL", "ROTA_WEBHOOK_ALLOW",
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.Contains(kept, name) && !strings.HasPrefix(name, "PG")
	})
}
