package api_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
)

// listCaptureRoutes returns every way to report a capture of salePrice for the existing order o1. Each requires success.
func listCaptureRoutes() map[string]func(c *apitest.Client, gatewayRef string, fields ...J) {
	buildRequest := func(gatewayRef string, fields []J) J {
		return mergeFields(buildSale(J{"gateway_ref": gatewayRef}), fields...)
	}
	return map[string]func(*apitest.Client, string, ...J){
		"GatewayResult": func(c *apitest.Client, gatewayRef string, fields ...J) {
			reportCapture(c, gatewayRef, fields...).Is(200)
		},
		"Attempt": func(c *apitest.Client, gatewayRef string, fields ...J) {
			c.Post("/settlements/o1/attempts", mergeFields(J{"attempt_id": gatewayRef, "method": "gateway", "gateway_ref": gatewayRef}, fields...)).Is(200)
		},
		"Settlement": func(c *apitest.Client, gatewayRef string, fields ...J) {
			c.Post("/settlements", buildRequest(gatewayRef, fields)).Is(200)
		},
		"BatchItem": func(c *apitest.Client, gatewayRef string, fields ...J) {
			c.Post("/settlement-batches", J{"items": []J{buildRequest(gatewayRef, fields)}}).Has(J{"results.0.status_code": 200})
		},
		"Event": func(c *apitest.Client, gatewayRef string, fields ...J) {
			publishSettlement(c, buildRequest(gatewayRef, fields))
		},
	}
}

func TestCaptureOfExistingOrder(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	for route, report := range listCaptureRoutes() {
		run("SettlesThenGoesToWallet/"+route, func(t *testing.T, c *apitest.Client) {
			createOrder(c, "gateway")
			report(c, "ref-1")
			c.Get("/settlements/o1").Has(J{"status": "settled", "gateway_ref": "ref-1"})
			report(c, "ref-2")
			report(c, "ref-2")
			c.Get("/settlements/o1").Has(J{"unapplied_payments.#.gateway_ref": []string{"ref-2"}})
			c.Get("/alerts?status=open").Has(J{"items.#.kind": []string{"unapplied_payment"}})
			c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
		})
		run("VoidedOrder/"+route, func(t *testing.T, c *apitest.Client) {
			createOrder(c, "gateway")
			c.Post("/orders/o1/void", nil).Is(200)
			report(c, "ref-1")
			c.HasBooks(walletCaptureBooks)
		})
	}
	run("OneBatch", func(t *testing.T, c *apitest.Client) {
		second := buildSale(J{"gateway_ref": "ref-2"})
		c.Post("/settlement-batches", J{"items": []J{buildSale(J{"gateway_ref": nil}), buildSale(), buildSale(), second, second}}).
			Has(J{"results.#.status_code": []int{201, 200, 200, 200, 200}})
		c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
	})
	run("CrewOrder", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 85_000, "s1")[0].start("a1").do("complete", nil).Is(200)
		createOrder(c, "gateway", noAgent)
		c.Post("/settlements", buildSale(noAgent)).Is(200)
		draftPayout(c).Has(J{"total_minor": 85_000})
		c.HasBooks(saleBooks)
	})
	run("EventWithOtherTerms", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		publishSettlement(c, buildSale(J{"gateway_ref": "ref-2", "agent_id": "a2"}))
		c.Get("/alerts?kind=unbooked_capture&status=open").Has(J{"items.#": 0})
		c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
	})
	run("Warranty", func(t *testing.T, c *apitest.Client) {
		createWarrantyPackage(c)
		c.Post("/warranties", buildWarrantyPurchase(J{"gateway_ref": nil})).Is(201).Has(J{"status": "pending_payment"})
		c.Post("/warranties", buildWarrantyPurchase()).Is(200).Has(J{"status": "active"})
		c.Post("/warranties", buildWarrantyPurchase(J{"gateway_ref": "ref-2"})).Is(200)
		c.HasBooks(sumBooks(warrantyBooks, Books{"cash_gateway": warrantyPrice, "customer_wallet": warrantyPrice}))
		postRefund(c, "r1", warrantyPrice, "duplicate", toSource, J{"order_id": "o-w1"}).Is(201)
		reportRefundResult(c, "r1", "succeeded").Is(200)
		c.Get("/warranties/w1").Has(J{"status": "active"})
		c.HasBooks(warrantyBooks)
	})
}

