package rotatest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// OnASmallDisk is the start of a command line that runs the rest, not as root,
// with a small file system at dir which no other process sees.
func OnASmallDisk(t testing.TB, dir string) []string {
	t.Helper()
	const mount = `mkdir -p "$0" && mount -t tmpfs -o size=96m,mode=700 none "$0" && exec unshare --map-user=nobody "$@"`
	command := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", mount, dir}
	if out, err := exec.Command(command[0], append(command[1:], "true")...).CombinedOutput(); err != nil {
		Skip(t, "cannot mount a small file system: %v %s", err, out)
	}
	return command
}

// SeenBy is the way to a path as another process sees it.
func SeenBy(process *os.Process, path string) string {
	return fmt.Sprintf("/proc/%d/root%s", process.Pid, path)
}

// FillDisk takes all the room of the small disk at dir, until free is called.
func FillDisk(t testing.TB, dir string) (free func()) {
	t.Helper()
	ballast := filepath.Join(dir, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 96<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	return func() { Must(t, os.Remove(ballast)) }
}
