package warranty

import (
	"cmp"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Purchase is a request to sell a package to a customer.
type Purchase struct {
	CustomerWarrantyID ident.ID        `json:"customer_warranty_id" example:"warranty-1"`
	PackageID          ident.ID        `json:"package_id" example:"care-12"`
	CustomerID         ident.ID        `json:"customer_id" example:"customer-1"`
	StartsOn           calendar.Date   `json:"starts_on,omitzero" doc:"By default the day on which the order settles."`
	Payment            PurchasePayment `json:"payment"`
}

// PurchasePayment is the first attempt to pay for a warranty. Later ones go to the order's settlement.
type PurchasePayment struct {
	OrderID         ident.ID           `json:"order_id" example:"order-9" doc:"A new order, whose settlement this request makes."`
	Method          settlement.Method  `json:"method" example:"gateway" doc:"wallet or gateway."`
	GatewayRef      ident.ID           `json:"gateway_ref,omitzero" example:"pay-7009" doc:"Given if the gateway has already taken the money."`
	GatewayFeeMinor money.Minor        `json:"gateway_fee_minor,omitzero" example:"18000"`
	OccurredAt      calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Validate checks the method.
func (p PurchasePayment) Validate() error {
	if !p.Method.IsAllowedForWarranty() {
		return settlement.ErrWarrantyMethod
	}
	return nil
}

// Saga returns the request's saga name.
func (Purchase) Saga() saga.Name { return Saga }

// Key returns the warranty's ID.
func (p Purchase) Key() ident.ID { return p.CustomerWarrantyID }

// Order returns the ID of the order that pays.
func (p Purchase) Order() ident.ID { return p.Payment.OrderID }

// GetCapturedRef returns the payment's gateway_ref.
func (p Purchase) GetCapturedRef() ident.ID { return p.Payment.GatewayRef }

// ToSettlementRequest returns the settlement request that pays for the package.
func (p Purchase) ToSettlementRequest(pkg *Package) settlement.Request {
	return settlement.Request{
		OrderID: p.Payment.OrderID, AmountMinor: pkg.PriceMinor, Currency: pkg.Currency, CustomerID: p.CustomerID, OccurredAt: p.Payment.OccurredAt,
		Payment: settlement.Payment{Method: p.Payment.Method, GatewayRef: p.Payment.GatewayRef, GatewayFeeMinor: p.Payment.GatewayFeeMinor},
	}.WithWarranty(p.CustomerWarrantyID)
}

// PurchaseContext holds the state that a transaction has loaded for its purchases.
type PurchaseContext struct {
	Packages map[ident.ID]*Package
	// UsedOrderIDs holds the order IDs that are already in use.
	UsedOrderIDs map[ident.ID]bool
	// Orders holds the settlements of the orders that have one.
	Orders   map[ident.ID]*settlement.Settlement
	Captures funds.Captures
}

// CreateWarranty creates a warranty and its order's settlement, and makes the first payment attempt.
func (pc PurchaseContext) CreateWarranty(uow *books.UnitOfWork, p Purchase) (*Warranty, error) {
	pkg := pc.Packages[p.PackageID]
	if pkg == nil {
		return nil, problem.NotFound("warranty package", p.PackageID).WithField("package_id")
	}
	if pc.UsedOrderIDs[p.Order()] {
		return nil, problem.Conflict(problem.CodeIDConflict, "order %q exists; a warranty needs an order of its own", p.Order()).WithField("payment.order_id")
	}
	order, err := pc.createSettlement(uow, p.ToSettlementRequest(pkg))
	if rejection := problem.FromError(err); rejection != nil {
		return nil, rejection.WithParentField("payment")
	} else if err != nil {
		return nil, err
	}
	if uow.IsValid() {
		pc.UsedOrderIDs[p.Order()], pc.Orders[p.Order()] = true, order
	}
	w := &Warranty{
		Deferral: Deferral{
			CustomerWarrantyID: p.CustomerWarrantyID, OrderID: order.OrderID, Currency: order.Currency,
			NetMinor: order.AmountMinor - order.VATMinor, StartsOn: p.StartsOn, Months: pkg.Months,
		},
		PackageID: pkg.PackageID, PackageName: pkg.Name, CustomerID: p.CustomerID, PriceMinor: order.AmountMinor, VATMinor: order.VATMinor,
		MaintenanceEveryMonths: pkg.MaintenanceEveryMonths, QuotasLeft: *pkg.Quotas,
	}
	w.SyncWithSettlement(uow, order)
	uow.Create(w)
	return w, nil
}

// MergeCapture applies a repeated purchase that has the warranty's terms and a gateway_ref as a gateway result.
// isCapture reports whether p was such a purchase.
func (pc PurchaseContext) MergeCapture(uow *books.UnitOfWork, p Purchase, w *Warranty) (isCapture bool, err error) {
	pkg, order := pc.Packages[p.PackageID], pc.Orders[p.Order()]
	if order == nil || p.PackageID != w.PackageID || p.StartsOn != "" && p.StartsOn != w.StartsOn {
		return false, nil
	}
	before := order.Status
	if isCapture, err = order.MergeCapture(uow, p.ToSettlementRequest(pkg), nil, pc.Captures); order.Status != before {
		w.SyncWithSettlement(uow, order)
		uow.Update(w)
	}
	return isCapture, err
}

func (pc PurchaseContext) createSettlement(uow *books.UnitOfWork, request settlement.Request) (*settlement.Settlement, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	return settlement.Create(uow, request, nil, pc.Captures)
}

// SyncWithSettlement updates an unpaid warranty's status after the status of order has changed.
func (w *Warranty) SyncWithSettlement(uow *books.UnitOfWork, order *settlement.Settlement) {
	switch order.Status {
	case settlement.Settled:
		w.activate(uow, order)
	case settlement.Failed:
		w.Status = Failed
	case settlement.Voided:
		w.Status = Voided
	default:
		w.Status = PendingPayment
	}
}

func (w *Warranty) activate(uow *books.UnitOfWork, order *settlement.Settlement) {
	w.Status, w.DeferredMinor, w.PaidAt = Active, w.NetMinor, order.SettledAt
	w.StartsOn = cmp.Or(w.StartsOn, uow.Tenant.ToDate(order.SettledAt))
	w.MonthEndsOn, w.EndsOn, w.MaintenanceDueOn = w.getMonthEnd(w.StartsOn), w.getServiceMonthEnd(int(w.Months)), w.getNextMaintenanceDate(w.StartsOn)
	uow.Emit(events.WarrantyPackagePurchased{
		CustomerWarrantyID: string(w.CustomerWarrantyID), PackageID: string(w.PackageID), PackageName: string(w.PackageName),
		CustomerID: string(w.CustomerID), OrderID: string(w.OrderID), PriceMinor: int64(w.PriceMinor), Currency: string(w.Currency),
		Months: int(w.Months), StartsOn: string(w.StartsOn), EndsOn: string(w.EndsOn), PurchasedAt: order.SettledAt,
	})
}