func TestUnbookedCaptureAlert(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	captured := J{"gateway_ref": "ref-2"}
	conflicting, malformed := buildSale(captured, J{"customer_id": "c2"}), buildSale(captured, J{"order_id": "o2", "currency": "ZZZ"})
	attempt := J{"attempt_id": "second", "method": "gateway", "gateway_ref": "ref-2"}
	for name, request := range map[string]struct {
		path   string
		body   J
		status int
	}{
		"ConflictingSettlement": {"/settlements", conflicting, 409},
		"MalformedSettlement":   {"/settlements", malformed, 422},
		"ConflictingBatchItem":  {"/settlement-batches", J{"items": []J{conflicting}}, 200},
		"MalformedBatchItem":    {"/settlement-batches", J{"items": []J{malformed}}, 200},
		"OversizedBatch":        {"/settlement-batches", J{"items": append(slices.Repeat([]J{buildSale()}, saga.MaxBatchWeight), conflicting)}, 422},
		"MalformedBatch":        {"/settlement-batches", J{"items": []J{conflicting}, "unknown": 1}, 422},
		"ResultOfUnknownOrder":  {"/settlements/o2/gateway-results", buildCapture("ref-2"), 404},
		"ResultWithoutAmount":   {"/settlements/o1/gateway-results", buildCapture("ref-2", J{"amount_minor": nil}), 422},
		"AttemptOfUnknownOrder": {"/settlements/o2/attempts", attempt, 404},
		"AttemptWithLargeFee":   {"/settlements/o1/attempts", mergeFields(attempt, J{"gateway_fee_minor": salePrice + 1}), 422},
		"MalformedTopup":        {"/topups", buildTopup(captured, J{"owner_type": "agent"}), 422},
		"UnknownPackage":        {"/warranties", buildWarrantyPurchase(captured), 404},
		"MalformedEvent":        {"/events", apitest.BuildEvent("OrderCompleted", J{"order_id": "o2", "settlement": malformed}), 422},
		"ConflictingEvent":      {"/events", apitest.BuildEvent("OrderStageChanged", J{"order_id": "o1", "stage": "paid", "settlement": conflicting}), 201},
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			createSale(c)
			c.Post(request.path, request.body).Is(request.status)
			c.AwaitConsumers()
			c.Get("/alerts?kind=unbooked_capture&status=open").Has(J{"items.#.subject": []string{"ref-2"}})
			c.HasBooks(saleBooks)
		})
	}
	run("OpenUntilBooked", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 200_000, "s1")
		for range 2 {
			c.Post("/settlements", buildSale(noAgent)).IsRejected(422, "plan_exceeds_commission")
		}
		requireAlerts(t, c, "unbooked_capture", "ref-o1", "open")
		c.Post("/topups", buildTopup(J{"gateway_ref": "ref-o1"})).Is(201)
		requireAlerts(t, c, "unbooked_capture", "ref-o1", "resolved")
		c.HasBooks(walletCaptureBooks)
	})
	run("OpenUntilAdminResolves", func(t *testing.T, c *apitest.Client) {
		reportCapture(c, "ref-2").Is(404)
		path := "/alerts/" + requireAlerts(t, c, "unbooked_capture", "ref-2", "open").Get("items.0.alert_id").Str + "/resolve"
		c.WithScopes("read", "write", "ops").Post(path, nil).Is(403)
		c.Post(path, nil).Is(200).Has(J{"status": "resolved"})
		c.HasBooks(Books{})
	})
	run("ReusedIdempotencyKey", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "gateway")
		reportCapture(c.WithIdempotencyKey("key-1"), "ref-1").Is(200)
		requireKeyConflict(reportCapture(c.WithIdempotencyKey("key-1"), "ref-2"))
		requireAlerts(t, c, "unbooked_capture", "ref-2", "open")
		c.HasBooks(saleBooks)
	})
	run("TemporalUpdate", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "gateway")
		require.NotNil(t, sendSettlementUpdate(t, c, "gateway-result", buildCapture("ref-2", J{"gateway_fee_minor": salePrice + 1})))
		requireAlerts(t, c, "unbooked_capture", "ref-2", "open")
		c.HasBooks(Books{})
	})
	run("NoneForFailureOrBookedReference", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		c.Post("/settlements/o2/gateway-results", J{"gateway_ref": "ref-2", "outcome": "failed"}).Is(404)
		c.Post("/settlements", buildSale(J{"order_id": "o2"})).IsRejected(409, "gateway_ref_used")
		c.Get("/alerts?kind=unbooked_capture").Has(J{"items.#": 0})
		c.HasBooks(saleBooks)
	})
}

// createDoubleCapture creates a sale on 10 December, and a second capture ref-2 on the 12th. It returns the latter's topup_id.
func createDoubleCapture(c *apitest.Client) string {
	createSale(c, occurOn("2026-12-10"))
	return reportCapture(c, "ref-2", occurOn("2026-12-12")).Is(200).Get("unapplied_payments.0.topup_id").Str
}

