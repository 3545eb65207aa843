package events_test

import (
	"encoding/json"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/events"
)

func TestEveryEventIsNamedAsItsTypeAndHasASchema(t *testing.T) {
	t.Parallel()
	for _, definition := range events.Registry() {
		found, _ := events.Lookup(events.Name(definition.Type.Name()))
		assert.Equal(t, definition, found)
		assert.True(t, json.Valid(definition.Schema()), definition.Name)
	}
}

func TestDecode(t *testing.T) {
	t.Parallel()
	envelope := events.Envelope{
		EventName: events.NameComplaintResolved,
		Payload:   []byte(`{"complaint_id":"c-1","order_id":"o-1","added_later":true}`),
	}
	payload, err := envelope.Decode()
	require.NoError(t, err)
	assert.Equal(t, events.ComplaintResolved{ComplaintID: "c-1", OrderID: "o-1"}, payload)

	envelope.Payload = []byte(`{"order_id":1}`)
	_, err = envelope.Decode()
	require.ErrorContains(t, err, "order_id")

	envelope.EventName = "Unheard"
	_, err = envelope.Decode()
	require.ErrorIs(t, err, events.ErrUnknownEvent)
}

func TestMoneyIsANumberWithAtLeastTwoDecimals(t *testing.T) {
	t.Parallel()
	for decimals, want := range map[int32]string{0: "1500000.00", 2: "15000.00", 3: "1500.000"} {
		value, err := json.Marshal(events.NewMoney(1_500_000, 0, events.CurrencySnapshot{Decimals: decimals}).Value)
		require.NoError(t, err)
		assert.Equal(t, want, string(value))
	}
}

func TestMoneySurvivesJSONExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		minor := rapid.Int64().Draw(t, "minor")
		currency := events.CurrencySnapshot{Decimals: rapid.Int32Range(0, 4).Draw(t, "decimals")}
		encoded, err := json.Marshal(events.NewMoney(minor, 0, currency))
		require.NoError(t, err)
		var decoded events.Money
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		require.Equal(t, minor, decoded.Minor())
	})
}

func TestRecipientUserID(t *testing.T) {
	t.Parallel()
	id := uuid.New()
	assert.Equal(t, id, events.RecipientUserID(id.String()))
	assert.NotEqual(t, id, events.RecipientUserID(id.URN()))
	assert.Equal(t, "0f94993a-4cf5-59fc-be96-a9e556bbef9f", events.RecipientUserID("agent-1").String(), "other services keep these ids")
}
