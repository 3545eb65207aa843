package audit_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/torture/audit"
	"github.com/reckon-ledger/reckon/torture/record"
)

// soundRun is an order of 100,000, of which the gateway has refunded half.
func soundRun() *audit.Evidence {
	arrivals := []audit.Arrival{{EventID: "created"}, {EventID: "settled"}, {EventID: "created"}, {EventID: "refunded"}}
	return &audit.Evidence{
		Tenants: []record.Tenant{{Name: "t", ID: "t", Zone: "UTC", Currency: "VND", VATBPS: 800, CommissionBPS: 1500}},
		Calls: []*record.Call{
			{Tenant: "t", Op: record.Settle, ID: "o", Status: http.StatusCreated, Body: record.Body{OrderID: "o", Method: "gateway", GatewayRef: "p", Amount: 100_000, AgentID: "a"}},
			{Tenant: "t", Op: record.Refund, ID: "r", Status: http.StatusCreated, Ending: "settled", Body: record.Body{OrderID: "o", Amount: 50_000, Fault: "damage", Destination: "source"}},
		},
		Entries: []audit.Entry{sale("e1", "settlement", "o", 100_000, -7407, -13_889, -78_704), sale("e2", "refund", "r", -50_000, 3703, 6944, 39_353)},
		Events: []audit.Event{
			{ID: "created", TenantID: "t", Name: "SettlementCreated", Key: "o"},
			{ID: "settled", TenantID: "t", Name: "SettlementSettled", Key: "o", EntryID: "e1"},
			{ID: "refunded", TenantID: "t", Name: "RefundSettled", Key: "o", EntryID: "e2"},
		},
		Refunds: []audit.GatewayRefund{{RefundID: "r", AmountMinor: 50_000, Currency: "VND"}},
		Webhook: arrivals, Kafka: slices.Clone(arrivals),
	}
}

func sale(id, kind, recordID string, amounts ...int64) audit.Entry {
	return audit.Entry{
		ID: id, TenantID: "t", Kind: kind, RecordID: recordID, OrderID: "o", Currency: "VND", EffectiveOn: "2026-12-10",
		Accounts: []string{"cash_gateway", "vat_payable", "revenue_commission", "agent_payable"}, Owners: []string{"", "", "", "a"}, Amounts: amounts,
	}
}

func TestASoundRunHasNoFindings(t *testing.T) {
	t.Parallel()
	assert.Empty(t, audit.Run(soundRun()))

	unanswered := soundRun()
	unanswered.Calls[1].Status, unanswered.Calls[1].Doubt, unanswered.Calls[1].Ending = 0, true, ""
	assert.Empty(t, audit.Run(unanswered), "a request with no answer may have been posted")
}

func TestEachBreachIsFound(t *testing.T) {
	t.Parallel()
	for name, breach := range map[string]struct {
		rule   audit.Rule
		tamper func(*audit.Evidence)
	}{
		"a lost entry":             {audit.Lost, func(e *audit.Evidence) { e.Entries = e.Entries[:1] }},
		"a rounding slip":          {audit.Lost, func(e *audit.Evidence) { e.Entries[1].Amounts = []int64{-50_000, 3704, 6944, 39_352} }},
		"a doubled entry":          {audit.Unexplained, func(e *audit.Evidence) { e.Entries = append(e.Entries, e.Entries[0]) }},
		"a refusal posted":         {audit.Unexplained, func(e *audit.Evidence) { e.Calls[1].Status = http.StatusConflict }},
		"the wrong bearer":         {audit.Lost, func(e *audit.Evidence) { e.Calls[1].Body.Fault = "goodwill" }},
		"a refund before its sale": {audit.Overdrawn, func(e *audit.Evidence) { e.Entries[1].EffectiveOn = "2026-12-09" }},
		"a debt with no event":     {audit.EventDiff, func(e *audit.Evidence) { e.Entries[1].Accounts[3] = "agent_debt" }},
		"two creations":            {audit.WrongAnswer, func(e *audit.Evidence) { e.Calls = append(e.Calls, e.Calls[0]) }},
		"a refund not made":        {audit.GatewayDiff, func(e *audit.Evidence) { e.Refunds = nil }},
		"a refund doubled":         {audit.GatewayDiff, func(e *audit.Evidence) { e.Refunds = append(e.Refunds, e.Refunds[0]) }},
		"a lost event":             {audit.EventDiff, func(e *audit.Evidence) { e.Events, e.Kafka, e.Webhook = e.Events[:2], e.Kafka[:2], e.Webhook[:2] }},
		"a lost delivery":          {audit.Undelivered, func(e *audit.Evidence) { e.Webhook = e.Webhook[:3] }},
		"an overtaking":            {audit.OutOfOrder, func(e *audit.Evidence) { e.Kafka = e.Kafka[1:] }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			evidence := soundRun()
			breach.tamper(evidence)
			var rules []audit.Rule
			for _, finding := range audit.Run(evidence) {
				rules = append(rules, finding.Rule)
			}
			assert.Contains(t, rules, breach.rule)
		})
	}
}
