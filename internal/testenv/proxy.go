package testenv

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// TCPProxy is a loopback proxy with which a test simulates an outage, without affecting other tests that share the service.
type TCPProxy struct {
	listener       net.Listener
	mu             sync.Mutex
	isDisconnected bool
	connections    []net.Conn
}

// NewTCPProxy forwards connections to target until the test ends.
func NewTCPProxy(t testing.TB, target string) *TCPProxy {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	proxy := &TCPProxy{listener: listener}
	t.Cleanup(func() {
		_ = listener.Close()
		proxy.Disconnect()
	})
	go func() {
		for {
			downstream, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := new(net.Dialer).Dial("tcp", target)
			if err != nil {
				_ = downstream.Close()
				continue
			}
			proxy.forwardConnection(downstream, upstream)
		}
	}()
	return proxy
}

func (p *TCPProxy) forwardConnection(downstream, upstream net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.connections = append(p.connections, downstream, upstream)
	if p.isDisconnected {
		p.closeAll()
		return
	}
	for _, pair := range [][2]net.Conn{{downstream, upstream}, {upstream, downstream}} {
		go func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = pair[0].Close()
		}()
	}
}

// Address returns the proxy's listen address.
func (p *TCPProxy) Address() string { return p.listener.Addr().String() }

// Disconnect closes every open connection, and each new one until Reconnect.
func (p *TCPProxy) Disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isDisconnected = true
	p.closeAll()
}

// Reconnect resumes forwarding new connections.
func (p *TCPProxy) Reconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isDisconnected = false
}

func (p *TCPProxy) closeAll() {
	for _, conn := range p.connections {
		_ = conn.Close()
	}
	p.connections = nil
}
