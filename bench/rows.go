package main

import (
	"github.com/reckon-ledger/reckon/bench/peers"
	"github.com/reckon-ledger/reckon/bench/product"
)

// baselines are measured just before the first row that is held against them.
var baselines = []row{
	{name: "pgbench", about: "T: TPC-B at scale 10, prepared", measure: peer(peers.Pgbench)},
	{name: "dbos", about: "DBOS, a workflow of one step", measure: peer(peers.DBOS)},
	{name: "watermill", about: "Watermill SQL draining, one insert an event", measure: peer(peers.Watermill)},
	{name: "floor", about: "Temporal, eager start and one local activity", measure: peer(peers.Floor(32))},
	{name: "floor-latency", about: "Temporal, eager start and one local activity", measure: peer(peers.Floor(1))},
	{name: "textbook", about: "Temporal, a saga of three activities", measure: peer(peers.Textbook(32, peers.NoWaits))},
	{name: "textbook-latency", about: "Temporal, a saga of three activities", measure: peer(peers.Textbook(1, peers.NoWaits))},
	{name: "textbook-gateway", about: "Temporal saga that waits for a gateway result", measure: peer(peers.Textbook(32, peers.GatewayWaits))},
	{name: "textbook-cash", about: "Temporal saga that waits for cash twice", measure: peer(peers.Textbook(32, peers.CashWaits))},
	{name: "textbook-step", about: "Temporal saga that waits for a step's commands", measure: peer(peers.Textbook(32, peers.StepWaits))},
}

// productRows run in this order, light to heavy, so that vacuuming after a heavy
// load doesn't fall into a light one.
var productRows = []row{
	{
		name: "latency", about: "POST /settlements", measure: reckon(product.Settlements(1)),
		targets: []target{median.atMost(1.3, "floor-latency"), median.atMost(0.25, "textbook-latency")},
	},
	{
		name: "delivery", about: "from a commit to a built-in consumer's, one client", measure: withDatabase(product.CommitToConsumer),
		targets: []target{p99.atMost(5, "latency").in(median)},
	},
	waiting("gateway", "a settlement that waits for its gateway result", product.GatewayResult.RunInRounds(32)),
	waiting("cash", "a cash settlement, collected and remitted", product.Cash.RunInRounds(32)),
	waiting("step", "a step's whole life, with a lead and a helper", product.Step.RunInRounds(32)),
	{name: "transitions", about: "Temporal's state transitions for each kind of saga", measure: transitions},
	{
		name: "settlements", about: "POST /settlements", measure: reckon(product.Settlements(256)),
		targets: []target{rate.atLeast(2, "dbos"), rate.atLeast(0.5, "pgbench"), p99.atMost(3, "settlements").in(median)},
	},
	{
		name: "hot", about: "POST /settlements, one agent, one partner wallet", measure: reckon(product.HotSettlements(256)),
		targets: []target{rate.atLeast(0.8, "settlements")},
	},
	{
		name: "batches", about: "POST /settlement-batches, 500 items each", measure: reckon(product.Batches(4, 500)),
		targets: []target{rate.atLeast(1.5, "pgbench")},
	},
	{
		name: "serve", about: "a joined `reckon serve` under the two loads above", measure: joinedServe,
		targets: []target{peak.within(300)},
	},
	{name: "storage", about: "what PostgreSQL keeps of a settlement", measure: withDatabase(product.Storage)},
	{name: "warranties", about: "POST /warranties, until up to 100,000 are sold", measure: watchingMemory(reckon(product.SellWarranties))},
	{
		name: "recognition", about: "recognising a month of each of those warranties", measure: watchingMemory(reckon(product.Recognition)),
		targets: []target{rate.atLeast(2, "pgbench"), peak.atMost(1.1, "warranties")},
	},
	{
		name: "payout", about: "earnings of 1,000 agents drafted, approved and paid", measure: reckon(product.Payout(100)),
		targets: []target{rate.atLeast(3, "pgbench")},
	},
	{
		name: "memory", about: "peak resident memory of `reckon up`", measure: peakMemory,
		after: []string{"settlements", "batches"}, targets: []target{peak.within(1000)},
	},
	{
		name: "overload", about: "cash orders arriving at ten times the rate that it holds", measure: watchingMemory(withDatabase(product.Overload)),
		targets: []target{rate.atLeast(0.5, "cash"), peak.within(1000)},
	},
	{
		name: "drain", about: "draining the outbox, one insert an event", measure: withDatabase(product.Drain),
		targets: []target{rate.atLeast(2, "watermill")},
	},
	{
		name: "drain-deep", about: "the same after a million events, behind a long transaction", measure: withDatabase(product.DeepDrain),
		targets: []target{rate.atLeast(2, "watermill")},
	},
	{
		name: "history", about: "each route at up to 1,000,000 orders of a year, and at a tenth", measure: scale(product.MaxSpan),
		targets: []target{growth.within(1.5)},
	},
	{
		name: "scale", about: "the same with all of the orders on one day", measure: scale(0),
		targets: []target{growth.within(1.5)},
	},
	{name: "steady", about: "a paced mixed load, at --rate", measure: steady, onRequest: true},
}

// waiting holds a saga that waits against the textbook's of the same name.
func waiting(name, about string, workload func(databaseURL string) product.Workload) row {
	return row{name: name, about: about, measure: withDatabase(workload), targets: []target{rate.atLeast(2, "textbook-"+name)}}
}
