// Package warranty implements warranty packages, their claims, and the monthly recognition of their revenue.
package warranty

import (
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Saga is the saga name of warrantys.
const Saga saga.Name = "warranty"

// Status is the lifecycle status of a warranty.
type Status string

// The statuses. The first three follow the order's settlement.
const (
	PendingPayment Status = "pending_payment"
	Failed         Status = "failed"
	Voided         Status = "voided"
	Active         Status = "active"
	Cancelling     Status = "cancelling"
	Cancelled      Status = "cancelled"
	Expired        Status = "expired"
)

// Values lists the statuses.
func (Status) Values() []string {
	return validate.ToStrings(PendingPayment, Failed, Voided, Active, Cancelling, Cancelled, Expired)
}

// Warranty is a package that a customer has bought.
type Warranty struct {
	Deferral
	Status      Status        `json:"status"`
	PackageID   ident.ID      `json:"package_id"`
	PackageName ident.Text    `json:"package_name"`
	CustomerID  ident.ID      `json:"customer_id"`
	PriceMinor  money.Minor   `json:"price_minor"`
	VATMinor    money.Minor   `json:"vat_minor"`
	EndsOn      calendar.Date `json:"ends_on,omitzero" doc:"The last day that is covered."`

	MaintenanceEveryMonths Months        `json:"maintenance_every_months,omitzero"`
	MaintenanceDueOn       calendar.Date `json:"maintenance_due_on,omitzero" doc:"The day of the next reminder."`
	QuotasLeft             Quotas        `json:"quotas_left"`
	OpenClaims             int           `json:"open_claims"`
	ClaimsCostMinor        money.Minor   `json:"claims_cost_minor" doc:"What the completed claims have cost."`

	CancelledAt time.Time `json:"cancelled_at,omitzero" doc:"The date of the latest cancellation."`
	// RefundDestination is that cancellation's destination, for the duplicate check.
	RefundDestination events.Destination `json:"-"`
	// GatewayRefundRef is that cancellation's gateway_refund_ref, for the same check.
	GatewayRefundRef ident.ID    `json:"-"`
	RefundMinor      money.Minor `json:"refund_minor" doc:"What cancelling returns to the customer, with VAT."`
	RefundID         ident.ID    `json:"refund_id,omitzero" doc:"The refund of the latest cancellation."`

	Schedule []Month `json:"schedule" db:"-" doc:"Empty until the warranty is paid for. A cancelled one keeps only the months that it earned."`
	books.AuditFields
}

// Key returns the warranty's ID.
func (w *Warranty) Key() ident.ID { return w.CustomerWarrantyID }

// Order returns the ID of the order that buys the warranty.
func (w *Warranty) Order() ident.ID { return w.OrderID }

// checkInForce rejects a warranty that isn't active, or whose EndsOn has passed before the daily sweep has expired it.
func (w *Warranty) checkInForce(today calendar.Date, rule string) error {
	switch {
	case w.Status != Active:
		return problem.WrongState("warranty", w.Status, rule)
	case today > w.EndsOn:
		return problem.WrongState("warranty", Expired, rule)
	}
	return nil
}

// sweep expires an active warranty whose last day has passed, or else emits MaintenanceScheduled if maintenance is due.
func (w *Warranty) sweep(uow *books.UnitOfWork) {
	today := uow.Tenant.ToDate(uow.Now)
	if today > w.EndsOn {
		w.expire(uow)
		return
	}
	var due calendar.Date
	for w.MaintenanceDueOn != "" && w.MaintenanceDueOn <= today { // if several dates were missed, emit only the latest
		due, w.MaintenanceDueOn = w.MaintenanceDueOn, w.getNextMaintenanceDate(w.MaintenanceDueOn)
	}
	if due != "" {
		uow.Emit(events.MaintenanceScheduled{
			CustomerWarrantyID: string(w.CustomerWarrantyID), PackageID: string(w.PackageID), PackageName: string(w.PackageName),
			CustomerID: string(w.CustomerID), DueOn: string(due), ScheduledAt: uow.Now,
		})
	}
}

func (w *Warranty) expire(uow *books.UnitOfWork) {
	w.RecognizeThrough(uow, w.EndsOn)
	w.Status, w.MaintenanceDueOn = Expired, ""
	uow.Emit(events.WarrantyPackageExpired{
		CustomerWarrantyID: string(w.CustomerWarrantyID), PackageID: string(w.PackageID), PackageName: string(w.PackageName),
		CustomerID: string(w.CustomerID), EndsOn: string(w.EndsOn), ExpiredAt: uow.Now,
	})
}

// getNextMaintenanceDate returns the next day within the warranty on which maintenance is due, if there is one.
func (w *Warranty) getNextMaintenanceDate(day calendar.Date) calendar.Date {
	for months := w.MaintenanceEveryMonths; 0 < months && months < w.Months; months += w.MaintenanceEveryMonths {
		if due := w.StartsOn.AddMonths(int(months)); due > day {
			return due
		}
	}
	return ""
}
