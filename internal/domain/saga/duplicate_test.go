package saga_test

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestMain(m *testing.M) { domaintest.RunSeeded(m) }

type testCommand struct {
	AmountMinor money.Minor        `json:"amount_minor"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`
	Reason      string             `json:"reason,omitzero"`
}

func (testCommand) Saga() saga.Name               { return "test" }
func (testCommand) CommandName() saga.CommandName { return "apply" }

type strictCommand struct{ testCommand }

func (strictCommand) GetConflictAdvice() string { return "use another route" }

// drawCommand also returns the index of occurred_at's day in the tenant's zone, or -1 if it is omitted.
func drawCommand(t *rapid.T, zone tenant.Zone) (command testCommand, dayIndex int) {
	command.AmountMinor = rapid.SampledFrom([]money.Minor{54_000, 54_000, 54_000, 0}).Draw(t, "amount")
	command.Reason = rapid.SampledFrom([]string{"", "secret-a", "secret-b"}).Draw(t, "reason")
	if dayIndex = rapid.IntRange(-1, 1).Draw(t, "day"); dayIndex >= 0 {
		timeOfDay := rapid.SampledFrom([]time.Duration{0, 12 * time.Hour, 24*time.Hour - time.Microsecond}).Draw(t, "time of day")
		command.OccurredAt = calendar.Timestamp(calendar.Date("2027-01-11").AddDays(dayIndex).StartTime(zone.Location()).Add(timeOfDay))
	}
	return command, dayIndex
}

func TestCompareCommandsNamesTheFirstSentFieldThatDiffers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		zone := rapid.SampledFrom([]tenant.Zone{"UTC", "Asia/Ho_Chi_Minh", "America/Santiago"}).Draw(t, "zone")
		c := &books.UnitOfWork{Tenant: &tenant.Tenant{TimeZone: zone}}
		sent, sentDay := drawCommand(t, zone)
		applied, appliedDay := drawCommand(t, zone)
		isStrict, hasNewKey := rapid.Bool().Draw(t, "strict"), rapid.Bool().Draw(t, "new key")
		if hasNewKey {
			c.Origin.IdempotencyID = uuid.New()
		}
		var sentCommand, appliedCommand saga.Command = sent, applied
		isSameTime := sentDay == appliedDay
		if isStrict {
			sentCommand, appliedCommand = strictCommand{sent}, strictCommand{applied}
			isSameTime = time.Time(sent.OccurredAt).Equal(time.Time(applied.OccurredAt))
		}
		var expectedField string
		switch {
		case sent.AmountMinor != applied.AmountMinor:
			expectedField = "amount_minor"
		case sentDay >= 0 && appliedDay >= 0 && !isSameTime:
			expectedField = "occurred_at"
		case sent.Reason != "" && sent.Reason != applied.Reason:
			expectedField = "reason"
		case isStrict && hasNewKey:
			expectedField = saga.IdempotencyKeyHeader
		}

		err := saga.CompareCommands(c, sentCommand, appliedCommand, problem.CodeIDConflict)

		isSameHash := bytes.Equal(saga.HashCommand(c.Tenant, "r1", sentCommand), saga.HashCommand(c.Tenant, "r1", appliedCommand))
		require.Equal(t, sent.AmountMinor == applied.AmountMinor && isSameTime && sent.Reason == applied.Reason, isSameHash)
		if expectedField == "" {
			require.NoError(t, err)
			return
		}
		require.Error(t, err)
		require.Equal(t, &problem.Problem{Status: http.StatusConflict, Code: problem.CodeIDConflict, Field: expectedField, Detail: err.Error()}, problem.FromError(err))
		require.NotRegexp(t, "54000|secret|2027", err.Error(), "the message must hold no field values")
		if isStrict {
			require.ErrorContains(t, err, strictCommand{}.GetConflictAdvice())
		}
	})
}
