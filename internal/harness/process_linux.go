package harness

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

func inspect(pid int) (process, error) {
	dir := "/proc/" + strconv.Itoa(pid)
	stat, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return process{}, err
	}
	// The fields that follow the name, which may itself hold spaces and brackets: see proc_pid_stat(5).
	const state, parent, started = 0, 1, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" {
		return process{}, os.ErrProcessDone
	}
	commandLine, err := os.ReadFile(dir + "/cmdline")
	if err != nil {
		return process{}, err
	}
	p := process{pid: pid, started: fields[started], args: strings.Split(string(commandLine), "\x00")}
	p.parent, err = strconv.Atoi(fields[parent])
	return p, err
}
