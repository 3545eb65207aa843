package client_test

import (
	"io"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/client"
)

func TestCreatePayoutOrderRequiresRecipients(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		recipientIDs  []string
		allRecipients bool
		// expectedFields is empty if no request may be sent.
		expectedFields string
	}{
		"NilList":       {},
		"EmptyList":     {recipientIDs: []string{}},
		"List":          {recipientIDs: []string{"a1"}, expectedFields: `{"recipient_ids":["a1"]}`},
		"AllRecipients": {allRecipients: true, expectedFields: `{"all_recipients":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, transport := newRecordingClient(0)
			_, err := c.CreatePayoutOrder(t.Context(), client.PayoutOrderRequest{
				PayoutOrderID: uuid.New(), Kind: client.EarningKindAgencyCommission, Currency: "VND",
				RecipientIDs: test.recipientIDs, AllRecipients: test.allRecipients,
			})
			if test.expectedFields == "" {
				assert.Equal(t, client.CodeInvalidField, client.CodeOf(err))
				assert.ErrorContains(t, err, "AllRecipients")
				assert.Empty(t, transport.requests)
				return
			}
			require.NoError(t, err)
			body, err := io.ReadAll(transport.requests[0].Body)
			require.NoError(t, err)
			assert.JSONEq(t, test.expectedFields, gjson.GetBytes(body, "{recipient_ids,all_recipients}").Raw)
		})
	}
}
