// Package version tells which build of rota is running.
package version

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/mod/semver"
)

// Build identifies a binary.
type Build struct {
	Version string    `json:"version"`
	Written time.Time `json:"written"` // when its file was
}

// String is the version that the Go toolchain stamped into this binary.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// This is the running binary's build.
func This() Build {
	b := Build{Version: String()}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			b.Written = info.ModTime()
		}
	}
	return b
}

// Newer compares by version, and builds without distinct versions by age.
func (b Build) Newer(than Build) bool {
	if order := semver.Compare(b.Version, than.Version); order != 0 && semver.IsValid(b.Version) && semver.IsValid(than.Version) {
		return order > 0
	}
	return b.Written.After(than.Written)
}
