package api_test

import (
	"testing"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestPayoutOrderRecipients(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	newTenant := func(t *testing.T) *apitest.Client {
		c := server.Tenant().For(t)
		c.SetPolicy(J{"payout_delay": "0s"})
		c.Settle("o1", 108_000)
		c.Settle("o2", 108_000, J{"agent_id": "a2"})
		return c
	}

	for name, test := range map[string]struct {
		fields        J
		expectedField string
	}{
		"NullList":         {J{"recipient_ids": nil}, "recipient_ids"},
		"NullListWithTrue": {J{"recipient_ids": nil, "all_recipients": true}, "recipient_ids"},
		"ListWithTrue":     {J{"recipient_ids": []string{"a1"}, "all_recipients": true}, "all_recipients"},
		"EmptyListAndTrue": {J{"recipient_ids": []string{}, "all_recipients": true}, "all_recipients"},
		"FalseWithoutList": {J{"all_recipients": false}, "recipient_ids"},
		"StringFlag":       {J{"all_recipients": "true"}, "all_recipients"},
		"StringList":       {J{"recipient_ids": "a1"}, "recipient_ids"},
		"NumericID":        {J{"recipient_ids": []int{1}}, "recipient_ids[0]"},
	} {
		t.Run("Rejects"+name, func(t *testing.T) {
			c := newTenant(t)
			c.Post("/payout-orders", payoutRequest(test.fields)).IsInvalidField(test.expectedField)
			c.Get("/payout-orders").Has(J{"items.#": 0})
		})
	}

	t.Run("AcceptsListWithFalse", func(t *testing.T) {
		draftPayout(newTenant(t), J{"recipient_ids": []string{"a2"}, "all_recipients": false}).Has(J{"items.#.recipient_id": []string{"a2"}})
	})

	t.Run("AllRecipientsHasTheRequestHashOfOmission", func(t *testing.T) {
		c := newTenant(t)
		draft := draftPayout(c, J{"all_recipients": true})
		draft.Has(J{"items.#.recipient_id": []string{"a1", "a2"}})
		sameID := J{"payout_order_id": draft.id}
		c.Post("/payout-orders", payoutRequest(sameID)).Is(200)
		c.Post("/payout-orders", payoutRequest(sameID, J{"all_recipients": nil})).Is(200)
		c.Post("/payout-orders", payoutRequest(sameID, J{"recipient_ids": []string{"a1", "a2"}})).IsRejected(409, "id_conflict")
	})
}
