// Package faults owns what goes wrong during a run, and when.
package faults

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/torture/rig"
)

const (
	// atOnce lets faults meet each other, and recovery from each other.
	atOnce = 3
	// patience is how long a fault may take to strike, and its victim to come back.
	patience = 2 * time.Minute
	// pastLease outlasts a dispatcher's lease and a workflow task's timeout, so that the replica wakes to find its work taken over.
	pastLease = 12 * time.Second
)

// strike returns once its fault has really happened.
type strike func(context.Context, *rand.Rand) error

type kind struct {
	name string
	// share is how many there are in 200 faults. A shorter run does without those whose share is 1.
	share  int
	strike strike
}

func kinds(r *rig.Rig) []kind {
	first, second := r.Replicas[0], r.Replicas[1]
	return []kind{
		{"kill -9 PostgreSQL", 4, kill(r.Postgres)},
		{"kill -9 Temporal", 4, kill(r.Temporal)},
		{"kill -9 a replica", 8, kill(first, second)},
		{"kill -9 Redis", 5, kill(r.Redis)},
		{"pause PostgreSQL", 5, pause(r.Postgres)},
		{"pause Temporal", 5, pause(r.Temporal)},
		{"pause a replica", 8, pause(first, second)},
		{"pause a replica past its lease", 1, func(ctx context.Context, _ *rand.Rand) error { return first.Pause(ctx, pastLease) }},
		{"pause Redis", 5, pause(r.Redis)},
		{"cut off PostgreSQL", 8, cut(r.PostgresGate)},
		{"cut off Temporal", 6, cut(r.TemporalGate)},
		{"cut off Redis", 5, cut(r.RedisGate)},
		{"cut off the gateway", 6, cut(r.GatewayGate)},
		{"cut off the webhook", 6, cut(r.WebhookGate)},
		{"cut off Kafka", 6, cut(r.KafkaGate)},
		{"lose a commit's reply", 36, lose(r.CommitReplies)},
		{"lose a gateway's reply", 10, lose(r.GatewayReplies)},
		{"lose a webhook's reply", 6, lose(r.WebhookReplies)},
		{"empty Redis", 6, func(ctx context.Context, _ *rand.Rand) error { return r.EmptyRedis(ctx) }},
		{"cancel a workflow", 18, upset(r.Ops, running, cancelRun)},
		{"terminate a workflow", 18, upset(r.Ops, running, terminateRun)},
		{"reset a workflow", 24, upset(r.Ops, ofReckon, resetRun)},
	}
}

func brief(random *rand.Rand) time.Duration {
	return time.Duration(100+random.IntN(700)) * time.Millisecond
}

func kill(victims ...rig.Victim) strike {
	return func(ctx context.Context, random *rand.Rand) error {
		return victims[random.IntN(len(victims))].Kill(ctx)
	}
}

func pause(victims ...rig.Victim) strike {
	return func(ctx context.Context, random *rand.Rand) error {
		return victims[random.IntN(len(victims))].Pause(ctx, brief(random))
	}
}

func cut(gate *rig.Gate) strike {
	return func(_ context.Context, random *rand.Rand) error {
		gate.Cut(brief(random))
		return nil
	}
}

func lose(replies rig.Trap) strike {
	return func(ctx context.Context, _ *rand.Rand) error { return replies.Spring(ctx) }
}

// deal returns so many faults, in the seed's order: one of each kind, and then the rest of the shares, round after round.
func deal(all []kind, count int, random *rand.Rand) []kind {
	var deck []kind
	for len(deck) < count {
		var firsts, others, rare []kind
		for _, k := range all {
			if k.share == 1 {
				rare = append(rare, k)
			} else {
				firsts, others = append(firsts, k), append(others, slices.Repeat([]kind{k}, k.share-1)...)
			}
		}
		deck = slices.Concat(deck, shuffled(firsts, random), shuffled(others, random), rare)
	}
	return shuffled(deck[:count], random)
}

func shuffled(deck []kind, random *rand.Rand) []kind {
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// Inflict spreads faults evenly over the load, whose progress runs from 0 to 1. It logs each, and counts them by name.
func Inflict(ctx context.Context, r *rig.Rig, seed uint64, count int, progress func() float64, log io.Writer) (map[string]int, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	counts := map[string]int{}
	for i, fault := range deal(kinds(r), count, rand.New(rand.NewPCG(0, seed))) {
		for progress() < float64(i+1)/float64(count+1) && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		if ctx.Err() != nil {
			break
		}
		counts[fault.name]++
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			began := time.Now()
			err := fault.strike(ctx, rand.New(rand.NewPCG(uint64(i+1), seed)))
			fmt.Fprintf(log, "%s  %s, for %s\n", began.UTC().Format("15:04:05.000"), fault.name, time.Since(began).Round(time.Millisecond))
			if err != nil {
				return fmt.Errorf("%s: %w", fault.name, err)
			}
			return nil
		})
	}
	return counts, group.Wait()
}
