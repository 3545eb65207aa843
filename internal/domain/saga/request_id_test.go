package saga_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// Format 1 stored command results under these request IDs. If one changes, a workflow reset applies its command again.
func TestRequestIDMatchesFormat1(t *testing.T) {
	t.Parallel()
	ref := saga.Ref{Saga: "refund", TenantID: uuid.MustParse("0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21"), ID: "refund-1"}
	for _, test := range []struct{ name, updateID, expected string }{
		{"Update", "5b0c8a52-3f7e-4c1d-9e64-2a7d1f0b8c33", "d61a8d6f-4f6a-5a60-8102-7ad4c506233b"},
		{"GatewayResult", "the gateway's answer: succeeded", "6ce2d036-1ac1-5dae-90d2-9f30e0f950d2"},
		{"Schedule", "schedule", "668b33ed-63ca-5a39-a8f9-c16ecd7af816"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, test.expected, saga.DeriveRequestID(ref, test.updateID).String())
		})
	}
}
