package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestEventTimeDatesTheSettlement(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	lastOfDecember, january := formatNoon("2026-12-31"), formatNoon("2027-01-05")
	for name, example := range map[string]struct {
		eventName         string
		envelope, payload J
	}{
		"CompletedAt":   {"OrderCompleted", J{"occurred_at": january}, J{"completed_at": lastOfDecember}},
		"ChangedAt":     {"OrderStageChanged", J{"occurred_at": january}, J{"stage": "paid", "changed_at": lastOfDecember}},
		"Envelope":      {"OrderCompleted", J{"occurred_at": lastOfDecember}, nil},
		"OwnOccurredAt": {"OrderCompleted", nil, J{"completed_at": january, "settlement": buildSale(occurOn("2026-12-31"))}},
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			c.SetPolicy(J{"vat_rates": []J{{"from": "2000-01-01", "bps": 800}, {"from": "2027-01-01", "bps": 1_000}}})
			event := apitest.BuildEvent(example.eventName, mergeFields(J{"order_id": "o1", "settlement": buildSale()}, example.payload))
			c.Post("/events", mergeFields(event, example.envelope)).Is(201)
			c.AwaitConsumers()
			c.Get("/settlements/o1").Has(J{"booked_on": "2026-12-31", "vat_minor": 8_000})
			c.Post("/settlements", buildSale()).Is(200)
			requireBooksOn(t, c, "2026-12-31", saleBooks)
			c.HasBooks(saleBooks)
		})
	}
	run("CaptureOfWaitingOrder", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "gateway", occurOn("2026-12-30"))
		publishSettlement(c, buildSale(), J{"completed_at": lastOfDecember})
		c.Get("/settlements/o1").Has(J{"booked_on": "2026-12-31"})
		c.HasBooks(saleBooks)
	})
	run("FutureTimeIsBookedToday", func(t *testing.T, c *apitest.Client) {
		publishSettlement(c, buildSale(), J{"completed_at": formatNoon("2027-03-01")})
		c.Get("/settlements/o1").Has(J{"booked_on": "2027-01-08"})
		c.HasBooks(saleBooks)
	})
}

func TestBackdatedWarrantyCancellation(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	cancelOn := func(c *apitest.Client, day, destination string) apitest.Response {
		return c.Post("/warranties/w1/cancel", occurOn(day, J{"destination": destination})).Is(200)
	}
	createRecognizedWarranty := func(c *apitest.Client) {
		createWarranty(c, "2026-09-01")
		recognize(c, "2026-12").Is(201)
		c.WaitUntil("/recognition-runs/2026-12", J{"status": "completed"})
	}
	cancelledBooks := Books{"cash_gateway": warrantyPrice, "customer_wallet": 1_080_000, "vat_payable": 16_000, "revenue_warranty": 200_000}
	for name, setUp := range map[string]func(*apitest.Client){
		"BeforeRecognition": func(c *apitest.Client) { createWarranty(c, "2026-09-01") }, "AfterRecognition": createRecognizedWarranty,
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			setUp(c)
			cancelOn(c, "2026-11-01", "wallet").Has(J{"refund_minor": 1_080_000})
			for _, day := range []string{"2026-11-01", "2026-11-30", "2026-12-31"} {
				requireBooksOn(t, c, day, cancelledBooks)
			}
			c.HasBooks(cancelledBooks)
		})
	}
	run("ClosedMonthsDoNotChange", func(t *testing.T, c *apitest.Client) {
		createRecognizedWarranty(c)
		closePeriod(c, "2026-11")
		cancelOn(c, "2026-11-01", "wallet").Has(J{"refund_minor": 1_080_000})
		requireBooksOn(t, c, "2026-11-30", buildRecognizedBooks(300_000))
		requireBooksOn(t, c, "2026-12-01", cancelledBooks)
		c.HasBooks(cancelledBooks)
	})
	run("FailedRefundResumesRecognition", func(t *testing.T, c *apitest.Client) {
		createRecognizedWarranty(c)
		reportRefundResult(c, cancelOn(c, "2026-11-01", "source").Get("refund_id").Str, "failed").Is(200)
		closePeriod(c, "2026-12")
		requireBooksOn(t, c, "2026-12-31", buildRecognizedBooks(400_000))
		cancelOn(c, "2026-11-01", "wallet").Has(J{"refund_minor": 1_080_000})
		c.HasBooks(cancelledBooks)
	})
	run("AfterExpiry", func(t *testing.T, c *apitest.Client) {
		createWarranty(c, "2025-09-01")
		_, err := c.Server.Store.SweepWarranties(t.Context(), c.TenantID)
		require.NoError(t, err)
		c.Get("/warranties/w1").Has(J{"status": "expired"})
		cancelOn(c, "2025-11-01", "wallet").Has(J{"refund_minor": 1_080_000})
		c.HasBooks(cancelledBooks)
	})
}

func TestRequestedAndBookedDates(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	const noonUTC = "2026-12-30T05:00:00Z"
	requestedDay := occurOn("2026-12-30")
	for closedMonth, bookedOn := range map[string]string{"2026-11": "2026-12-30", "2026-12": "2027-01-01"} {
		run("CreditNote/ClosedThrough_"+closedMonth, func(t *testing.T, c *apitest.Client) {
			createSale(c, occurOn("2026-12-10"))
			closePeriod(c, closedMonth)
			postRefund(c, "r1", salePrice, "cancelled", requestedDay).Is(201)
			c.AwaitConsumers()
			c.Get("/credit-notes/r1").Has(J{"occurred_at": noonUTC, "booked_on": bookedOn, "cause": "cancelled"})
			c.HasBooks(walletCaptureBooks)
		})
	}
	run("EveryRecordOfAClosedMonth", func(t *testing.T, c *apitest.Client) {
		closePeriod(c, "2026-12")
		moved := J{"booked_on": "2027-01-01"}
		bothDates := mergeFields(moved, J{"occurred_at": noonUTC})
		createSale(c, requestedDay).Has(bothDates)
		payout := draftPayout(c)
		payout.do("approve", nil).Is(200)
		payout.do("mark-paid", requestedDay).Has(moved)
		postRefund(c, "r1", salePrice, "damage", requestedDay).Has(bothDates)
		c.Post("/debt-repayments", mergeFields(requestedDay, J{"repayment_id": "p1", "agent_id": "a1", "amount_minor": 85_000, "currency": "VND"})).Has(bothDates)
		c.Post("/topups", buildTopup(requestedDay)).Has(bothDates)
		c.Post("/gateway-transfers", mergeFields(requestedDay, J{"transfer_id": "g1", "amount_minor": salePrice, "currency": "VND"})).Has(bothDates)
		c.Post("/earnings", mergeFields(requestedDay, earningOfA1("e1", "referral_reward", 500))).Has(bothDates)
		postAdjustment(c, J{"account": "cash_gateway"}, J{"account": "cash_bank"}, salePrice, requestedDay).Has(bothDates)
		requireBooksOn(t, c, "2026-12-31", Books{})
		c.HasBooks(sumBooks(walletCaptureBooks, walletCaptureBooks, Books{"marketing_expense": 500, "referral_payable": 500}))
	})
}
