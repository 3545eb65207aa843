// Package product owns the load on Reckon, sent over HTTP as any user's is, and
// what the books must say once that load has been acknowledged.
package product

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
)

// Reckon is one tenant of a running Reckon.
type Reckon struct {
	address string
	key     string
	// idPrefix keeps this run's ids apart from those of earlier runs on the same tenant.
	idPrefix string
	lastID   atomic.Int64
	non2xx   statusCounts
	past     past

	// These are set by prepare, before the first load.
	rates rates
	books *books
}

// Workload measures Reckon for about the given time.
type Workload func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error)

// New sends nothing yet. It takes only a loopback URL, for the load writes
// made-up money that can never be deleted.
func New(baseURL, key string) (*Reckon, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, err
	}
	ip, _ := netip.ParseAddr(base.Hostname())
	if loopback := ip.IsLoopback() || base.Hostname() == "localhost"; base.Scheme != "http" || !loopback {
		return nil, fmt.Errorf("%q is not the loopback URL of a `reckon up`", baseURL)
	}
	return &Reckon{address: base.Host, key: key, idPrefix: "bench-" + strings.ToLower(rand.Text()[:6]) + "-"}, nil
}

// Measure runs the workload, and counts every answer in it that was not a 2xx.
func (r *Reckon) Measure(ctx context.Context, workload Workload, duration time.Duration) (load.Figures, error) {
	if r.books == nil {
		if err := r.prepare(ctx); err != nil {
			return load.Figures{}, fmt.Errorf("prepare the tenant: %w", err)
		}
	}
	figures, err := workload(ctx, r, duration)
	figures.Non2xx = r.non2xx.take()
	return figures, err
}

// TenantID returns the id of the key's tenant.
func (r *Reckon) TenantID(ctx context.Context) (string, error) {
	tenant, err := call[struct {
		TenantID string `json:"tenant_id"`
	}](ctx, r, http.MethodGet, "/tenant", nil)
	return tenant.TenantID, err
}

// Through sends a workload to another process that serves the same tenant.
func Through(address netip.AddrPort, workload Workload) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		defer func(usual string) { r.address = usual }(r.address)
		r.address = address.String()
		return workload(ctx, r, duration)
	}
}

// Counted has a workload's figures count every order that it made, those of the warm-up too.
func Counted(workload Workload) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		before := r.lastID.Load()
		figures, err := workload(ctx, r, duration)
		figures.Count = int(r.lastID.Load() - before)
		return figures, err
	}
}

// client is one user of the API, with a connection and a stream of orders of its own.
type client struct {
	*connection
	reckon *Reckon
	random *mathrand.Rand
	body   []byte
}

func (r *Reckon) newClient(number int) *client {
	seed := mathrand.NewPCG(uint64(r.lastID.Load()), uint64(number))
	return &client{connection: r.connect(), reckon: r, random: mathrand.New(seed)}
}

// loop makes a workload of one operation, which each of the plan's clients repeats.
func loop(plan load.Plan, operation func(context.Context, *client) error) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		clients := make([]*client, plan.Clients)
		for i := range clients {
			clients[i] = r.newClient(i)
			defer clients[i].close()
		}
		timed := plan
		timed.Duration, timed.CatchUp = duration, func(ctx context.Context) (err error) {
			if plan.CatchUp != nil {
				err = plan.CatchUp(ctx)
			}
			return cmp.Or(err, r.consumersCaughtUp(ctx))
		}
		return timed.Run(ctx, func(ctx context.Context, i int) error { return operation(ctx, clients[i]) })
	}
}
