//go:build unix

package headless

import (
	"os/exec"
	"syscall"
)

// guardScript leads the group, and kills it when its input closes. The kernel
// closes that even if this process is killed, which no signal handler would see.
const guardScript = `trap '' TERM INT HUP; echo; read -r _; kill -s KILL 0`

func startConfined(cmd *exec.Cmd, end syscall.Signal) (release func(), err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	release = func() {
		_ = lifeline.Close()
		_ = guard.Wait() // it ends by its own signal
	}
	group := guard.Process.Pid
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, end) }
	if _, err = ready.Read(make([]byte, 1)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		release()
	}
	return release, err
}
