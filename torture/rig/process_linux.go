package rig

import "syscall"

// apart keeps Ctrl-C from a child, and ends the child if the harness is killed.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
