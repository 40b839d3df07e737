package local

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the server out of its starter's console and process group.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
