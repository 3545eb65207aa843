package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/torture/audit"
	"github.com/reckon-ledger/reckon/torture/faults"
	"github.com/reckon-ledger/reckon/torture/load"
	"github.com/reckon-ledger/reckon/torture/record"
	"github.com/reckon-ledger/reckon/torture/rig"
)

// restTimeout is how long the last workflows have to end.
const restTimeout = time.Minute

// tenants begins with the one that gets most batches. A request for each of its events would take longer than all the rest.
func tenants() []record.Tenant {
	return []record.Tenant{
		{
			Name: "saigon", Zone: "Asia/Ho_Chi_Minh", Currency: "VND", VATBPS: 800, CommissionBPS: 1500,
			WebhookEvents: []string{"SettlementFailed", "CODCollected", "CODRemitted", "RefundSettled", "PayoutOrderStatusChanged", "PayoutPaid"},
		},
		{Name: "moscow", Zone: "Europe/Moscow", Currency: "RUB", VATBPS: 2000, CommissionBPS: 1250},
		{Name: "hanoi", Zone: "Asia/Ho_Chi_Minh", Currency: "VND", VATBPS: 1000, CommissionBPS: 3333, LoyaltyBPS: 150},
	}
}

// run is one seed's way from an empty folder to a verdict.
type run struct {
	options
	dir string
	out io.Writer

	rig      *rig.Rig
	load     *load.Load
	evidence audit.Evidence
	struck   map[string]int
	findings []audit.Finding
}

func (r *run) play(ctx context.Context) (err error) {
	r.evidence = audit.Evidence{Tenants: tenants(), Began: time.Now()}
	if r.rig, err = rig.Start(ctx, r.Reckon, r.dir); err != nil {
		return err
	}
	defer r.rig.Stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer r.gatherComplaints()
	for _, phase := range []struct {
		done string
		work func(context.Context) error
	}{
		{"started", r.prepare},
		{"the faults are over", r.storm},
		{"every saga has finished", r.finish},
		{"every event is delivered", func(ctx context.Context) error { return r.load.Drain(ctx) }},
		{"audited", r.audit},
	} {
		if err := phase.work(ctx); err != nil {
			return err
		}
		fmt.Fprintf(r.out, "%5.0f s  %s\n", time.Since(r.evidence.Began).Seconds(), phase.done)
	}
	return nil
}

func (r *run) prepare(ctx context.Context) error {
	target := load.Target{
		Seed: r.Seed, Began: r.evidence.Began, Tenants: r.evidence.Tenants,
		Gateway: r.rig.Gateway, GatewayURL: r.rig.GatewayGate.URL(), WebhookURL: r.rig.WebhookGate.URL(),
	}
	for i := range target.Tenants {
		if err := r.rig.CreateTenant(ctx, &target.Tenants[i]); err != nil {
			return err
		}
	}
	for _, replica := range r.rig.Replicas {
		target.URLs = append(target.URLs, replica.URL)
	}
	r.load = load.New(target)
	return r.load.Prepare(ctx)
}

// storm keeps the load up until the last fault has struck.
func (r *run) storm(ctx context.Context) error {
	log, err := os.Create(filepath.Join(r.dir, "faults.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	progress := func() float64 { return float64(len(r.load.Calls())) / float64(r.Operations) }
	var over atomic.Bool
	failure := make(chan error, 1)
	go func() {
		var err error
		r.struck, err = faults.Inflict(ctx, r.rig, r.Seed, r.Faults, progress, log)
		failure <- err
		over.Store(true)
	}()
	r.load.Play(ctx, func() bool { return over.Load() && progress() >= 1 })
	return <-failure
}

// finish has the clients end their stories, and then waits until no record is open and no workflow runs.
func (r *run) finish(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go faults.Hasten(ctx, r.rig.Ops)
	if err := r.load.Finish(ctx); err != nil {
		return err
	}
	for deadline := time.Now().Add(restTimeout); ; time.Sleep(250 * time.Millisecond) {
		open, err := r.stillOpen(ctx)
		if err != nil || len(open) == 0 || time.Now().After(deadline) {
			r.report(audit.Stuck, open...)
			return err
		}
	}
}

func (r *run) stillOpen(ctx context.Context) ([]string, error) {
	workflows, err := faults.Unfinished(ctx, r.rig.Ops)
	if err != nil {
		return nil, err
	}
	conn, err := r.rig.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, "SELECT concat(saga, ' ', id, ': ', details) FROM open_sagas") // its error comes with the rows
	return pgx.AppendRows(workflows, rows, pgx.RowTo[string])
}

func (r *run) audit(ctx context.Context) error {
	verified := make(chan error, 1)
	go func() { verified <- r.rig.Verify(ctx) }()
	defer func() {
		if err := <-verified; err != nil {
			r.report(audit.Unreconciled, err.Error())
		}
	}()
	conn, err := r.rig.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := r.evidence.ReadBooks(ctx, conn); err != nil {
		return err
	}
	if err := r.rig.Testify(ctx, &r.evidence); err != nil {
		return err
	}
	r.evidence.Calls = r.load.Calls()
	r.findings = append(r.findings, audit.Run(&r.evidence)...)
	return nil
}

func (r *run) gatherComplaints() {
	r.report(audit.Crashed, r.rig.Crashes()...)
	if r.load != nil {
		stuck, broken := r.load.Complaints()
		r.report(audit.Stuck, stuck...)
		r.report(audit.WrongAnswer, broken...)
	}
}

func (r *run) report(rule audit.Rule, details ...string) {
	for _, detail := range details {
		r.findings = append(r.findings, audit.Finding{Rule: rule, Detail: detail})
	}
}
