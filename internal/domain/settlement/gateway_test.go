package settlement_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestRefusedCaptureLeavesItsReferenceToTheRestOfItsGroup(t *testing.T) {
	t.Parallel()
	c := &books.UnitOfWork{
		Now: time.Now(), NewID: uuid.New, Tenant: &tenant.Tenant{TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1500)},
		Balances: map[ledger.BalanceKey]money.Minor{ledger.CustomerWallet.BalanceKey("full", "VND"): 100_000 * money.MaxAmount},
	}
	request := settlement.Request{
		OrderID: "o1", AmountMinor: 1, Currency: "VND", CustomerID: "full",
		Payment: settlement.Payment{Method: settlement.Gateway, GatewayRef: "pay-1"},
	}
	used := funds.Captures{}

	refusal := problem.FromError(c.RunDecision(func() error {
		_, err := settlement.Create(c, request, &step.PlanState{Plan: &step.Plan{Voided: true}}, used)
		return err
	}))

	require.NotNil(t, refusal)
	assert.Equal(t, books.CodeBalanceLimit, refusal.Code)
	assert.NoError(t, used.CheckUnused("pay-1"))
}
