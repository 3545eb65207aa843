//go:build !linux

package rig

import "syscall"

// apart keeps Ctrl-C from a child.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
