package decode_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/inbound"
)

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// requireRejectionOrRoundTrip requires that body is rejected, or that its request survives a JSON round trip, as it
// must in Temporal.
func requireRejectionOrRoundTrip[T any](t *testing.T, body []byte) {
	var request, decoded T
	if err := decode.UnmarshalAndValidate(body, &request, now); err != nil {
		require.Contains(t, []int{400, 422}, problem.FromError(err).Status)
		return
	}
	written, err := json.Marshal(request)
	require.NoError(t, err)
	require.NoError(t, decode.UnmarshalAndValidate(written, &decoded, now))
}

func FuzzRequest(f *testing.F) {
	f.Add([]byte(`{"order_id":"o","method":"cod","amount_minor":5,"currency":"vnd","customer_id":"c","agent_id":"a","occurred_at":"2026-01-01T00:00:00+07:00"}`))
	f.Add([]byte(`{"adjustment_id":"a","reason":"r","currency":"VND","lines":[{"account":"cash_bank","debit_minor":1},{"account":"cash_gateway","credit_minor":1}]}`))
	f.Add([]byte(`{"amount_minor":5,"currency":"VND","steps":[{"order_step_id":"s","weight_bps":10000,"commission_bps":0}]}`))
	f.Add([]byte(`{"payout_delay":"1h30m","vat_rates":[{"from":"2026-01-01","bps":800}],"agent_faults":["fraud"]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		requireRejectionOrRoundTrip[settlement.Request](t, body)
		requireRejectionOrRoundTrip[funds.AdjustmentRequest](t, body)
		requireRejectionOrRoundTrip[step.Outline](t, body)
		requireRejectionOrRoundTrip[tenant.PolicyChange](t, body)
	})
}

func FuzzInboundEvent(f *testing.F) {
	const head = `{"event_id":"0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21","extra":[1e2],"event_name":`
	f.Add([]byte(head + `"ComplaintOpened","payload":{"complaint_id":"c","order_id":"o"}}`))
	f.Add([]byte(head + `"OrderCompleted","payload":{"order_id":"o","settlement":{"method":"cod","amount_minor":5,"currency":"VND","customer_id":"c","agent_id":"a"}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var posted inbound.Envelope
		if decode.UnmarshalAndValidate(body, &posted, now) != nil {
			return
		}
		event, err := posted.ToEvent(uuid.Max, now)
		if err != nil {
			require.NotNil(t, problem.FromError(err), "%v", err)
			return
		}
		_, err = event.Decode()
		require.NoError(t, err, "an accepted event must be decodable")
		require.NotEmpty(t, event.OrderingKey)
	})
}
