// Package sandbox is a fake payment gateway for the demo and for tests. It records the refunds that it executed,
// against which Reckon's ledger can be checked.
package sandbox

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/reckon-ledger/reckon/internal/gateway"
)

const maxBodyBytes = 4 << 10

// Behavior selects how the gateway handles a refund that it has not yet decided.
type Behavior int

// The behaviours.
const (
	// Succeed executes the refund and responds with "succeeded".
	Succeed Behavior = iota
	// Decline executes no refund and responds with "failed".
	Decline
	// Stall blocks the request, undecided, until the behaviour changes or the client disconnects.
	Stall
	// DropResponse executes the refund and closes the connection. A retry gets "succeeded".
	DropResponse
)

// Gateway responds to POST with a refund's outcome, and to GET with the executed refunds. It keeps its state in memory
// and verifies no signature.
type Gateway struct {
	mu            sync.Mutex
	behaviors     map[string]Behavior // by refund ID
	changed       chan struct{}       // closed and replaced to wake stalled requests
	requestCounts map[string]int      // by refund ID
	decisions     map[string]decision // by idempotency key
	refunds       []gateway.RefundRequest
}

type decision struct {
	refund  gateway.RefundRequest
	outcome gateway.Outcome
}

// New returns a gateway whose default behaviour is Succeed.
func New() *Gateway {
	return &Gateway{
		behaviors:     map[string]Behavior{},
		changed:       make(chan struct{}),
		requestCounts: map[string]int{},
		decisions:     map[string]decision{},
	}
}

// SetBehavior sets the behaviour for refundID, including for stalled requests. It doesn't change an existing decision.
func (g *Gateway) SetBehavior(refundID string, behavior Behavior) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.behaviors[refundID] = behavior
	close(g.changed)
	g.changed = make(chan struct{})
}

// ListRefunds returns the executed refunds, oldest first.
func (g *Gateway) ListRefunds() []gateway.RefundRequest {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.refunds)
}

// CountRequests returns the number of requests received for refundID.
func (g *Gateway) CountRequests(refundID string) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.requestCounts[refundID]
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet:
		writeJSON(w, g.ListRefunds())
	case http.MethodPost:
		g.serveRefund(w, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "use GET or POST", http.StatusMethodNotAllowed)
	}
}

func (g *Gateway) serveRefund(w http.ResponseWriter, r *http.Request) {
	var refund gateway.RefundRequest
	key := r.Header.Get("Idempotency-Key")
	err := json.UnmarshalRead(io.LimitReader(r.Body, maxBodyBytes), &refund)
	if err != nil || key == "" || refund.RefundID == "" || refund.GatewayRef == "" || refund.AmountMinor <= 0 || refund.Currency == "" {
		http.Error(w, "send an Idempotency-Key and {refund_id, gateway_ref, amount_minor, currency}", http.StatusBadRequest)
		return
	}
	decided, shouldRespond := g.decideRefund(r.Context(), key, refund)
	switch {
	case !shouldRespond:
		panic(http.ErrAbortHandler) // makes net/http close the connection
	case decided.refund != refund:
		http.Error(w, "this Idempotency-Key was used for another refund", http.StatusUnprocessableEntity)
	default:
		writeJSON(w, gateway.RefundResponse{Outcome: decided.outcome})
	}
}

// decideRefund decides the outcome for key once, and reports whether this request gets a response.
func (g *Gateway) decideRefund(ctx context.Context, key string, refund gateway.RefundRequest) (decided decision, shouldRespond bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.requestCounts[refund.RefundID]++
	for ctx.Err() == nil {
		if earlier, ok := g.decisions[key]; ok {
			return earlier, true
		}
		switch behavior := g.behaviors[refund.RefundID]; behavior {
		case Stall:
			g.waitForChange(ctx)
		case Decline:
			g.decisions[key] = decision{refund, gateway.Failed}
			return g.decisions[key], true
		case Succeed, DropResponse:
			g.decisions[key] = decision{refund, gateway.Succeeded}
			g.refunds = append(g.refunds, refund)
			return g.decisions[key], behavior == Succeed
		}
	}
	return decision{}, false
}

// waitForChange releases g.mu while it waits.
func (g *Gateway) waitForChange(ctx context.Context) {
	changed := g.changed
	g.mu.Unlock()
	defer g.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
}

func writeJSON[T gateway.RefundResponse | []gateway.RefundRequest](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body) // fails only if the client has disconnected
}
