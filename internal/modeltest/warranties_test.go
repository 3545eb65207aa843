package modeltest

import (
	"time"
)

// warrantyCurrency keeps warranties out of the model's ledger. Only their day-end balances and reconciliation are checked.
const warrantyCurrency = "USD"

type warranty struct {
	id          string
	paidAt      time.Time
	isCancelled bool
}

// sellWarranty backdates starts_on, and recognises the months that have ended.
func (s *simulation) sellWarranty() {
	w, packageID := &warranty{id: s.generateID("w")}, s.generateID("package")
	s.post(201, "/warranty-packages", J{
		"package_id": packageID, "name": "Home care", "price_minor": 1_000 + s.chooseAmount(maxAmount), "currency": warrantyCurrency,
		"months": 24, "quotas": J{"maintenance": 1, "repair": 1},
	})
	payment := newCommand("warranty", "", J{"order_id": s.generateID("o"), "method": "gateway", "gateway_ref": s.generateID("ref")})
	w.paidAt = s.clampTime(payment, time.Time{})
	s.post(201, "/warranties", J{
		"customer_warranty_id": w.id, "package_id": packageID, "customer_id": chooseOne(s, customers), "payment": payment.body,
		"starts_on": formatDay(w.paidAt.AddDate(0, 0, -4-s.random.IntN(100))),
	})
	s.warranties = append(s.warranties, w)

	period := s.now.AddDate(0, 0, -s.now.Day()).Format("2006-01")
	status := 200
	if s.isMissing("recognition", period) {
		status = 201
	}
	s.countCase("recognition", period)
	s.post(status, "/recognition-runs", J{"period": period})
	s.client.WaitUntil("/recognition-runs/"+period, J{"status": "completed"})
}

func (s *simulation) cancelWarranty() {
	w := chooseOne(s, filter(s.warranties, func(w *warranty) bool { return !w.isCancelled }))
	if w == nil {
		return
	}
	r := newCommand("warranty cancellation", "/warranties/"+w.id+"/cancel", J{"destination": "wallet"})
	r.changes = J{"destination": "source"}
	if _, w.isCancelled = s.resolveTime(r, w.paidAt); w.isCancelled {
		s.send(r, 200).Has(J{"status": "cancelled"})
		s.client.Get("/balances/deferred_revenue?currency=" + warrantyCurrency + "&owner_id=" + w.id).Has(J{"balance_minor": 0})
	}
}
