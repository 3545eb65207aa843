package load

import (
	"time"

	"github.com/reckon-ledger/reckon/torture/record"
)

// monthsAgo is the first day of a month before the one in which the run began.
func (s *story) monthsAgo(months int) time.Time {
	zone, _ := time.LoadLocation(s.tenant.Zone) // Reckon has accepted it
	year, month, _ := s.Began.In(zone).Date()
	return time.Date(year, month-time.Month(months), 1, 0, 0, 0, 0, zone)
}

func (s *story) recognition() *record.Call {
	period := s.monthsAgo(1).Format("2006-01")
	call := s.call(record.Recognize, period, record.Body{Period: period})
	call.Sure = true
	return call
}

// pickStartDate returns a past day, up to five months ago. No service month ends today, so midnight changes no cancellation.
func (s *story) pickStartDate() time.Time {
	months := s.IntN(6)
	first := s.monthsAgo(months)
	if start := first.AddDate(0, 0, s.IntN(28)); months > 0 && start.Day() != s.Began.In(first.Location()).AddDate(0, 0, 1).Day() {
		return start
	}
	return first
}

// completeClaim may reverse the completion, which races the payouts, and complete the claim again at another cost.
func (s *story) completeClaim(id string, cost int64) {
	if s.requireWithKey(record.CompleteClaim, id, record.Body{AgentID: s.agent(), Cost: cost}) && s.oneIn(2) &&
		s.requireWithKey(record.ReverseClaim, id, record.Body{Reason: "The cost was mistyped."}) {
		s.requireWithKey(record.CompleteClaim, id, record.Body{AgentID: s.agent(), Cost: cost + 1})
	}
}

// warranty sells a backdated one, races two claims for a quota of one, and may cancel it while its months are being recognised.
func (s *story) warranty() {
	offer := record.Body{
		PackageID: s.id("package"), Name: "Care", Price: s.amount(), Currency: s.tenant.Currency,
		Months: 6 + s.Int64N(19), Quotas: map[string]int64{"maintenance": 1, "repair": 0},
	}
	sale := record.Body{
		WarrantyID: s.id("warranty"), PackageID: offer.PackageID, CustomerID: s.id("customer"), StartsOn: s.pickStartDate().Format(time.DateOnly),
		Payment: &record.Body{OrderID: s.id("order"), Method: "gateway", GatewayRef: s.id("pay"), Fee: s.Int64N(offer.Price / 20)},
	}
	if !s.must(record.Offer, offer.PackageID, offer) || !s.must(record.Sell, sale.WarrantyID, sale) {
		return
	}
	var claims []*record.Call
	for range 2 {
		id := s.id("claim")
		claims = append(claims, s.call(record.Claim, id, record.Body{ClaimID: id, WarrantyID: sale.WarrantyID, Type: "maintenance"}))
	}
	s.race(claims...)
	s.linger()
	for _, claim := range claims {
		if claim.Acknowledged() {
			s.completeClaim(claim.ID, 1+s.Int64N(offer.Price/2))
		}
	}
	if s.oneIn(3) {
		return
	}
	cancellation := s.call(record.CancelWarranty, sale.WarrantyID, record.Body{Destination: pick(s, "wallet", "source")})
	cancellation.Sure = true
	s.race(cancellation, s.recognition())
	s.awaitCalm()
	// A refund whose run was cancelled before the gateway was asked has failed.
	if path := "/warranties/" + sale.WarrantyID; s.ending(path, "cancelling") == "active" {
		s.must(cancellation.Op, cancellation.ID, cancellation.Body)
		s.ending(path, "cancelling")
	}
}
