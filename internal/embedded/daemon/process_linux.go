package daemon

import (
	"strconv"
	"syscall"
)

// firstSharedDescriptor follows standard input, output and error.
const firstSharedDescriptor = 3

func signalWhenOrphaned(attr *syscall.SysProcAttr, sig syscall.Signal) { attr.Pdeathsig = sig }

// sharedPath returns the path by which the child opens c.shared[i]. The inherited descriptor lets an unprivileged child
// work under directories that only root can traverse.
func (c command) sharedPath(i int) string {
	return "/proc/self/fd/" + strconv.Itoa(firstSharedDescriptor+i)
}
