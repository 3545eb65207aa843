//go:build !linux

package daemon

import "syscall"

// signalWhenOrphaned is a no-op on this platform: an orphan runs until the next start in its directory terminates it.
func signalWhenOrphaned(*syscall.SysProcAttr, syscall.Signal) {}

// sharedPath returns the path by which the child opens c.shared[i].
func (c command) sharedPath(i int) string { return c.shared[i] }
