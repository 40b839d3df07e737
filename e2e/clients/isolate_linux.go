package clients

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// reenter starts the test binary again as the first process of new namespaces. When that
// process ends, the kernel ends all that the tests left behind.
func reenter(visible []string, env []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	here, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	visible = append(visible, filepath.Dir(self), here)
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append([]string{stageVar + "=" + stageInit, visibleVar + "=" + strings.Join(visible, ":")}, env...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS | unix.CLONE_NEWIPC,
		Pdeathsig:  unix.SIGKILL,
	}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot make namespaces: %w", err)
	}
	_ = cmd.Wait() // the exit code tells
	return cmd.ProcessState.ExitCode(), nil
}

// beInit prepares the namespaces, runs the tests as a child, and meanwhile reaps orphans such
// as a stopped rota server, which would otherwise look alive.
func beInit() (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("not in namespaces of its own")
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	if err := errors.Join(raiseLoopback(), hideHost(filepath.SplitList(os.Getenv(visibleVar)))); err != nil {
		return 0, err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), stageVar+"="+stageTests)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if pid == cmd.Process.Pid {
			return status.ExitStatus(), nil
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// hideHost covers the places where the developer's own clients keep settings, sockets and
// credentials with empty folders, and then brings the visible folders back.
func hideHost(visible []string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("keep mounts private: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	handles := map[string]int{}
	for _, dir := range visible {
		handle, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("open %s: %w", dir, err)
		}
		handles[dir] = handle
	}
	for _, dir := range []string{"/tmp", "/run", "/root", "/home", "/etc/claude-code", "/etc/codex", "/etc/gemini-cli"} {
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("hide %s: %w", dir, err)
		}
	}
	for dir, handle := range handles {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := unix.Mount(fmt.Sprint("/proc/self/fd/", handle), dir, "", unix.MS_BIND, ""); err != nil {
			return fmt.Errorf("bring back %s: %w", dir, err)
		}
	}
	return nil
}
