package db

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// hashJSON decodes and validates body as an R, as the API does, and returns its request hash in hexadecimal.
func hashJSON[R any](t *testing.T, body string) string {
	t.Helper()
	var request R
	require.NoError(t, decode.UnmarshalAndValidate([]byte(body), &request, time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)))
	hash, invalid := hashRequest(&request)
	require.Nil(t, invalid)
	return hex.EncodeToString(hash)
}

// Format 1 computed the expected hashes and stored them on its rows. If one changes, a retry of a stored request gets
// 409 id_conflict. A new field must be omitzero with no default filled in, and existing fields must keep their order.
func TestRequestHashMatchesFormat1(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name           string
		hashBody       func(t *testing.T, body string) string
		expected, body string
	}{
		{
			"Settlement/RequiredFields", hashJSON[settlement.Request], "1acb8c5d136f92bb815d8ee27250366e",
			`{"order_id":"o1","amount_minor":108000,"currency":"VND","customer_id":"c1","method":"gateway"}`,
		},
		{
			"Settlement/AllFields", hashJSON[settlement.Request], "65da8f391ab9b3a1c6514c78e8c28d23",
			`{"order_id":"o1","amount_minor":108000,"currency":"VND","customer_id":"c1","method":"gateway","agent_id":"a1","gateway_ref":"g1","gateway_fee_minor":2000,"commission_bps":0,"occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"PartnerSettlement/AllFields", hashJSON[settlement.Request], "3ba242cda9791d4f986ee3aa66f35819",
			`{"order_id":"o1","amount_minor":108000,"currency":"vnd","customer_id":"c1","method":"partner_wallet","partner_id":"p1","agent_id":"a1","commission_bps":1500,"occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"Topup/RequiredFields", hashJSON[funds.TopupRequest], "dd4b345d85bce5c7e206682b4382f046",
			`{"topup_id":"t1","owner_type":"customer","owner_id":"c1","amount_minor":500000,"currency":"VND"}`,
		},
		{
			"Topup/AllFields", hashJSON[funds.TopupRequest], "710c3d2aab3622188887c67bbc8f4bd8",
			`{"topup_id":"t1","owner_type":"customer","owner_id":"c1","amount_minor":500000,"currency":"VND","gateway_ref":"g1","gateway_fee_minor":5000,"occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"GatewayTransfer/RequiredFields", hashJSON[funds.GatewayTransferRequest], "86a7121eb9bd21d4c0bf3c52f61f9659",
			`{"transfer_id":"t1","amount_minor":400000,"currency":"VND"}`,
		},
		{
			"GatewayTransfer/AllFields", hashJSON[funds.GatewayTransferRequest], "ac2306b80b589e220ffffd114882f50a",
			`{"transfer_id":"t1","amount_minor":400000,"currency":"VND","occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"DebtRepayment/RequiredFields", hashJSON[funds.DebtRepaymentRequest], "101750a6546625a412807c4088b5fc5d",
			`{"repayment_id":"r1","agent_id":"a1","amount_minor":1000,"currency":"VND"}`,
		},
		{
			"DebtRepayment/AllFields", hashJSON[funds.DebtRepaymentRequest], "02aaa3c108e8056776fd94e6f29387ea",
			`{"repayment_id":"r1","agent_id":"a1","amount_minor":1000,"currency":"VND","occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"Adjustment/RequiredFields", hashJSON[funds.AdjustmentRequest], "ff7b65810a1fa78d9b867f0c9a86b560",
			`{"adjustment_id":"j1","reason":"Phí <trễ> & \"fee\"","currency":"VND","lines":[{"account":"cash_bank","debit_minor":5},{"account":"opening_equity","credit_minor":5}]}`,
		},
		{
			"Adjustment/AllFields", hashJSON[funds.AdjustmentRequest], "e5a278d3a477a01bf1f58818d79d7d7f",
			`{"adjustment_id":"j1","reason":"Fee","currency":"VND","lines":[{"account":"customer_wallet","owner_id":"c1","debit_minor":5},{"account":"partner_wallet","owner_id":"p1","credit_minor":5}],"occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"Earning/RequiredFields", hashJSON[earning.Request], "b7582df9bcc427d1ef96204cb4e56469",
			`{"earning_id":"e1","kind":"referral_reward","recipient_id":"a1","amount_minor":7000,"currency":"VND"}`,
		},
		{
			"Earning/AllFields", hashJSON[earning.Request], "eae2d8fb15424b6c12951cfc9f6468c1",
			`{"earning_id":"e1","kind":"referral_reward","recipient_id":"a1","amount_minor":7000,"currency":"VND","occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
		{
			"Reconciliation/RequiredFields", hashJSON[audit.Request], "44136fa355b3678a1146ad16f7e8649e",
			`{}`,
		},
		{
			"Reconciliation/AllFields", hashJSON[audit.Request], "91d16b1caecec725489ccae0c9b88bd4",
			`{"reconciliation_id":"r1"}`,
		},
		{
			"PayoutOrder/RequiredFields", hashJSON[payout.Request], "85de99c00066434ba45738e4b05d24b3",
			`{"payout_order_id":"0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21","kind":"agency_commission","currency":"VND"}`,
		},
		{
			"PayoutOrder/AllFields", hashJSON[payout.Request], "ef94dfa2350d06ad11a816fc352434b7",
			`{"payout_order_id":"0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21","kind":"agency_commission","currency":"VND","recipient_ids":["a2","a1"]}`,
		},
		{
			"WarrantyPackage/RequiredFields", hashJSON[warranty.Terms], "d299d04892563b24c2fd2e3d0851d913",
			`{"package_id":"p1","name":"Home care","price_minor":1296000,"currency":"VND","months":12,"quotas":{"repair":1}}`,
		},
		{
			"WarrantyPackage/AllFields", hashJSON[warranty.Terms], "099a87590bd006023a552c5ef650ed0b",
			`{"package_id":"p1","name":"Home care","price_minor":1296000,"currency":"VND","months":12,"quotas":{"maintenance":2,"repair":5},"maintenance_every_months":6}`,
		},
		{
			"Warranty/RequiredFields", hashJSON[warranty.Purchase], "1ea224b2e42c3b6a45b3a51c3bd082ff",
			`{"customer_warranty_id":"w1","package_id":"p1","customer_id":"c1","payment":{"order_id":"o1","method":"wallet"}}`,
		},
		{
			"Warranty/AllFields", hashJSON[warranty.Purchase], "d0c4628596c2d4cbb3d67f0d234be317",
			`{"customer_warranty_id":"w1","package_id":"p1","customer_id":"c1","starts_on":"2026-12-15","payment":{"order_id":"o1","method":"gateway","gateway_ref":"g1","gateway_fee_minor":18000,"occurred_at":"2026-12-01T09:30:00.123456+07:00"}}`,
		},
		{
			"WarrantyClaim/RequiredFields", hashJSON[warranty.ClaimRequest], "27409929cb6990c1e739c76b2bfc7889",
			`{"warranty_claim_id":"k1","customer_warranty_id":"w1","type":"maintenance"}`,
		},
		{
			"WarrantyClaim/AllFields", hashJSON[warranty.ClaimRequest], "e5f21877e99f39d8e15cfe32671e0a48",
			`{"warranty_claim_id":"k1","customer_warranty_id":"w1","type":"maintenance","agent_id":"a1"}`,
		},
		{
			"Plan/RequiredFields", hashJSON[step.PlanRequest], "213206455653b7de8e266e3432ed783b",
			`{"order_id":"o1","amount_minor":99999,"currency":"VND","steps":[{"order_step_id":"s1","weight_bps":7000,"commission_bps":1500},{"order_step_id":"s2","weight_bps":3000,"commission_bps":0}]}`,
		},
		{
			"Refund/RequiredFields", hashJSON[refund.Request], "09ae95d77ff5df98efb74b84eec73ae1",
			`{"refund_id":"r1","order_id":"o1","amount_minor":54000,"fault":"goodwill","destination":"source"}`,
		},
		{
			"Refund/AllFields", hashJSON[refund.Request], "fcf34a0025185d7cd16a00abdd499b9f",
			`{"refund_id":"r1","order_id":"o1","amount_minor":54000,"fault":"goodwill","destination":"source","occurred_at":"2026-12-01T09:30:00.123456+07:00"}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, test.expected, test.hashBody(t, test.body))
		})
	}
}