// spendWallet pays order o2 of salePrice from the customer's wallet, which adds walletSaleBooks.
func spendWallet(c *apitest.Client, fields ...J) apitest.Response {
	return c.Post("/settlements", apitest.BuildOrder("o2", "wallet", salePrice, fields...)).Is(201)
}

var walletSaleBooks = sumBooks(saleBooks, Books{"cash_gateway": -salePrice, "customer_wallet": -salePrice})

func returnDuplicate(c *apitest.Client, refundID string, fields ...J) apitest.Response {
	return postRefund(c, refundID, salePrice, "duplicate", mergeFields(toSource, fields...))
}

func TestUnappliedPaymentReturn(t *testing.T) {
	t.Parallel()
	run := startScenarios(t, apitest.AllowLoopback)
	doubleCaptureBooks := sumBooks(saleBooks, walletCaptureBooks)
	run("LeavesTheSale", func(t *testing.T, c *apitest.Client) {
		provider := sandbox.New()
		useGateway(t, c, provider)
		createDoubleCapture(c)
		returnDuplicate(c, "r1").Is(201)
		c.WaitUntil("/refunds/r1", J{"status": "settled"})
		require.Equal(t, "ref-2", provider.ListRefunds()[0].GatewayRef)
		c.AwaitConsumers()
		listEvents(c, "RefundSettled").Has(J{"items.#": 0})
		c.Get("/credit-notes").Has(J{"items.#": 0})
		c.HasBooks(saleBooks)
		returnDuplicate(c, "r2").IsInvalidField("borne_by")
		postRefund(c, "r3", salePrice, "no_show").Is(201)
		c.HasBooks(walletCaptureBooks)
	})
	run("PendingReturnCannotBeSpentAndHoldsNothing", func(t *testing.T, c *apitest.Client) {
		createDoubleCapture(c)
		returnDuplicate(c, "r1").Is(201).Has(J{"status": "pending"})
		spendWallet(c).Has(J{"failure_reason": "insufficient_funds"})
		draftPayout(c).Has(J{"total_minor": 85_000})
		c.HasBooks(sumBooks(saleBooks, Books{"cash_gateway": salePrice, "refund_clearing": salePrice}))
		postRefund(c, "r2", salePrice, "no_show").Is(201)
		reportRefundResult(c, "r1", "succeeded").Is(200)
		c.HasBooks(walletCaptureBooks)
	})
	run("GatewayRefChoosesAmongSeveral", func(t *testing.T, c *apitest.Client) {
		createDoubleCapture(c)
		reportCapture(c, "ref-3").Is(200)
		returnDuplicate(c, "r1").IsInvalidField("gateway_ref")
		returnDuplicate(c, "r1", J{"gateway_ref": "ref-4"}).IsInvalidField("gateway_ref")
		returnDuplicate(c, "r1", J{"gateway_ref": "ref-3"}).Is(201).Has(J{"gateway_ref": "ref-3"})
		returnDuplicate(c, "r2", J{"gateway_ref": "ref-3"}).Is(409)
		reportRefundResult(c, "r1", "succeeded").Is(200)
		c.HasBooks(doubleCaptureBooks)
	})
	run("RejectedToWalletOrWhenSpent", func(t *testing.T, c *apitest.Client) {
		createDoubleCapture(c)
		postRefund(c, "r1", salePrice, "duplicate").IsInvalidField("destination")
		spendWallet(c)
		returnDuplicate(c, "r1").Is(409)
		c.HasBooks(sumBooks(doubleCaptureBooks, walletSaleBooks))
	})
	run("DuplicateOfSaleNeedsBearer", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		postRefund(c, "r1", salePrice, "duplicate").IsInvalidField("borne_by")
		postRefund(c, "r1", salePrice, "duplicate", J{"borne_by": "agent"}).Is(201)
		c.HasBooks(walletCaptureBooks)
	})
	run("VoidedOrder", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "gateway")
		c.Post("/orders/o1/void", nil).Is(200)
		reportCapture(c, "ref-1").Is(200)
		postRefund(c, "r1", salePrice, "cancelled", toSource).Is(201)
		reportRefundResult(c, "r1", "succeeded").Is(200)
		c.HasBooks(Books{})
	})
	failReturn := func(c *apitest.Client) {
		createDoubleCapture(c)
		returnDuplicate(c, "r1", occurOn("2026-12-14")).Is(201)
		reportRefundResult(c, "r1", "failed", occurOn("2026-12-20")).Is(200).Has(J{"status": "failed"})
	}
	run("FailureRestoresTheWallet", func(t *testing.T, c *apitest.Client) {
		failReturn(c)
		reportRefundResult(c, "r1", "failed").Is(200)
		c.HasBooks(doubleCaptureBooks)
	})
	run("BackdatedSuccessAfterFailure", func(t *testing.T, c *apitest.Client) {
		failReturn(c)
		for range 2 {
			reportRefundResult(c, "r1", "succeeded", occurOn("2026-12-15")).Is(200).Has(J{"status": "settled"})
		}
		c.HasBooks(saleBooks)
	})
	run("SuccessAfterFailureAndSpending", func(t *testing.T, c *apitest.Client) {
		failReturn(c)
		spendWallet(c)
		reportRefundResult(c, "r1", "succeeded").Is(200).Has(J{"excess": true})
		requireAlerts(t, c, "excess_refund", "r1", "open")
		c.HasBooks(sumBooks(doubleCaptureBooks, walletSaleBooks, Books{"cash_gateway": -salePrice, "refund_expense": salePrice}))
	})
	run("ConcurrentReturns", func(t *testing.T, c *apitest.Client) {
		createDoubleCapture(c)
		c.Post("/topups", buildTopup()).Is(201)
		responses := apitest.RunConcurrently(4, func(i int) apitest.Response {
			return returnDuplicate(c, fmt.Sprint("r", i), J{"gateway_ref": "ref-2", "gateway_refund_ref": fmt.Sprint("re-", i)})
		})
		require.Equal(t, map[int]int{201: 1, 409: 3}, apitest.CountStatuses(responses))
		c.HasBooks(doubleCaptureBooks)
	})
	run("ProviderRefundSkipsTheGateway", func(t *testing.T, c *apitest.Client) {
		provider := sandbox.New()
		useGateway(t, c, provider)
		createDoubleCapture(c)
		returnDuplicate(c, "r1", J{"gateway_refund_ref": "re-1"}).Is(201).Has(J{"status": "settled"})
		postRefund(c, "r2", salePrice, "no_show", toSource, J{"gateway_refund_ref": "re-1"}).IsRejected(409, "gateway_refund_ref_used")
		postRefund(c, "r2", salePrice, "no_show", J{"gateway_refund_ref": "re-2"}).IsInvalidField("destination")
		postRefund(c, "r2", salePrice, "no_show", toSource, J{"gateway_refund_ref": "re-2"}).Is(201).Has(J{"status": "settled"})
		c.AwaitConsumers()
		require.Empty(t, provider.ListRefunds())
		c.HasBooks(Books{})
	})
}

