package audit

import (
	"time"

	"github.com/reckon-ledger/reckon/torture/record"
)

// checkWarranties relies on the clients to start each warranty by the 28th of a month, to leave its last month in the future, and to end with a recognition run.
func (b *books) checkWarranties(began time.Time) {
	claims, costs := map[string]int64{}, map[string]int64{}
	for _, claim := range b.winners(record.Claim) {
		if claim.Acknowledged() {
			claims[claim.Body.WarrantyID]++
		}
		costs[claim.Body.WarrantyID] += b.checkClaim(claim.ID)
	}
	zone, _ := time.LoadLocation(b.Zone) // Reckon has accepted it
	for _, sale := range b.winners(record.Sell) {
		offer := b.winner(record.Offer, sale.Body.PackageID).Body
		if claims[sale.ID] > offer.Quotas["maintenance"] {
			b.add(Overdrawn, "%s took %d claims, past its quota", sale.ID, claims[sale.ID])
		}
		year, month, day := began.In(zone).Date()
		b.checkWarranty(sale, offer, time.Date(year, month, day, 0, 0, 0, 0, time.UTC), costs[sale.ID])
	}
}

// checkClaim returns the cost of the completion that stands. The clients reverse only the first.
func (b *books) checkClaim(id string) (cost int64) {
	for i, completion := range b.possibles(record.CompleteClaim, id) {
		agentID := completion.Body.AgentID
		earned := lines{"warranty_service_cost": completion.Body.Cost, payable(agentID): -completion.Body.Cost}
		b.expect(completion, id, post("warranty_claim", earned))
		reversal := b.winner(record.ReverseClaim, id)
		if i > 0 || reversal == nil {
			cost += completion.Body.Cost
			continue
		}
		expected := negateLines(earned)
		if posted := b.entriesOf(id, "warranty_claim_reversal"); len(posted) > 0 {
			expected = moveToDebt(expected, posted[0], agentID)
		}
		b.expect(reversal, id, post("warranty_claim_reversal", expected))
	}
	return cost
}

// getEarnedBefore returns what a warranty earns before a day: by whole service months, and by the days of the month in progress.
func getEarnedBefore(day, start time.Time, monthly int64) (byMonths, byDays int64) {
	months := 0
	for !start.AddDate(0, months+1, 0).After(day) {
		months++
	}
	from, to := start.AddDate(0, months, 0), start.AddDate(0, months+1, 0)
	return int64(months) * monthly, floor(monthly, int64(day.Sub(from)), int64(to.Sub(from)))
}

func (b *books) checkWarranty(sale *request, offer record.Body, today time.Time, claimsCost int64) {
	payment, deferred, vat := sale.Body.Payment, "deferred_revenue/"+sale.ID, b.vatOf(offer.Price)
	net := offer.Price - vat
	b.expect(sale, payment.OrderID, post("settlement", captured(offer.Price, payment.Fee), lines{"vat_payable": -vat, deferred: -net}))

	left := net
	// recognizeTotal expects the entry that brings the warranty's revenue to total.
	recognizeTotal := func(r *request, total int64) {
		amount, kind := total-(net-left), "warranty_recognition"
		if amount < 0 {
			kind = "warranty_recognition_reversal"
		}
		if left -= amount; amount != 0 {
			b.expect(r, sale.ID, post(kind, lines{deferred: amount, "revenue_warranty": -amount}))
		}
	}
	start, _ := time.Parse(time.DateOnly, sale.Body.StartsOn) // Reckon has accepted it
	for first := start.AddDate(0, 1, 1-start.Day()); !first.After(today); first = first.AddDate(0, 1, 0) {
		byMonths, byDays := getEarnedBefore(first, start, net/offer.Months)
		recognizeTotal(sale, byMonths+byDays)
	}
	cancellation := b.winner(record.CancelWarranty, sale.ID)
	if cancellation == nil {
		return
	}
	byMonths, _ := getEarnedBefore(today, start, net/offer.Months)
	recognizeTotal(cancellation, byMonths)
	recognizeTotal(cancellation, min(byMonths+claimsCost, net))
	if left == 0 {
		return
	}
	refundID := "the refund of " + sale.ID
	if posted := b.refunds[payment.OrderID]; len(posted) > 0 {
		refundID = posted[0].RecordID
	}
	vatBack := round(vat, left, net)
	b.expect(cancellation, refundID, post("refund", lines{deferred: left, "vat_payable": vatBack, refundedTo(cancellation.Body, sale.Body): -left - vatBack}))
}
