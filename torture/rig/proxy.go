package rig

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
)

// proxy opens a gate that leads to an address. With a trap, the address is PostgreSQL's, and replies to commits can be lost.
func (r *Rig) proxy(ctx context.Context, address string, commits Trap) (*Gate, error) {
	gate, err := r.newGate(ctx)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			client, err := gate.Accept()
			if err != nil {
				return
			}
			go relay(context.WithoutCancel(ctx), client, address, commits)
		}
	}()
	return gate, nil
}

func relay(ctx context.Context, client net.Conn, address string, commits Trap) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client) // however it ends, the connection is over
		_ = server.Close()
	}()
	var replies io.Writer = client
	if commits != nil {
		replies = &commitWatcher{client: client, trap: commits}
	}
	_, _ = io.Copy(replies, server)
}

var (
	// A COMMIT travels as a prepared statement, so it is known by its reply: CommandComplete, its length and its tag.
	committed = []byte("C\x00\x00\x00\x0bCOMMIT\x00")
	// Entries and events are written by COPY. Most other commits are a dispatcher's bookkeeping.
	copied = []byte("COPY ")

	errReplyLost = errors.New("the reply is lost")
)

// commitWatcher passes PostgreSQL's replies on. One that is split between two reads escapes it.
type commitWatcher struct {
	client io.Writer
	trap   Trap
	wrote  bool
}

func (w *commitWatcher) Write(replies []byte) (int, error) {
	w.wrote = w.wrote || bytes.Contains(replies, copied)
	if w.wrote && bytes.Contains(replies, committed) {
		if w.wrote = false; w.trap.catches() {
			return 0, errReplyLost
		}
	}
	return w.client.Write(replies)
}
