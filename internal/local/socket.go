package local

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"rota/api"
)

// longestSocketPath fits every system's limit.
const longestSocketPath = 100

// Listen opens the local server's socket. The caller holds the server lock, so
// a socket that is there is stale. remove deletes what closing leaves behind.
func (h Home) Listen() (l net.Listener, remove func(), err error) {
	path, remove := h.Path(socketFile), func() {}
	if len(path) > longestSocketPath {
		parent := os.TempDir()
		if len(parent) > longestSocketPath/2 {
			parent = "/tmp"
		}
		dir, err := os.MkdirTemp(parent, "rota-")
		if err != nil {
			return nil, nil, err
		}
		path, remove = filepath.Join(dir, socketFile), func() { _ = os.Remove(dir) }
	}
	_ = os.Remove(path)
	if l, err = net.Listen("unix", path); err != nil {
		remove()
	}
	return l, remove, err
}

// dial connects to the socket that a record names.
func (h Home) dial(ctx context.Context, r Record) (net.Conn, error) {
	if r.Socket == "" {
		r.Socket = h.Path(socketFile)
	}
	if dir := filepath.Dir(r.Socket); dir != string(h) && runtime.GOOS != "windows" {
		// After a crash, another user could have made a folder of the same name,
		// and would have to open it to us to be sent our token.
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 {
			return nil, fs.ErrNotExist
		}
	}
	return (&net.Dialer{}).DialContext(ctx, "unix", r.Socket)
}

// explain turns a failure to reach or start the local server into a refusal.
func (h Home) explain(err error) error {
	if api.CodeOf(err) != "" {
		return err
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return api.Errorf(api.Blocked, "a sandbox or a file permission keeps this command from the local server: %v", err).
			WithFix("Use rota's MCP tools, which run outside the sandbox. To add them, run `rota setup` in your own terminal.")
	}
	return api.Errorf(api.StartFailed, "the local server cannot start: %v", err).WithFix("Check ROTA_HOME (%s); `rota doctor` helps.", h)
}
