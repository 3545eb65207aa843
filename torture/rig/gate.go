package rig

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

// Gate is a listener on loopback whose connections can be cut.
type Gate struct {
	net.Listener
	mu        sync.Mutex
	open      []net.Conn
	shutUntil time.Time
}

func (r *Rig) newGate(ctx context.Context) (*Gate, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", daemon.Port(0).Address())
	if err != nil {
		return nil, err
	}
	gate := &Gate{Listener: listener}
	r.onStop(func() {
		_ = gate.Close()
		gate.Cut(0)
	})
	return gate, nil
}

// Accept hangs up on those who come while the gate is shut.
func (g *Gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil || g.admit(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (g *Gate) admit(conn net.Conn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Now().Before(g.shutUntil) {
		return false
	}
	g.open = append(g.open, conn)
	return true
}

// Cut drops every connection, and each new one for a while.
func (g *Gate) Cut(outage time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, conn := range g.open {
		_ = conn.Close()
	}
	g.open, g.shutUntil = nil, time.Now().Add(outage)
}

// Trap loses replies, each after its request has taken effect.
type Trap chan struct{}

// Spring returns once a reply has been lost.
func (t Trap) Spring(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// catches reports whether the reply at hand is to be lost.
func (t Trap) catches() bool {
	select {
	case <-t:
		return true
	default:
		return false
	}
}
