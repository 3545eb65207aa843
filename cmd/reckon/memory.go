package main

import "runtime"

// Heap ballast sizes. The live heap is small and a batch allocates heavily, so by default garbage collection would use
// a quarter of the CPU. `up` also hosts the Temporal server's allocations.
const (
	serveBallastBytes = 48 << 20
	upBallastBytes    = 192 << 20
)

// allocateBallast makes garbage collection less frequent until release is called, with an allocation that counts as
// live heap but is never accessed. Unlike GOGC, it adds a fixed amount whatever the live heap size.
func allocateBallast(byteCount int) (release func()) {
	ballast := make([]byte, byteCount)
	return func() { runtime.KeepAlive(ballast) }
}
