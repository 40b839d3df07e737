// Package local is the installation on this machine: its home folder, and the
// server that starts by itself.
package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"rota/api"
	"rota/internal/version"
)

// Home is the folder that holds rota's data.
type Home string

// The files in a Home.
const (
	DatabaseFile    = "rota.db"
	DatabaseURLFile = "database.url" // the PostgreSQL that takes the place of DatabaseFile
	OwnerTokenFile  = "owner.token"
	LogFile         = "server.log"
	ServerLockFile  = "server.lock" // held by the server for as long as it lives
	startLockFile   = "start.lock"  // held by the one command that starts or stops it
	recordFile      = "server.json"
	socketFile      = "rota.sock"
)

// FindHome returns ROTA_HOME, or rota's folder in the user's data directory.
func FindHome() (Home, error) {
	if dir := os.Getenv("ROTA_HOME"); dir != "" {
		abs, err := filepath.Abs(dir)
		return Home(abs), err
	}
	data, err := os.Getenv("XDG_DATA_HOME"), error(nil)
	switch {
	case filepath.IsAbs(data):
	case runtime.GOOS == "windows":
		data, err = os.UserCacheDir() // LocalAppData, which does not roam
	case runtime.GOOS == "darwin":
		data, err = os.UserConfigDir()
	default:
		data, err = os.UserHomeDir()
		data = filepath.Join(data, ".local", "share")
	}
	if err != nil {
		return "", api.Errorf(api.Invalid, "rota has no folder for its data: %v", err).WithFix("Set HOME or ROTA_HOME.")
	}
	return Home(filepath.Join(data, "rota")), nil
}

// Path is where a file of the home is.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// Create makes the home if it is not there, for its user alone.
func (h Home) Create() error { return os.MkdirAll(string(h), 0o700) }

// Read returns a small file's trimmed content, or "" if it cannot be read.
func (h Home) Read(name string) string {
	content, _ := os.ReadFile(h.Path(name))
	return strings.TrimSpace(string(content))
}

// Write replaces a file in one step, readable by its user alone.
func (h Home) Write(name, content string) error {
	f, err := os.CreateTemp(string(h), name+".*")
	if err != nil {
		return err
	}
	_, err = f.WriteString(content + "\n")
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), h.Path(name))
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Remove deletes a file, if it is there.
func (h Home) Remove(name string) error {
	if err := os.Remove(h.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Record is what the local server says of itself while it runs. It outlives a
// crash, but not a clean stop.
type Record struct {
	PID    int           `json:"pid"`
	Socket string        `json:"socket"`
	URL    string        `json:"url"`
	Build  version.Build `json:"build"`
	Auto   bool          `json:"auto"` // a command started it, so a newer binary may replace it
}

// Record reads the local server's record.
func (h Home) Record() (r Record, found bool) {
	found = json.Unmarshal([]byte(h.Read(recordFile)), &r) == nil
	return r, found
}

// Announce writes the record.
func (h Home) Announce(r Record) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return h.Write(recordFile, string(content))
}

// Withdraw removes the record.
func (h Home) Withdraw() error { return h.Remove(recordFile) }
