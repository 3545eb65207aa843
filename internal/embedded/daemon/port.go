package daemon

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Loopback is the only address that embedded servers listen on.
const Loopback = "127.0.0.1"

// Ports are allocated below the ephemeral range, because an outgoing connection could otherwise take a server's port
// while that server restarts.
const (
	minPort         = 10000
	maxPort         = 32767
	maxPortAttempts = 100
)

// reservedPorts maps each port that this process has allocated to the file that stores it. Such a port appears free
// until its server listens.
var reservedPorts sync.Map

// Port is a TCP port on Loopback.
type Port int

func (p Port) String() string { return strconv.Itoa(int(p)) }

// Address returns the port as host:port.
func (p Port) Address() string { return net.JoinHostPort(Loopback, p.String()) }

// CheckFree returns an error if a server could not listen on p.
func (p Port) CheckFree(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.Address())
	if err != nil {
		return err
	}
	return listener.Close()
}

// ReservePort returns the port stored in file if it is still free. Otherwise it allocates a free port and stores it in file.
func ReservePort(ctx context.Context, file string) (Port, error) {
	tryReserve := func(p Port) bool {
		if p.CheckFree(ctx) != nil {
			return false
		}
		owner, _ := reservedPorts.LoadOrStore(p, file)
		return owner == file
	}
	if previous, ok := readNumber(file); ok && tryReserve(Port(previous)) {
		return Port(previous), nil
	}
	for range maxPortAttempts {
		if n := minPort + rand.IntN(maxPort-minPort+1); tryReserve(Port(n)) {
			return Port(n), writeNumber(file, n)
		}
	}
	return 0, fmt.Errorf("no free port on %s from %d to %d", Loopback, minPort, maxPort)
}
