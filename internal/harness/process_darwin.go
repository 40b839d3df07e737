package harness

import (
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	p := process{pid: pid, parent: int(info.Eproc.Ppid), started: strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)}
	// The count of arguments, then the executable, the arguments and the environment, with NULs between.
	// Other users' processes keep theirs private, and are no client of ours.
	if raw, err := unix.SysctlRaw("kern.procargs2", pid); err == nil && len(raw) > 4 {
		count := int(binary.NativeEndian.Uint32(raw))
		if words := strings.FieldsFunc(string(raw[4:]), func(r rune) bool { return r == 0 }); len(words) > 0 {
			p.args = words[1:min(1+count, len(words))]
		}
	}
	return p, nil
}
