package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// warrantyAfterThreeMonths is w1, bought on 15 January and seen on 15 April, with nothing recognised yet.
func warrantyAfterThreeMonths(t *testing.T) *apitest.Client {
	t.Helper()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	c.Server.SetClock("2027-04-15T00:00:00+07:00")
	return c
}

func cancelWarranty(c *apitest.Client, destination string) apitest.Response {
	return c.Post("/warranties/w1/cancel", J{"destination": destination})
}

// warrantyRefundEnds reports the gateway's outcome for a cancellation's refund.
func warrantyRefundEnds(c *apitest.Client, cancelled apitest.Response, outcome string) apitest.Response {
	return c.Post("/refunds/"+cancelled.Get("refund_id").String()+"/gateway-results", J{"outcome": outcome}).Is(200)
}

func completeWarrantyClaim(c *apitest.Client, id string, cost int64) {
	c.Post("/warranty-claims", warrantyClaim(id, "maintenance")).Is(201)
	c.Post("/warranty-claims/"+id+"/complete", J{"agent_id": "a1", "cost_minor": cost}).Is(200)
}

func TestWarrantyCancelledAfterThreeMonthsRefundsTheRest(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	c.Post("/refunds", J{"refund_id": "r1", "order_id": "o-w1", "amount_minor": 1, "fault": "goodwill", "destination": "wallet"}).IsRejected(409, "warranty_order")

	for _, answer := range apitest.RunConcurrently(4, func(int) apitest.Response { return cancelWarranty(c, "wallet") }) {
		answer.Is(200).Has(J{"status": "cancelled", "refund_minor": 900_002, "recognized_minor": 277_776, "deferred_minor": 0, "schedule.#": 3})
	}

	c.Server.SetClock("2028-06-01T10:00:00+07:00")
	recognize(c, "2028-05").Has(J{"months": 0})
	c.HasBooks(Books{"cash_gateway": 1_200_000, "customer_wallet": 900_002, "vat_payable": 88_889 - 66_667, "revenue_warranty": 277_776})
	c.Get("/settlements/o-w1").Has(J{"refunded_minor": 900_002})
	c.Get("/events?event_name=RefundSettled").Has(J{"items.#": 1, "items.0.payload.fault": "goodwill", "items.0.payload.agent_id": nil})
}

func TestWarrantyCancellationKeepsTheCostOfClaimsUpToWhatIsLeft(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	c.Post("/warranty-claims", warrantyClaim("k1", "repair")).Is(201)
	cancelWarranty(c, "wallet").IsRejected(409, "claim_open")
	c.Get("/warranties/w1").Has(J{"status": "active", "recognized_minor": 0})
	c.Post("/warranty-claims/k1/cancel", nil).Is(200)
	completeWarrantyClaim(c, "k2", 2_000_000)

	cancelWarranty(c, "source").Has(J{"status": "cancelled", "refund_minor": 0, "refund_id": nil, "recognized_minor": 1_111_111})
	c.HasBooks(Books{"cash_gateway": 1_200_000, "vat_payable": 88_889, "revenue_warranty": 1_111_111, "warranty_service_cost": 2_000_000, "agent_payable": 2_000_000})
}

func TestWarrantyStopsWhileItsRefundIsPendingAndResumesIfThatFails(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	completeWarrantyClaim(c, "k1", 33_335)

	first := cancelWarranty(c, "source").Has(J{"status": "cancelling", "refund_minor": 864_000, "deferred_minor": 800_000})
	c.Post("/warranty-claims", warrantyClaim("k2", "repair")).IsRejected(409, "wrong_state")
	c.Server.SetClock("2027-06-01T10:00:00+07:00")
	recognize(c, "2027-05").Has(J{"months": 0})

	warrantyRefundEnds(c, first, "failed")
	c.Get("/warranties/w1").Has(J{"status": "active", "refund_minor": 0, "schedule.11.amount_minor": 800_000 - 8*92_592})
	recognize(c, "2027-05").Has(J{"months": 2})

	second := cancelWarranty(c, "source").Has(J{"status": "cancelling", "deferred_minor": 707_408, "refund_minor": 764_001})
	warrantyRefundEnds(c, second, "succeeded")
	c.Get("/warranties/w1").Has(J{"status": "cancelled", "deferred_minor": 0})

	warrantyRefundEnds(c, first, "succeeded").Has(J{"excess": true})
	c.HasBooks(Books{
		"cash_gateway": 1_200_000 - 764_001 - 864_000, "refund_expense": 864_000, "vat_payable": 88_889 - 56_593,
		"revenue_warranty": 1_111_111 - 707_408, "warranty_service_cost": 33_335, "agent_payable": 33_335,
	})
}

