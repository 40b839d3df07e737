//go:build unix

package local

import "syscall"

// detached keeps the server out of its starter's terminal and process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
