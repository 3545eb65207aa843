package audit

import (
	"net/http"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// Saga is the saga name of reconciliations.
	Saga saga.Name = "reconciliation"
	// MismatchAlert is raised when a mismatch is first found.
	MismatchAlert books.AlertKind = "reconciliation_mismatch"
	// Format1Alert is raised when date errors that format 1 posted are first found.
	Format1Alert books.AlertKind = "format1_findings"
	// MaxRunning is the maximum number of running reconciliations per tenant. Each reads the tenant's whole ledger.
	MaxRunning = 8
)

// Status is the status of a reconciliation.
type Status string

// The statuses.
const (
	Running    Status = "running"
	Clean      Status = "clean"
	Mismatched Status = "mismatched"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Running, Clean, Mismatched) }

// Request starts a reconciliation.
type Request struct {
	ReconciliationID ident.ID `json:"reconciliation_id,omitzero" example:"year-end-2026" doc:"By default a new UUID."`
}

// Saga returns the request's saga name.
func (Request) Saga() saga.Name { return Saga }

// Key returns the reconciliation's ID.
func (r Request) Key() ident.ID { return r.ReconciliationID }

// Reconciliation is one consistency check of a tenant's ledger.
type Reconciliation struct {
	ReconciliationID ident.ID `json:"reconciliation_id"`
	Status           Status   `json:"status"`
	Findings
	books.AuditFields
}

// Key returns the reconciliation's ID.
func (r *Reconciliation) Key() ident.ID { return r.ReconciliationID }

// Saga returns the reconciliation's saga name.
func (*Reconciliation) Saga() saga.Name { return Saga }

// GetState is open until the reconciliation has its findings.
func (r *Reconciliation) GetState() saga.State {
	return saga.State{Status: saga.Status(r.Status), IsOpen: r.Status == Running, HasPendingWork: true, Description: string(r.Status)}
}

// StartReconciliation creates a running reconciliation. It returns a 429 problem if running has reached MaxRunning.
func StartReconciliation(uow *books.UnitOfWork, request Request, running int) (*Reconciliation, error) {
	if running >= MaxRunning {
		return nil, problem.New(http.StatusTooManyRequests, "overloaded", "%d reconciliations are already running; wait for one to end", running)
	}
	r := &Reconciliation{ReconciliationID: request.ReconciliationID, Status: Running}
	uow.Create(r)
	return r, nil
}

// Complete stores found, and raises an alert for each mismatch that is not in latest, the previous findings. It
// returns false if found is from an older snapshot than latest, in which case the caller must not change any hold.
func (r *Reconciliation) Complete(uow *books.UnitOfWork, found, latest Findings) bool {
	if r.Findings, r.Status = found, Clean; found.MismatchCount > 0 {
		r.Status = Mismatched
	}
	if found.AsOf.Before(latest.AsOf) {
		return false
	}
	seen := make(map[string]bool, len(latest.Mismatches))
	for _, m := range latest.Mismatches {
		seen[m.getDedupKey()] = true
	}
	for _, m := range found.Mismatches {
		if !seen[m.getDedupKey()] {
			seen[m.getDedupKey()] = true
			uow.RaiseAlert(MismatchAlert, m.Subject, "reconciliation %s found that %s", r.ReconciliationID, m)
		}
	}
	if found.Format1Count > latest.Format1Count {
		uow.RaiseAlert(Format1Alert, r.ReconciliationID, "reconciliation %s lists %d date errors that format 1 posted, in format1_findings; they hold no earnings", r.ReconciliationID, found.Format1Count)
	}
	if found.IsTruncated() && !latest.IsTruncated() {
		uow.RaiseAlert(MismatchAlert, r.ReconciliationID, "reconciliation %s found %d mismatches, too many to list; every earning is held", r.ReconciliationID, found.MismatchCount)
	}
	return true
}
