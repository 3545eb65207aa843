// Package load owns the clients of a run. They play every saga at once through the public API, with
// duplicates and races, and put each request and its answer on record. They judge no amount.
package load

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/torture/record"
)

// clients is enough to keep the machine busy while some of them wait out a fault.
const clients = 32

// plots are dealt in shuffled rounds, so that a short run has them all.
var plots = []func(*story){
	(*story).batch, (*story).batch, (*story).batch, (*story).batch,
	(*story).conflict, (*story).wallet, (*story).gateway, (*story).cash, (*story).announce, (*story).refunds, (*story).refunds,
	(*story).steps, (*story).bonus, (*story).payout, (*story).warranty, (*story).reverseTopup, (*story).returnSecondCapture,
}

// Target is what the clients work against.
type Target struct {
	Seed    uint64
	Began   time.Time
	URLs    []string
	Tenants []record.Tenant

	Gateway                *sandbox.Gateway
	GatewayURL, WebhookURL string
}

// Load is the clients of one run.
type Load struct {
	Target
	http    *http.Client
	stories int
	playing sync.WaitGroup
	// calm is closed when the faults are over.
	calm chan struct{}

	mu            sync.Mutex
	calls         []*record.Call
	stuck, broken []string
}

// New makes clients that have sent nothing yet.
func New(target Target) *Load {
	return &Load{Target: target, calm: make(chan struct{}), http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4 * clients}}}
}

func (l *Load) newStory(ctx context.Context) *story {
	l.stories++
	s := &story{Load: l, Rand: rand.New(rand.NewPCG(l.Seed, uint64(l.stories))), ctx: ctx, number: l.stories, leave: func() {}}
	s.tenant = &l.Tenants[s.IntN(len(l.Tenants))]
	return s
}

// Play starts stories until there have been enough. Some are then still waiting for Finish.
func (l *Load) Play(ctx context.Context, enough func() bool) {
	places, dealer, round := make(chan struct{}, clients), rand.New(rand.NewPCG(l.Seed, 0)), slices.Clone(plots)
	for dealt := 0; ctx.Err() == nil && !enough(); dealt++ {
		if dealt%len(round) == 0 {
			dealer.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		}
		places <- struct{}{}
		s, plot := l.newStory(ctx), round[dealt%len(round)]
		s.leave = sync.OnceFunc(func() { <-places })
		l.playing.Go(func() {
			defer s.leave()
			plot(s)
		})
	}
}

// Calls returns the record so far.
func (l *Load) Calls() []*record.Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.calls)
}

// Complaints lists what never came to an end, and the answers that were server errors.
func (l *Load) Complaints() (stuck, broken []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stuck, l.broken
}