func reverseTopup(c *apitest.Client, topupID string, fields ...J) apitest.Response {
	return c.Post("/topups/"+topupID+"/reverse", mergeFields(J{"reason": "mistyped"}, fields...))
}

func TestCaptureReversal(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("MistypedAmountFreesTheReference", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "gateway")
		topupID := reportCapture(c, "ref-o1", J{"amount_minor": 10_800, "gateway_fee_minor": 200}).Is(200).Get("unapplied_payments.0.topup_id").Str
		reverseTopup(c.WithScopes("read", "write", "ops"), topupID).Is(403)
		reverseTopup(c, topupID).Is(200)
		c.HasBooks(Books{})
		reportCapture(c, "ref-o1").Is(200).Has(J{"status": "settled"})
		reverseTopup(c, topupID).Is(200)
		c.Post("/topups", buildTopup(J{"gateway_ref": "ref-o1"})).IsRejected(409, "gateway_ref_used")
		c.HasBooks(saleBooks)
	})
	run("Topup", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup(J{"gateway_ref": "ref-1", "amount_minor": 1})).Is(201)
		reverseTopup(c, "t1").Is(200)
		c.Post("/topups", buildTopup(J{"gateway_ref": "ref-1", "topup_id": "t2"})).Is(201)
		c.HasBooks(walletCaptureBooks)
	})
	run("RejectedWhenSpent", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup(J{"gateway_ref": "ref-o1"})).Is(201)
		spendWallet(c)
		reverseTopup(c, "t1").IsRejected(409, "insufficient_funds")
		c.Post("/settlements", buildSale()).IsRejected(409, "gateway_ref_used")
		c.HasBooks(saleBooks)
	})
	run("RejectedWhenReturned", func(t *testing.T, c *apitest.Client) {
		topupID := createDoubleCapture(c)
		c.Post("/topups", buildTopup()).Is(201)
		returnDuplicate(c, "r1", J{"gateway_refund_ref": "re-1"}).Is(201)
		reverseTopup(c, topupID).Is(409)
		c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
	})
	run("UnappliedCash", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "cod")
		reportCapture(c, "ref-o1").Is(200)
		reverseTopup(c, c.Post("/settlements/o1/cod-collection", nil).Is(200).Get("unapplied_payments.0.topup_id").Str).Is(200)
		c.HasBooks(saleBooks)
	})
}
