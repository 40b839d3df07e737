package harness

import (
	"path/filepath"
	"strconv"
	"strings"
)

// process is a running program, as the operating system describes it.
type process struct {
	pid, parent int
	started     string // in the system's own unit; it tells apart two uses of one pid
	args        []string
}

func (p process) key() string { return strconv.Itoa(p.pid) + "@" + p.started }

func pidOf(key string) int {
	digits, _, _ := strings.Cut(key, "@")
	pid, _ := strconv.Atoi(digits)
	return pid
}

// program is the executable, or the script if that is a JavaScript runtime.
func (p process) program() string {
	if len(p.args) == 0 {
		return ""
	}
	if runtime := filepath.Base(p.args[0]); runtime == "node" || runtime == "bun" {
		for _, arg := range p.args[1:] {
			if !strings.HasPrefix(arg, "-") {
				return arg
			}
		}
	}
	return p.args[0]
}
