package product

import (
	"net/http"
	"slices"
)

// probe is a request that is timed at each size. Each of its calls has its own agent, customer, order and id,
// and the same call of a later probe has the same, so it finds what the earlier ones made.
type probe struct{ method, path, body string }

func gets(paths ...string) (probes []probe) {
	for _, path := range paths {
		probes = append(probes, probe{method: http.MethodGet, path: path})
	}
	return probes
}

func post(path, body string) probe { return probe{http.MethodPost, path, body} }

var probes = slices.Concat(reads, writes, readsOfWhatWasWritten, pages)

// The limits are such that a page is as full at the smaller size as at the larger.
// The workload has no match for some filters, which is their worst case.
var reads = gets(
	"/settlements/{order}", "/orders/{order}", "/settlements", "/settlements?agent_id={agent}&limit=50",
	"/settlements?customer_id={customer}&limit=3", "/settlements?status=failed", "/settlements?method=wallet",
	"/settlements?method=partner_wallet", "/settlements?partner_id=nobody", "/settlements?currency=EUR",
	"/earnings?recipient_id={agent}&limit=50", "/earnings?order_id={order}", "/earnings?status=money_received",
	"/earnings?status=accrued", "/earnings?kind=referral_reward&limit=1", "/earnings?source=returned_payout", "/earnings?currency=EUR",
	"/recipients/{agent}/earnings?currency=VND", "/recipients/{agent}/wallet?currency=VND",
	"/customers/{customer}/loyalty", "/agents/{agent}/profile",
	"/notifications", "/notifications?recipient_id={customer}&limit=3", "/notifications?kind=maintenance_due",
	"/journal?from={midway}", "/journal?order_id={order}", "/journal?account=customer_wallet&from={midway}",
	"/journal?account=bad_debt_expense", "/journal?owner_id={agent}&limit=50", "/journal?currency=EUR",
	"/balances/agent_payable?currency=VND", "/balances/agent_payable?currency=VND&as_of={midway}",
	"/balances/agent_payable?currency=VND&owner_id={agent}", "/balances/agent_payable?currency=VND&owner_id={agent}&as_of={midway}",
	"/balances/agent_payable/owners?currency=VND", "/balances/agent_payable/owners?currency=VND&as_of={midway}",
	"/reports/trial-balance?currency=VND", "/reports/trial-balance?currency=VND&as_of={midway}",
	"/reports/income?currency=VND", "/reports/vat?currency=VND", "/reports/deferred-revenue?currency=VND",
	"/reports/statement?currency=VND&account=cash_gateway", "/reports/statement?currency=VND&account=agent_payable&owner_id={agent}&limit=50",
	"/events", "/events?ordering_key={order}", "/events?event_name=ComplaintResolved", "/consumers", "/dead-letters",
	"/policy", "/tenant", "/periods", "/reconciliations", "/recognition-runs", "/subscriptions",
)

const (
	money   = `"amount_minor":100000,"currency":"VND"`
	parties = money + `,"customer_id":"{customer}","agent_id":"{agent}"`
)

var writes = []probe{
	post("/settlements", `{"order_id":"w-{id}","method":"wallet",`+parties+`}`),
	post("/settlements", `{"order_id":"g-{id}","method":"gateway",`+parties+`}`),
	post("/settlements/g-{id}/gateway-results", `{"outcome":"failed","gateway_ref":"g-{id}","amount_minor":100000}`),
	post("/settlements/g-{id}/attempts", `{"attempt_id":"{id}","method":"cod"}`),
	post("/settlements/g-{id}/cod-collection", ""),
	post("/settlements/g-{id}/cod-remittance", `{"amount_minor":50000}`),
	post("/debt-repayments", `{"repayment_id":"{id}","agent_id":"{agent}","amount_minor":50000,"currency":"VND"}`),
	post("/topups", `{"topup_id":"{id}","owner_type":"customer","owner_id":"{customer}",`+money+`}`),
	post("/gateway-transfers", `{"transfer_id":"{id}",`+money+`}`),
	post("/adjustments", `{"adjustment_id":"{id}","reason":"A test","currency":"VND","lines":[{"account":"cash_bank","debit_minor":1},{"account":"opening_equity","credit_minor":1}]}`),
	post("/earnings", `{"earning_id":"{id}","kind":"referral_reward","recipient_id":"{customer}",`+money+`}`),
	post("/earnings/{id}/confirm", ""),
	post("/earnings/{id}/cancel", ""),
	post("/payout-orders", `{"payout_order_id":"{id}","kind":"agency_commission","currency":"VND","recipient_ids":["{agent}"]}`),
	post("/payout-orders/{id}/approve", ""),
	post("/payout-orders/{id}/mark-paid", ""),
	post("/refunds", `{"refund_id":"{id}","order_id":"{order}","amount_minor":1000,"fault":"goodwill","destination":"wallet"}`),
	post("/events", `{"event_id":"{id}","event_name":"ComplaintOpened","payload":{"complaint_id":"{id}","order_id":"{order}","agent_id":"{agent}"}}`),
	post("/orders/s-{id}/steps", `{`+money+`,"steps":[{"order_step_id":"{id}","weight_bps":10000,"commission_bps":1000}]}`),
	post("/steps/{id}/assignments", `{"agent_id":"{agent}","role":"lead"}`),
	post("/steps/{id}/accept", `{"agent_id":"{agent}"}`),
	post("/steps/{id}/split", `{"overridden_by":"{agent}","splits":[{"agent_id":"{agent}","split_bps":6000},{"agent_id":"helper","split_bps":4000}]}`),
	post("/steps/{id}/decline", `{"agent_id":"helper"}`),
	post("/steps/{id}/complete", ""),
	post("/orders/s-{id}/void", ""),
	post("/warranty-packages", `{"package_id":"{id}","name":"A year","price_minor":1200000,"currency":"VND","months":12,"quotas":{"maintenance":1,"repair":1}}`),
	post("/warranties", `{"customer_warranty_id":"{id}","package_id":"{id}","customer_id":"{customer}","payment":{"order_id":"p-{id}","method":"wallet"}}`),
	post("/warranty-claims", `{"warranty_claim_id":"{id}","customer_warranty_id":"{id}","type":"repair"}`),
	post("/warranty-claims/{id}/approve", ""),
	post("/warranty-claims/{id}/complete", `{"agent_id":"{agent}","cost_minor":1000}`),
	post("/warranties/{id}/cancel", `{"destination":"wallet"}`),
}

var readsOfWhatWasWritten = gets(
	"/refunds?limit=20", "/refunds/{id}", "/credit-notes?limit=20", "/complaints?limit=20", "/topups?limit=20", "/adjustments/{id}",
	"/gateway-transfers?limit=20", "/debt-repayments?limit=20", "/earnings/{id}", "/payout-orders?limit=20", "/payout-orders/{id}",
	"/steps?limit=20", "/orders/s-{id}/steps", "/warranties?limit=20", "/warranties/{id}", "/warranty-claims?limit=20",
	"/events/{id}", "/events/{id}/deliveries", "/alerts?limit=1",
)

var pages = gets(
	"/console", "/console/waiting", "/console/alerts", "/console/orders", "/console/payouts", "/console/claims", "/console/cash",
	"/console/dead-letters", "/console/orders/{order}", "/console/refunds/{id}", "/console/steps/{id}", "/console/payouts/{id}",
	"/console/warranties/{id}", "/console/claims/{id}", "/console/recipients/{agent}", "/console/events/{id}",
	"/console/reports/income", "/console/reports/trial-balance", "/console/reports/vat", "/console/reports/deferred-revenue",
)