func TestWarrantyEndsWhenItsFailedRefundSucceedsAfterAll(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	cancelled := cancelWarranty(c, "source").Has(J{"refund_minor": 900_002})
	warrantyRefundEnds(c, cancelled, "failed")
	c.Server.SetClock("2027-06-01T10:00:00+07:00")
	recognize(c, "2027-05").Has(J{"months": 2})

	warrantyRefundEnds(c, cancelled, "succeeded").Has(J{"status": "settled"})

	c.Get("/warranties/w1").Has(J{"status": "cancelled", "refund_minor": 900_002, "deferred_minor": 0})
	c.Get("/alerts?kind=excess_refund").Has(J{"items.#": 1})
	// Four service months and 17 of the fifth's 31 days are earned by 31 May. The VAT on the rest is 55,197.
	const earned = 4*92_592 + 92_592*17/31
	c.HasBooks(Books{"cash_gateway": 299_998, "vat_payable": 88_889 - 55_197, "revenue_warranty": earned, "refund_expense": 900_002 - (1_111_111 - earned) - 55_197})
}

func TestWarrantyCancelledAsOfADayBeforeItsFailedCancellationNeverOverdrawsDeferredRevenue(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	// This keeps two service months, and so reverses on 5 April what 31 March had recognised of the third.
	failed := c.Post("/warranties/w1/cancel", J{"destination": "source", "occurred_at": "2027-04-05T10:00:00Z"}).Is(200)
	warrantyRefundEnds(c, failed, "failed")

	c.Post("/warranties/w1/cancel", J{"destination": "wallet", "occurred_at": "2027-01-20T10:00:00Z"}).Is(200).Has(J{"refund_minor": 1_200_000})

	c.Get("/reports/deferred-revenue?currency=VND").Has(J{"months.#.closing_minor": []int{0, 0, 0, 0}})
	c.HasBooks(Books{"cash_gateway": 1_200_000, "customer_wallet": 1_200_000})
}

func TestWarrantyCancellationRacesRecognitionAndClaims(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	other := c.Via(c.Server.Replica())
	for i := range 6 {
		id := fmt.Sprint("race", i)
		c.Post("/warranties", warrantyPurchase(id, J{"starts_on": "2027-01-01"})).Is(201)
		race := []func() apitest.Response{
			func() apitest.Response { return c.Post("/warranties/"+id+"/cancel", J{"destination": "wallet"}) },
			func() apitest.Response { return recognize(other, "2027-03") },
			func() apitest.Response {
				return other.Post("/warranty-claims", J{"warranty_claim_id": id, "customer_warranty_id": id, "type": "repair"})
			},
		}
		answers := apitest.RunConcurrently(len(race), func(i int) apitest.Response { return race[i]() })

		assert.Contains(t, [][2]int{{200, 409}, {409, 201}}, [2]int{answers[0].Status, answers[2].Status})
		stands := c.Get("/warranties/" + id).Has(J{"recognized_minor": 277_776})
		assert.Equal(t, stands.Get("deferred_minor").Int(), c.Balance("deferred_revenue", id))
	}
}

func TestWarrantyCancellationDatesItsRefund(t *testing.T) {
	t.Parallel()
	c := warrantyAfterThreeMonths(t)
	c.Server.AdvanceClock(2 * apitest.Day)

	cancelled := c.Post("/warranties/w1/cancel", J{"destination": "wallet", "occurred_at": "2027-04-15T10:00:00Z"}).Is(200)

	refunded := c.Get("/refunds/" + cancelled.Get("refund_id").String()).Has(J{"amount_minor": 900_002})
	c.Get("/journal/" + refunded.Get("journal_entry_id").String()).Has(J{"effective_at": "2027-04-15T10:00:00Z"})
}
