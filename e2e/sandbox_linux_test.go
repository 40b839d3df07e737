package e2e

import (
	"os"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"rota/internal/cli"
	. "rota/internal/rotatest"
)

// withoutSockets runs rota under a filter that refuses connect, as an agent
// client's sandbox does.
func withoutSockets(s *Shell, args ...string) Outcome {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_CONNECT, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	outcome := make(chan Outcome)
	go func() {
		runtime.LockOSThread() // never unlocked, so the filtered thread ends with this goroutine
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if err == nil {
			program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
			if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
				err = errno
			}
		}
		if err != nil {
			outcome <- Outcome{Stderr: "no filter: " + err.Error()}
			return
		}
		outcome <- s.Try(args...)
	}()
	return <-outcome
}

func TestACommandInASandboxSaysSoAndMakesNoStore(t *testing.T) {
	t.Parallel()
	s := NewShell(t, "sqlite")
	blocked := func() {
		o := withoutSockets(s, "status")
		Contains(t, o.Stderr, "BLOCKED", "sandbox", "rota setup")
		Equal(t, o.Exit, cli.ExitUnavailable)
	}
	blocked()
	_, err := os.Stat(string(s.Home))
	Equal(t, os.IsNotExist(err), true)

	s.Run("init")
	pid := serverPID(s)
	blocked()
	Equal(t, serverPID(s), pid)
}
